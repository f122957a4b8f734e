"""One thin class for each relative of naive Bayes. Pickles of 1.0.0 look for them here."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.estimators.base import Additive, Classifier, Incremental, WithParentWeights
from weka_hnb.estimators.features import Features
from weka_hnb.estimators.parameters import public_estimator
from weka_hnb.learners.estimates import Smoothing
from weka_hnb.learners.learner import MAX_TABLE_MB, Missing
from weka_hnb.scoring import strengths
from weka_hnb.table.binning import Binning


@dataclass(kw_only=True, eq=False, repr=False)
class _Bayes(Classifier):
    binning: Binning = "auto"
    bins: int | None = None
    missing: Missing = "impute"
    max_table_mb: float = MAX_TABLE_MB

    def _options(self, features: Features | None) -> dict[str, Any]:
        options = super()._options(features)
        if self.binning == "mdl":  # a grid may cross every binning with every number of bins
            options["bins"] = None
        return options


@public_estimator
class HNB(_Bayes, WithParentWeights, Incremental):
    """Hidden naive Bayes (Zhang, Jiang and Su, 2005).

    Each column depends on the class and on a hidden parent: a mixture of all the other columns,
    weighted by conditional mutual information.

    Parameters
    ----------
    smoothing : {"laplace", "weka"}, default="laplace"
        The paper's estimates, or those of Weka's HNB.
    weights : {"information", "learned"}, default="information"
        The paper's weights of the hidden parents, or those of the greatest conditional likelihood.
        Learned ones need the rows, so there is then no ``partial_fit``.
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
    weights: Literal["information", "learned"] = "information"


@public_estimator
class TunedHNB(_Bayes, WithParentWeights):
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
    _keeps_profile = True


@public_estimator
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


@public_estimator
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
        families = strengths.parents(self._fitted_model())
        return {child: parents[0] if parents else None for child, parents in families.items()}


@public_estimator
class KDB(_Bayes, Additive):
    """The k-dependence Bayesian classifier (Sahami, 1996).

    Each column depends on the class and on up to k columns that say more about the class.

    Parameters
    ----------
    k : int, default=2
        The most parents that a column has, besides the class. 0 gives naive Bayes.
    smoothing : {"laplace", "m-estimate"}, default="laplace"
        1 is added to each count, or shared among a column's values.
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
    smoothing: Smoothing = "laplace"

    @property
    def parents_(self) -> dict[str, list[str]]:
        return strengths.parents(self._fitted_model())


@public_estimator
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
        return strengths.subset(self._fitted_model())


@public_estimator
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
        return np.array(self._fitted_model().fitted.structure.round_errors)

    @property
    def round_votes_(self) -> Floats:
        return np.array(self._fitted_model().fitted.structure.round_votes)


@public_estimator
class AODE(_Bayes, Incremental):
    """Averaged one-dependence estimators (Webb, Boughton and Wang, 2005), as Weka defines them.

    The mean of the models in which one column is the parent of all the others. A score is
    therefore no sum of terms, and there is no ``explain``.

    Parameters
    ----------
    min_frequency : float, default=1
        A value serves as a parent once it has this much training weight.
    smoothing : {"laplace", "m-estimate"}, default="laplace"
        1 is added to each count, or shared among a column's values.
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
    smoothing: Smoothing = "laplace"


@public_estimator
class NBTree(_Bayes):
    """A decision tree with naive Bayes at its leaves (Kohavi, 1996).

    A node is split if cross-validation says that its children would err clearly less. Those folds
    follow the order of the rows, so another order may give another tree.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import NBTree
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> NBTree().fit(X, y).predict(X.iloc[[0, 60, 120]])
    array([0, 1, 2])
    """

    _learner_name = "nbtree"
