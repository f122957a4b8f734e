"""One thin class for each learner."""

import importlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.utils import Bunch

from weka_hnb.arrays import Codes, Floats
from weka_hnb.errors import InputError
from weka_hnb.estimators.base import Additive, Classifier, Incremental
from weka_hnb.estimators.docs import with_shared_docs
from weka_hnb.estimators.features import Features
from weka_hnb.estimators.targets import places_among
from weka_hnb.learners.learner import MAX_TABLE_MB, CountLearner, Learner, Missing
from weka_hnb.learners.registry import parse_learner, with_options
from weka_hnb.model import structure
from weka_hnb.model.positive import default_positive
from weka_hnb.model.reasons import Addends, evidence
from weka_hnb.model.terms import Terms
from weka_hnb.table.binning import Binning

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Estimator = TypeVar("Estimator", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def _public(estimator: Estimator) -> Estimator:
    """Fields become the parameters of ``__init__``, and pickles use the public name."""
    dataclass(estimator, kw_only=True, eq=False, repr=False)  # type: ignore[call-overload]
    estimator.__module__ = "weka_hnb"
    return with_shared_docs(estimator)


@dataclass(kw_only=True, eq=False, repr=False)
class _Bayes(Classifier):
    binning: Binning = "equal-width"
    bins: int = 10
    missing: Missing = "impute"
    max_table_mb: float = MAX_TABLE_MB


class _HiddenParents(Additive):
    @property
    def parent_weights_(self) -> dict[str, dict[str, float]]:
        return structure.parent_weights(self._fitted_model())

    def plot_parent_weights(self) -> "Figure":
        """A heat map of ``parent_weights_``, as a matplotlib figure."""
        from weka_hnb.report.model.plots.heat_maps import parent_weights_figure

        model = self._fitted_model()
        return parent_weights_figure(model.schema.names, structure.parent_matrix(model))


@_public
class Scorecard(_HiddenParents):
    """A constant, plus a table for each column, plus tables for some pairs, fitted together.

    It bins for itself, takes a gap as evidence, and is deterministic. The tables that it shows are
    the tables that score. Besides the usual keys, ``explain`` gives ``table_names``, and
    ``table_terms`` and ``table_evidence``, which have a place for each column and each pair. In
    ``terms`` and ``evidence``, a pair is shared equally by its two columns.

    Parameters
    ----------
    pairs : int, default=None
        The most tables for pairs. 0 gives a classic scorecard, and None leaves it to the learner.
    monotone : dict, default=None
        By column name or position: 1 if the odds of ``classes_[1]`` may only rise with the column,
        or -1 if they may only fall. It needs two classes.
    cuts : dict, default=None
        By column name or position, the cut points to use in place of the learner's own.
    {categorical}
    max_table_mb : float, default=1024
        ``fit`` refuses at once if its tables would need more memory.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of the mean size of the effects, with half of each of its pairs.
    parent_weights_ : dict of str to dict of str to float
        For each column, the share of every other in the strength of its pairs, heaviest first.
        They sum to 1, or are all 0 for a column that is in no pair.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import Scorecard
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = Scorecard(pairs=0, cuts={"petal width (cm)": [0.8, 1.7]}).fit(X, y)
    >>> model.predict(X.iloc[120].to_dict())
    array([2])
    """

    _learner_name = "scorecard"

    pairs: int | None = None
    monotone: Mapping[Any, int] | None = None
    cuts: Mapping[Any, Sequence[float]] | None = None
    max_table_mb: float = MAX_TABLE_MB

    # For programs that read these of whatever model ``train`` made by default.
    binning = "own"
    missing = "own"

    @property
    def bins(self) -> int:
        """The most bins that any number has."""
        return 1 + max(map(len, self.cut_points_.values()), default=0)

    @property
    def feature_importances_(self) -> Floats:
        return Terms(self._fitted_model()).importances()

    def tables(self, positive: Any = None, library: Literal["pandas", "polars"] = "pandas") -> Any:
        """Every cell of every table, as a data frame of the ``library``.

        Its columns are ``column`` and ``band``, ``column_2`` and ``band_2`` for a pair, the
        ``effect`` on the log-odds of the class ``positive``, the training ``rows`` and their
        ``observed_rate``. ``positive`` is by default ``classes_[1]`` of two, or else the rarest.
        """
        if library not in ("pandas", "polars"):
            raise InputError(f"library must be pandas or polars, not {library!r}")
        cells = Terms(self._fitted_model()).cells(self._place(positive))
        return importlib.import_module(library).DataFrame(cells)

    def plot_tables(
        self, positive: Any = None, columns: Collection[str] | None = None
    ) -> dict[str, "Figure"]:
        """The matplotlib figures of the model's page: "numbers", "labels" and "pairs", if any.

        They show the strongest columns, or else the ``columns`` named. ``positive`` is as in
        ``tables``.
        """
        from weka_hnb.report.model.page import illustrations

        if columns is not None:
            columns = [columns] if isinstance(columns, str) else list(columns)
        drawn = illustrations(Terms(self._fitted_model()), self._place(positive), columns)
        return {each.name: each.figure for each in drawn}

    def _place(self, positive: Any) -> int:
        """Among the classes in the model's own order."""
        if positive is not None:
            return int(self._class_order[places_among(np.array([positive]), self.classes_)[0]])
        return (
            int(self._class_order[1]) if len(self.classes_) == 2 else default_positive(self._model)
        )

    def _options(self, features: Features | None) -> dict[str, Any]:
        options = super()._options(features)
        for option in ("monotone", "cuts"):
            if features is not None and isinstance(options[option], Mapping):
                given = options[option].items()
                options[option] = {features.name(key, option): value for key, value in given}
        return options

    def _explained(self, codes: Codes, positive: Any) -> Bunch:
        why, addends = super()._explained(codes, positive), Addends(Terms(self._model))
        names = [" & ".join(why.feature_names[columns]) for columns in addends.columns]
        terms = addends.terms(codes)[:, :, self._class_order]
        sides = (np.searchsorted(self.classes_, side) for side in (why.positive, why.rival))
        why.update(
            table_names=np.array(names, object),
            table_terms=terms,
            table_evidence=evidence(terms, *sides),
        )
        return why


@_public
class HNB(_Bayes, _HiddenParents, Incremental):
    """Hidden naive Bayes (Zhang, Jiang and Su, 2005).

    Each column depends on the class and on a hidden parent: a mixture of all the other columns,
    weighted by conditional mutual information.

    Parameters
    ----------
    smoothing : {"laplace", "weka"}, default="laplace"
        The paper's estimates, or those of Weka's HNB.
    {parameters}

    Attributes
    ----------
    parent_weights_ : dict of str to dict of str to float
        For each column, the weight of every other in its hidden parent, heaviest first. They sum
        to 1, or are all 0 for a column that depends on no other.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import HNB
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = HNB().fit(X, y)
    >>> model.predict(X.iloc[[0, 60, 120]])
    array([0, 1, 2])
    >>> next(iter(model.parent_weights_["petal length (cm)"]))
    'sepal length (cm)'
    """

    _learner_name = "hnb"

    smoothing: Literal["laplace", "weka"] = "laplace"


@_public
class TunedHNB(_Bayes, _HiddenParents):
    """Hidden naive Bayes tuned for ranking and for good probabilities.

    Each column's terms get exponents, which are fitted to the conditional likelihood of the
    training rows. It is deterministic, and has nothing to tune.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    parent_weights_ : dict of str to dict of str to float
        For each column, the weight of every other in its hidden parent, heaviest first. They sum
        to 1, or are all 0 for a column that depends on no other.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import TunedHNB
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = TunedHNB().fit(X, y)
    >>> why = model.explain(X.iloc[[120]])
    >>> why.positive, why.rival, why.terms.shape
    (array([2]), array([1]), (1, 4, 3))
    """

    _learner_name = "tuned-hnb"


@_public
class NaiveBayes(_Bayes, Additive, Incremental):
    """Naive Bayes on labels and bins, with Laplace estimates.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import NaiveBayes
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = NaiveBayes().partial_fit(X[::2], y[::2], classes=[0, 1, 2])
    >>> model.partial_fit(X[1::2], y[1::2]).predict(X.iloc[[0, 60, 120]])
    array([0, 1, 2])
    """

    _learner_name = "nb"


@_public
class TAN(_Bayes, Additive, Incremental):
    """Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997).

    Each column depends on the class and on its parent in a tree, whose root is the first column.

    Parameters
    ----------
    smoothing : {"laplace", "friedman"}, default="laplace"
        Laplace estimates, or Friedman's, which lean on each column's overall frequencies.
    {parameters}

    Attributes
    ----------
    tree_ : dict of str to str or None
        Each column's parent. The root has None.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import TAN
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> TAN().fit(X, y).tree_["petal length (cm)"]
    'sepal length (cm)'
    """

    _learner_name = "tan"

    smoothing: Literal["laplace", "friedman"] = "laplace"

    @property
    def tree_(self) -> dict[str, str | None]:
        families = structure.parents(self._fitted_model())
        return {child: parents[0] if parents else None for child, parents in families.items()}


@_public
class KDB(_Bayes, Additive):
    """The k-dependence Bayesian classifier (Sahami, 1996).

    Each column depends on the class and on up to k columns that say more about the class.

    Parameters
    ----------
    k : int, default=2
        The most parents that a column has, besides the class. 0 gives naive Bayes.
    {parameters}

    Attributes
    ----------
    parents_ : dict of str to list of str
        Each column's parents, strongest first.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import KDB
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> KDB(k=1).fit(X, y).parents_["petal length (cm)"]
    ['petal width (cm)']
    """

    _learner_name = "kdb"

    k: int = 2

    @property
    def parents_(self) -> dict[str, list[str]]:
        return structure.parents(self._fitted_model())


@_public
class SBC(_Bayes, Additive):
    """The selective Bayesian classifier (Langley and Sage, 1994).

    Naive Bayes on columns that are added one at a time, for the best training accuracy.

    Parameters
    ----------
    stop : {"no-better", "worse"}, default="no-better"
        Stop once no column raises accuracy or, as Langley and Sage do, once each would lower it.
    {parameters}

    Attributes
    ----------
    subset_ : list of str
        The columns chosen, in the order of choice.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import SBC
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> SBC().fit(X, y).subset_[0]
    'petal width (cm)'
    """

    _learner_name = "sbc"

    stop: Literal["no-better", "worse"] = "no-better"

    @property
    def subset_(self) -> list[str]:
        return structure.subset(self._fitted_model())


@_public
class BoostedNB(_Bayes):
    """Naive Bayes boosted by AdaBoost.M1 with reweighting (Freund and Schapire, 1996).

    The rounds vote, so a score is no sum of terms and there is no ``explain``.

    Parameters
    ----------
    rounds : int, default=10
        The most rounds. Boosting stops early at an error of 0, or of one half or more.
    {parameters}

    Attributes
    ----------
    round_errors_, round_votes_ : ndarray of shape (n_rounds,)
        The weighted training error and the vote of each round kept. With fewer than two rounds,
        the model is plain naive Bayes.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import BoostedNB
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> BoostedNB(rounds=3).fit(X, y).round_votes_.shape
    (3,)
    """

    _learner_name = "boosted-nb"

    rounds: int = 10

    @property
    def round_errors_(self) -> Floats:
        return self._fitted_model().fitted.structure["round_errors"].copy()

    @property
    def round_votes_(self) -> Floats:
        return self._fitted_model().fitted.structure["round_votes"].copy()


@_public
class AODE(_Bayes, Incremental):
    """Averaged one-dependence estimators (Webb, Boughton and Wang, 2005), as Weka defines them.

    The mean of the models in which one column is the parent of all the others. A score is
    therefore no sum of terms, and there is no ``explain``.

    Parameters
    ----------
    min_frequency : float, default=1
        A value serves as a parent once it has this much training weight.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import AODE
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> AODE().fit(X, y).predict_proba(X.iloc[:2]).shape
    (2, 3)
    """

    _learner_name = "aode"

    min_frequency: float = 1


@_public
class LearnerClassifier(Additive, Incremental):
    """A learner written on ``weka_hnb.extend``, as a scikit-learn classifier.

    It has ``partial_fit`` if the learner needs only counts. ``load_model`` returns one for such a
    learner's file, and it scores and explains without the learner's module.

    Parameters
    ----------
    learner : FromCounts, FromRows or str
        The learner, or its text, such as ``"weighted_nb.WeightedNB:bins=5"``, which ``fit``
        imports. A search reaches its options as ``learner__bins`` and so on.
    {categorical}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import LearnerClassifier
    >>> from weka_hnb.extend import FromCounts, Tables
    >>> class Halved(FromCounts):
    ...     def tables(self, counts):
    ...         return Tables(counts.prior(), counts.given_class(), weights=0.5)
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> LearnerClassifier(Halved(bins=5)).fit(X, y).predict(X.iloc[[0, 60, 120]])
    array([0, 1, 2])
    """

    learner: Any = field(kw_only=False)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        options = self.learner.options() if deep and isinstance(self.learner, Learner) else {}
        return super().get_params(deep) | {f"learner__{key}": options[key] for key in options}

    def set_params(self, **params: Any) -> Self:
        nested = [key for key in params if key.startswith("learner__")]
        options = {key.removeprefix("learner__"): params.pop(key) for key in nested}
        super().set_params(**params)
        if options:
            learner = self._learner()
            self.learner = with_options(type(learner), learner.options() | options)
        return self

    def _learner(self, features: Features | None = None) -> Learner:
        if isinstance(self.learner, str):
            return parse_learner(self.learner)
        if isinstance(self.learner, type) and issubclass(self.learner, Learner):
            return with_options(self.learner, {})
        if not isinstance(self.learner, Learner):
            raise InputError(
                f"learner must derive from FromCounts or FromRows of weka_hnb.extend, unlike "
                f"{self.learner!r}"
            )
        return self.learner

    def _takes_batches(self) -> bool:
        if hasattr(self, "classes_"):  # without importing what a model file names
            return self._batches is not None
        return isinstance(self._learner(), CountLearner)
