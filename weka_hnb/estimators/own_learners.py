"""The one estimator for all the learners that users write."""

from dataclasses import field
from typing import Any, Self

from weka_hnb.estimators.base import Additive, Incremental
from weka_hnb.estimators.features import Features
from weka_hnb.estimators.parameters import public_estimator
from weka_hnb.learners.learner import Learner
from weka_hnb.registry import learner_of, with_options


@public_estimator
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
        return learner_of(self.learner)

    def _takes_batches(self) -> bool:
        if hasattr(self, "classes_"):  # without importing what a model file names
            return self._batches is not None
        return super()._takes_batches()
