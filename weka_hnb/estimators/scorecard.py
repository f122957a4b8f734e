"""The scorecard, with its tables as a notebook wants them."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from sklearn.utils import Bunch

from weka_hnb.core.arrays import Codes, Floats
from weka_hnb.estimators.base import WithParentWeights
from weka_hnb.estimators.features import Features
from weka_hnb.estimators.parameters import public_estimator
from weka_hnb.estimators.targets import places_among
from weka_hnb.io.formats import several
from weka_hnb.learners.learner import MAX_TABLE_MB
from weka_hnb.render.result import frame_of
from weka_hnb.scoring.listing import listing
from weka_hnb.scoring.model import default_positive
from weka_hnb.scoring.reasons import evidence
from weka_hnb.scoring.strengths import importances

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@public_estimator
class Scorecard(WithParentWeights):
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
        or -1 if they may only fall. "auto" gives a direction wherever the data support one.
        It needs two classes.
    cuts : dict, default=None
        By column name or position, the cut points to use in place of the learner's own.
    special : dict, default=None
        By column name or position, numbers that are codes. Each gets a band outside the order.
    missing : text, number or list of those, default=()
        The table's own markers for a gap, such as -999.
    weights_are : {"counts", "sampling"}, default=None
        Whether weights and equal rows count cases, or add no evidence. None judges from the rows.
    lines : int, default=None
        Make a card of whole points, with at most so many lines.
    settings : path, default=None
        Fit a card under the choices in a file that ``model_.export("card.toml")`` wrote.
    base_score : int, default=600
        A card's total at the base odds.
    base_odds : float, default=1
        The odds of ``classes_[1]`` at the base score.
    points_to_double : float, default=20
        The points that double the odds.
    higher_is : {"riskier", "safer"}, default="riskier"
        With "safer", a card's points fall as the odds rise. No probability changes.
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
    _keeps_profile = True

    pairs: int | None = None
    monotone: Mapping[Any, int] | Literal["auto"] | None = None
    cuts: Mapping[Any, Sequence[float]] | None = None
    special: Mapping[Any, Sequence[float]] | None = None
    missing: Any = ()
    weights_are: Literal["counts", "sampling"] | None = None
    lines: int | None = None
    settings: Any = None
    base_score: int = 600
    base_odds: float = 1.0
    points_to_double: float = 20.0
    higher_is: Literal["riskier", "safer"] = "riskier"
    max_table_mb: float = MAX_TABLE_MB

    positive = None  # the learner's option, which scikit-learn's convention fixes at classes_[1]

    @property
    def feature_importances_(self) -> Floats:
        model = self._fitted_model()
        shares = dict(zip(model.schema.names, importances(model), strict=True))
        return np.array([shares.get(name, 0.0) for name in model.estimator.get("features", shares)])

    def tables(self, positive: Any = None, library: Literal["pandas", "polars"] = "pandas") -> Any:
        """Every cell of every table, as a data frame of the ``library``.

        Its columns are ``column`` and ``band``, ``column_2`` and ``band_2`` for a pair, the
        ``effect`` on the log-odds of the class ``positive``, the training ``rows``, their
        ``observed_rate``, and the effect's ``standard_error``. A card has a row for each line, with
        its ``points``, ``weight_of_evidence`` and ``information_value``.

        ``positive`` is by default ``classes_[1]`` of two, or else the rarest.
        """
        return frame_of(listing(self._fitted_model(), self._place(positive)), library)

    def plot_tables(
        self, positive: Any = None, columns: Collection[str] | None = None
    ) -> dict[str, "Figure"]:
        """The matplotlib figures of the model's page: "numbers", "labels" and "pairs", if any.

        They show the strongest columns, or else the ``columns`` named. ``positive`` is as in
        ``tables``.
        """
        from weka_hnb.analyst.summary import illustrations

        named = () if columns is None else several(columns)
        drawn = illustrations(self._fitted_model(), self._place(positive), named)
        return {each.name: each.figure for each in drawn}

    def _place(self, positive: Any) -> int:
        """Among the classes in the model's own order."""
        if positive is not None:
            return int(self._class_order[places_among(np.array([positive]), self.classes_)[0]])
        return (
            int(self._class_order[1]) if len(self.classes_) == 2 else default_positive(self._model)
        )

    @property
    def _markers(self) -> list[str]:
        return [] if self.missing is None else list(several(self.missing))

    def _options(self, features: Features | None) -> dict[str, Any]:
        options = super()._options(features)
        options["missing"] = self._markers
        options["settings"] = options["settings"] and str(options["settings"])
        for option in ("monotone", "cuts", "special"):
            if features is not None and isinstance(options[option], Mapping):
                given = options[option].items()
                options[option] = {features.name(key, option): value for key, value in given}
        return options

    def _explained(self, codes: Codes, positive: Any) -> Bunch:
        why = super()._explained(codes, positive)
        names = [" & ".join(bands.attribute.name for bands in each) for each in self._model.addends]
        terms = self._model.fitted.addends(codes)[:, :, self._class_order]
        sides = (np.searchsorted(self.classes_, side) for side in (why.positive, why.rival))
        why.update(
            table_names=np.array(names, object),
            table_terms=terms,
            table_evidence=evidence(terms, *sides),
        )
        return why
