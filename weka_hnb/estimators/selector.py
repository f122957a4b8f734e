"""Feature selection as a step of a scikit-learn pipeline."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from weka_hnb.core.errors import InputError
from weka_hnb.estimators.features import Features
from weka_hnb.estimators.targets import checked_weights, class_name, distinct_classes
from weka_hnb.learners.curves import curve
from weka_hnb.learners.hnb import HNBLearner
from weka_hnb.selection.choice import Choice
from weka_hnb.selection.matrix import Matrix, stacked, with_blanks_as_values
from weka_hnb.selection.methods import DEFAULT
from weka_hnb.table.frames import is_frame
from weka_hnb.table.table import Column


@dataclass(eq=False, repr=False)
class Selector(SelectorMixin, BaseEstimator):
    """Keeps the columns that a classifier needs.

    Parameters
    ----------
    method : str, scikit-learn selector or function, default="cmim-pairs"
        Such as ``"ig"``, ``"rf"``, ``"jmi"`` or ``"cfs"``, a command line of Weka's, or a function
        from ``X`` and ``y`` to merits. The default passes over near-copies, and finds two columns
        that matter only together.
    top : int, default=None
        Keep this many columns.
    threshold : float, default=None
        Keep those whose merit is above this. With neither, a subset method keeps its subset, and
        any other the fewest that are as good as the best in a cross-validation of HNB.
    categorical_features : "all", or a list of names, positions or booleans, default=None
        Columns of numbers that are codes for labels.

    Attributes
    ----------
    merits_ : ndarray of shape (n_features,)
        In the order of the columns. More is better.
    kept_ : ndarray of int
        The positions of the columns kept, best first.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from weka_hnb import Selector
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> list(Selector("ig", top=2).fit_transform(X, y))
    ['petal length (cm)', 'petal width (cm)']
    """

    method: Any = DEFAULT
    top: int | None = None
    threshold: float | None = None
    categorical_features: Any = None

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """``X`` is an array, a sparse matrix or a frame, with any labels and gaps."""
        choice = Choice.of(self.method, self.top, self.threshold)
        matrix = self._matrix(X, y, sample_weight)
        validate_data(self, X, skip_check_array=True)
        self.kept_ = choice.kept(matrix, partial(curve, HNBLearner()))
        self.merits_ = choice.method.ranking(matrix).merits
        return self

    def transform(self, X: Any) -> Any:
        """The columns kept, in their own order. A frame stays a frame, so labels stay labels."""
        if not is_frame(X):
            return super().transform(X)
        places = self.get_support(indices=True).tolist()
        validate_data(self, X, reset=False, skip_check_array=True)
        return getattr(X, "iloc", X)[:, places]

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.kept_)

    def _matrix(self, X: Any, y: Any, sample_weight: Any) -> Matrix:
        classes, places = distinct_classes(y)
        are_numbers = isinstance(X, np.ndarray) and X.dtype.kind in "biuf"
        if issparse(X) or (are_numbers and self.categorical_features is None):
            values = check_array(X, accept_sparse="csc", ensure_all_finite="allow-nan").T
            names = [f"x{at}" for at in range(values.shape[0])]
            values, labels = (values, {}) if issparse(X) else with_blanks_as_values(values, {})
        else:
            features = Features(X)
            columns = features.typed(features.categorical(self.categorical_features))
            names, (values, labels) = features.names, stacked(columns)
        check_consistent_length(values.T, places)
        target = Column(class_name(y, names), "nominal", places, tuple(map(str, classes)))
        weights = checked_weights(sample_weight, len(places))
        if weights is None:
            return Matrix(values, names, labels, target, np.ones(len(places)))
        if not weights.any():
            raise InputError("sample_weight is zero for every row; give some row a weight")
        return Matrix(values, names, labels, target, weights).take(weights > 0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
