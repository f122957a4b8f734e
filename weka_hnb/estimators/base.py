"""What all the estimators share: one way to fit, and one path from rows to log scores."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Bunch, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from weka_hnb.compat import pickles
from weka_hnb.core.arrays import Codes, Floats, first_best, probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.estimators.features import SOURCE, Features
from weka_hnb.estimators.targets import checked_weights, class_name, distinct_classes, places_among
from weka_hnb.learners.learner import CountLearner, Learner
from weka_hnb.learners.training import Batches, fit_model
from weka_hnb.registry import LEARNERS, make_learner
from weka_hnb.scoring import strengths
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.profile import profile_of
from weka_hnb.scoring.reasons import evidence, log_odds, strongest_rivals
from weka_hnb.table.table import Column, Table
from weka_hnb.table.values import label_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from weka_hnb.analyst.model import Model


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass names its learner, and has a field for each of that learner's options."""

    _learner_name: ClassVar[str]
    # A training profile takes longer than most of the fits do. Without one, drift is judged by the
    # counts of the values.
    _keeps_profile: ClassVar[bool] = False

    categorical_features: Any = None

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Bin the numeric columns and learn the model.

        Parameters
        ----------
        X : array-like, DataFrame or list of dicts, of shape (n_samples, n_features)
            Text, categorical, boolean, numeric and date columns, in any mix and with any gaps.
        y : array-like of shape (n_samples,)
            The classes: text, whole numbers or booleans.
        sample_weight : array-like of shape (n_samples,), default=None
            Counts of rows: a weight of 2 equals a repeated row.
        """
        return self._start(X, y, sample_weight, classes=None)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row, shape (n_samples,). A tie goes to the first."""
        best = first_best(self._log_scores(X))
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of ``classes_``, shape (n_samples, n_classes)."""
        return probabilities(self._log_scores(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of the probabilities, which stay finite where those round to 0."""
        scores = self._log_scores(X)
        scores -= scores.max(axis=1, keepdims=True)
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    def decision_function(self, X: Any) -> Floats:
        """Log-odds, ln(p / (1 - p)), which still order rows whose probabilities round to 1.

        With two classes, those of ``classes_[1]``, shape (n_samples,). Otherwise those of each
        class against all the rest, shape (n_samples, n_classes).
        """
        scores = self._log_scores(X)
        if len(self.classes_) == 2:
            return scores[:, 1] - scores[:, 0]
        return np.column_stack([log_odds(scores, place) for place in range(len(self.classes_))])

    @property
    def model_(self) -> "Model":
        from weka_hnb.analyst.model import Model

        return Model(self._fitted_model())

    @property
    def categories_(self) -> dict[str, list[str]]:
        attributes = self._fitted_model().schema.attributes
        return {each.name: list(each.labels) for each in attributes if each.kind == "nominal"}

    @property
    def cut_points_(self) -> dict[str, Floats]:
        attributes = self._fitted_model().schema.attributes
        return {each.name: np.array(each.cuts) for each in attributes if each.kind != "nominal"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return pickles.plain_state(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        state, fitted = pickles.live_state(state)
        if fitted is not None:
            self._adopt(*fitted)
        super().__setstate__(state)

    def _fitted_model(self) -> TrainedModel:
        if not hasattr(self, "_model"):  # far quicker than the check itself
            check_is_fitted(self, "_model")
        return self._model

    @property
    def _markers(self) -> list[str]:
        """The table's own for a gap."""
        return []

    def _learner(self, features: Features | None = None) -> Learner:
        return make_learner(self._learner_name, self._options(features))

    def _options(self, features: Features | None) -> dict[str, Any]:
        return {name: getattr(self, name) for name in LEARNERS[self._learner_name]().options()}

    def _start(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Self:
        features = Features(X, self.categorical_features)
        learner = self._learner(features)
        categorical = features.categorical(self.categorical_features)
        classes = features.codes_of.classes if features.codes_of else classes
        classes = None if classes is None else distinct_classes(classes, "classes")[0]
        classes, target, weights = _supervision(features, y, sample_weight, classes)
        if not features.rows:
            raise InputError("sample_weight is zero for every row; give some row a weight")
        target = replace(target, name=class_name(y, features.names))
        table = Table(
            SOURCE, (*features.typed(categorical, self._markers), target), weights=weights
        )
        batches = None
        if isinstance(learner, CountLearner) and learner.needs_only_counts:
            model, batches = Batches.first(table, learner)
        else:
            model = fit_model(table, learner)
        if self._keeps_profile and features.codes_of is None:  # a study's folds are not kept
            model = replace(model, training_profile=profile_of(model, table))
        notes = {
            "classes": classes.tolist(),
            "class_dtype": classes.dtype.str,
            "by_name": features.has_names,
            "categorical_features": np.flatnonzero(categorical).tolist() or None,
        }
        if model.schema.names != features.names:  # a card does not use every column
            notes["features"] = features.names
        return self._adopt(replace(model, estimator=notes), batches)

    def _adopt(self, model: TrainedModel, batches: Batches | None = None) -> Self:
        """Become ``model``. Nothing that a fitted estimator does reads its parameters again."""
        notes = model.estimator
        names = notes.get("features", model.schema.names)
        classes = np.array(
            notes.get("classes", model.schema.class_labels), notes.get("class_dtype")
        )
        # scikit-learn's metrics take classes to be sorted, which those of an ARFF file need not be.
        self._class_order = np.argsort(classes)
        self._model, self._batches, self._by_name = model, batches, notes.get("by_name", True)
        self.classes_, self.n_features_in_ = classes[self._class_order], len(names)
        if self._by_name:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _columns(self, features: Features) -> tuple[Column, ...]:
        schema = self._model.schema
        fitted_on = self._model.estimator.get("features", schema.names)
        return features.as_trained(schema, fitted_on, self._by_name, type(self).__name__)

    def _codes(self, X: Any) -> Codes:
        schema = self._fitted_model().schema
        return schema.encode(Table(SOURCE, self._columns(Features(X))))

    def _log_scores(self, X: Any) -> Floats:
        record = X[0] if isinstance(X, list) and len(X) == 1 else X
        if type(record) is dict:
            model = self._fitted_model()
            scores = model.fitted.log_scores_of_row(model.schema.encode_record(record))
            return scores.take(self._class_order, 1)
        return self._scores_of(self._codes(X))

    def _scores_of(self, codes: Codes) -> Floats:
        return self._model.fitted.log_scores(codes).take(self._class_order, axis=1)


class Additive(Classifier):
    """For models whose log score is a prior plus one term for each column."""

    def explain(self, X: Any, positive: Any = None) -> Bunch:
        """Each row's log scores term by term, and the evidence for one class against its rival.

        Parameters
        ----------
        X : array-like, DataFrame or list of dicts, of shape (n_samples, n_features)
        positive : one of ``classes_``, default=None
            The class to argue for. By default, the one predicted for each row.

        Returns
        -------
        Bunch
            feature_names : ndarray of shape (n_features,)
                The order of the columns in ``terms`` and ``evidence``.
            prior : ndarray of shape (n_classes,)
            terms : ndarray of shape (n_samples, n_features, n_classes)
            log_scores : ndarray of shape (n_samples, n_classes)
                ``prior + terms.sum(axis=1)``. Their softmax is ``predict_proba``.
            positive, rival : ndarray of shape (n_samples,)
                The class argued for, and the likeliest of the others.
            evidence : ndarray of shape (n_samples, n_features)
                What each column adds to the log-odds of ``positive`` against ``rival``.
        """
        return self._explained(self._codes(X), positive)

    def _explained(self, codes: Codes, positive: Any) -> Bunch:
        if not self._model.fitted.is_additive:
            raise InputError("this model combines several, so its scores have no reasons")
        order = self._class_order
        scores, terms = self._scores_of(codes), self._model.fitted.terms(codes)[:, :, order]
        if positive is None:
            chosen = first_best(scores)
        else:
            chosen = places_among(np.array([positive]), self.classes_).repeat(len(codes))
        rivals = strongest_rivals(scores, chosen)
        return Bunch(
            feature_names=np.array(self._model.schema.names, object),
            prior=self._model.fitted.log_prior[order],
            terms=terms,
            log_scores=scores,
            positive=self.classes_[chosen],
            rival=self.classes_[rivals],
            evidence=evidence(terms, chosen, rivals),
        )


class WithParentWeights(Additive):
    @property
    def parent_weights_(self) -> dict[str, dict[str, float]]:
        return strengths.parent_weights(self._fitted_model())

    def plot_parent_weights(self) -> "Figure":
        """A heat map of ``parent_weights_``, as a matplotlib figure."""
        from weka_hnb.render.term_plots import parent_weights_figure

        model = self._fitted_model()
        return parent_weights_figure(model.schema.names, strengths.parent_matrix(model))


class Incremental(Classifier):
    """For learners that need only counts."""

    def _takes_batches(self) -> bool:
        try:
            return self._learner().needs_only_counts
        except InputError:  # partial_fit will say what is wrong with the parameters
            return True

    @available_if(lambda self: self._takes_batches())  # type: ignore[untyped-decorator]
    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add a batch of rows to those of earlier calls, or of ``fit``.

        The first batch fixes the columns, their types and their bins; later ones may bring new
        labels. Given those bins, the model equals that of one ``fit`` on all the rows. A batch is
        refused once many rows are unlike the first, as in a sorted table.

        Parameters
        ----------
        X : array-like, DataFrame or list of dicts, of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        classes : array-like of shape (n_classes,), default=None
            Every class that any batch will have. Needed in the first call.
        sample_weight : array-like of shape (n_samples,), default=None
        """
        if not hasattr(self, "classes_"):
            if classes is None:
                raise InputError("classes must be passed on the first call to partial_fit")
            return self._start(X, y, sample_weight, classes)
        learner, batches = self._continuing(classes)
        features = Features(X)
        _, target, weights = _supervision(features, y, sample_weight, self.classes_)
        schema = self._model.schema
        labels = tuple(schema.class_labels[place] for place in self._class_order)
        target = replace(target, name=schema.class_name, labels=labels)
        table = Table(SOURCE, (*self._columns(features), target), weights=weights)
        model, batches = batches.plus(table, learner, self._model)
        return self._adopt(replace(model, estimator=self._model.estimator), batches)

    def _continuing(self, classes: Any) -> tuple[CountLearner, Batches]:
        if self._batches is None:
            raise InputError("a model file keeps no counts to add to; pickle the estimator instead")
        learner = self._learner()
        options = learner.spec().options
        if not isinstance(learner, CountLearner) or any(
            options.get(name) != value for name, value in self._model.learner.options.items()
        ):
            raise InputError("the parameters have changed since the first batch; call fit anew")
        given = self.classes_ if classes is None else distinct_classes(classes, "classes")[0]
        if given.tolist() != self.classes_.tolist():
            raise InputError(f"classes must stay {self.classes_.tolist()}, as in the first call")
        return learner, self._batches


def _supervision(
    features: Features, y: Any, sample_weight: Any, classes: NDArray[Any] | None
) -> tuple[NDArray[Any], Column, Floats | None]:
    """The classes, the class column and the weights. Rows of no weight leave ``features`` too."""
    present, places = distinct_classes(y)
    if len(places) != features.rows:
        raise InputError(f"X has {features.rows} rows, but y has {len(places)}")
    if classes is None:
        classes = present
    else:
        places = places_among(present, classes)[places]
    weights = checked_weights(sample_weight, features.rows)
    if weights is not None and not weights.all():
        kept = np.flatnonzero(weights)
        features.keep(kept)
        places, weights = places[kept], weights[kept]
    labels = tuple(map(label_text, classes.tolist()))
    return classes, Column("", "nominal", places, labels), weights
