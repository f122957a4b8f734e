"""What the estimators share of their parameters: the plumbing and the documentation."""

import inspect
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Estimator = TypeVar("Estimator", bound=type)

_CATEGORICAL = """\
categorical_features : None, "all" or list, default=None
        Columns of numbers to take as labels and not to bin: names, positions or one boolean for
        each column. Text, boolean and categorical columns are always labels."""

_PARAMETERS = """\
{categorical}
    binning : {"auto", "equal-width", "mdl", "quantile"}, default="auto"
        How numbers and dates are cut into bins. "auto" cuts where the class changes, and at the
        quintiles. The next two are Weka's unsupervised and supervised Discretize filters.
    bins : int, default=None
        The number of quantile or equal-width bins, 10 if None. Given alone, it asks for equal
        widths. "mdl" finds its own.
    missing : {"impute", "skip"}, default="impute"
        A gap or an unseen label is replaced by the training mode or mean, or gives no evidence.
    max_table_mb : float, default=1024
        ``fit`` refuses at once if its table of counts would be larger."""

_ATTRIBUTES = """\
classes_ : ndarray of shape (n_classes,)
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only after fitting on a frame. The columns of an array are called x0, x1 and so on.
    categories_ : dict of str to list of str
        The labels of each categorical column.
    cut_points_ : dict of str to ndarray
        The cuts of each binned column. A value equal to a cut falls in the lower bin.
    model_ : weka_hnb.Model
        The same model, to rank, evaluate, explain and export with."""


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def public_estimator(estimator: Estimator) -> Estimator:
    """Fields become parameters, pickles use the public name, and the docstring is filled in."""
    dataclass(estimator, kw_only=True, eq=False, repr=False)
    estimator.__module__ = "weka_hnb"
    text = inspect.cleandoc(estimator.__doc__ or "")
    parts = {"parameters": _PARAMETERS, "categorical": _CATEGORICAL, "attributes": _ATTRIBUTES}
    for place, shared in parts.items():
        text = text.replace(f"{{{place}}}", shared.replace("\n    ", "\n"))
    estimator.__doc__ = text
    return estimator
