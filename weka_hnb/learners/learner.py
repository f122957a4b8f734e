"""What every native learner is: a frozen set of options that can fit rows."""

import json
import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, get_type_hints

import numpy as np

from weka_hnb.core.arrays import GAP, MOST_VALUES, Codes, Ints
from weka_hnb.core.errors import InputError, first_of
from weka_hnb.core.notices import checked
from weka_hnb.core.options import LearnerSpec, described, join_options, typed
from weka_hnb.learners.counts import Counts, Tally
from weka_hnb.learners.curves import curve
from weka_hnb.scoring.fitted import Fitted, Structure
from weka_hnb.scoring.shapes import Form
from weka_hnb.selection.matrix import Matrix
from weka_hnb.table.binning import Binning, binning_rule
from weka_hnb.table.codes import Rows, layout_of
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Table

if TYPE_CHECKING:
    from weka_hnb.selection.choice import Choice

Missing = Literal["impute", "skip"]
MAX_TABLE_MB = 1024
SELECTION = ("select", "select_top", "select_threshold")
NOT_SELECTED = "not selected"
_MOST_NAMED = 5


class Learned(NamedTuple):
    schema: Schema
    rows: Rows  # those of training, as the schema encodes them
    fitted: Fitted


def flag(default: Any, text: str, **metadata: Any) -> Any:
    """The field of an option that is also a flag of ``train``, with ``text`` as its help."""
    return field(default=default, metadata={"help": text, **metadata})


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """Fields are options, and the only place where an option is declared.

    A field's metadata may hold:

    - ``help``: its description, which also makes it a flag of ``train``;
    - ``metavar``: how that flag's value is written;
    - ``least``: the minimum of a number;
    - ``added``: True if the learner was released without it, and its default changes no figure.
    """

    name: ClassVar[str]
    is_built_in: ClassVar[bool]
    uses_pairs: ClassVar[bool] = False

    max_table_mb: float = flag(
        MAX_TABLE_MB, "Refuse to fit if the tables would take more megabytes.", least=0
    )
    select: str | None = flag(
        None,
        "Train on the columns that this method selects, such as auto, cmim or ig.",
        metavar="METHOD",
    )
    select_top: int | None = flag(
        None, "Select this many columns.  [default: by cross-validation]", least=1
    )
    select_threshold: float | None = None

    def __init_subclass__(cls) -> None:
        cls.is_built_in = cls.__module__.startswith("weka_hnb.")
        if not cls.is_built_in or "name" not in vars(cls):
            cls.name = f"{cls.__module__}.{cls.__name__}"  # by which it is found again
        # Its arguments would be no options, so they would reach neither its name nor its model.
        if "__init__" in vars(cls) and "__dataclass_fields__" not in vars(cls):
            raise TypeError("a learner has no __init__; make its options fields of a dataclass")

    def __post_init__(self) -> None:
        for name, (declared, least) in _option_types(type(self)).items():
            value = getattr(self, name)
            try:
                object.__setattr__(self, name, typed(value, declared, least))
            except ValueError:
                wanted = described(declared, least)
                raise InputError(f"{self.name}: {name} must be {wanted}, not {value!r}") from None
        if self.selects:
            self._choice()  # so that a wrong method is refused before any table is read

    def __str__(self) -> str:
        """The text that ``parse_learner`` turns back into this learner."""
        defaults = self.defaults()
        options = self.options().items()
        return join_options(self.name, {k: v for k, v in options if v != defaults.get(k, MISSING)})

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {
            option.name: option.default if factory is MISSING else factory()
            for option in fields(cls)
            if (factory := option.default_factory) is not option.default
        }

    def options(self) -> dict[str, Any]:
        """Those of selection are there only if they are given."""
        options = {option.name: getattr(self, option.name) for option in fields(self)}
        return {k: v for k, v in options.items() if v is not None or k not in SELECTION}

    @property
    def selects(self) -> bool:
        return any(getattr(self, name) is not None for name in SELECTION)

    def _choice(self) -> "Choice":
        from weka_hnb.selection.choice import Choice  # brings in scipy

        return Choice.of(self.select, self.select_top, self.select_threshold, prefix="select_")

    def _unselected(self, table: Table, left_out: dict[str, str]) -> dict[str, str]:
        matrix = Matrix.of(table.with_attributes(table.predictors(left_out)))
        kept = self._choice().kept(matrix, partial(curve, self))
        if not len(kept):
            raise InputError(
                f"{table.source}: no column's merit is above {self.select_threshold:g}; lower "
                "select_threshold, or leave it out"
            )
        return dict.fromkeys(np.delete(matrix.names, kept).tolist(), NOT_SELECTED)

    def identifying_options(self) -> dict[str, Any]:
        """Those by which stored results are found, so that a new option does not hide old ones."""
        defaults, options = self.defaults(), self.options()
        for option in fields(self):
            if option.metadata.get("added") and options[option.name] == defaults[option.name]:
                del options[option.name]
        return options

    @property
    def needs_only_counts(self) -> bool:
        """Whether it can take its rows piece by piece, and in any order."""
        return False

    def spec(self) -> LearnerSpec:
        return LearnerSpec(self.name, json.loads(json.dumps(self.options())), str(self))

    @abstractmethod
    def schema(self, table: Table, left_out: dict[str, str] | None = None) -> Schema:
        """How the learner wants the columns encoded. Every row has a class and a weight."""

    @abstractmethod
    def fit_encoded(self, rows: Rows, schema: Schema) -> Fitted:
        """The tables for rows that ``schema`` has encoded."""

    def fits(self, table: Table, left_out: dict[str, str] | None) -> Iterator[Learned]:
        """The model, and then any others that training should set it against, each when asked for.

        Every row has a class and a weight.
        """
        schema = self.checked_schema(table, left_out)
        rows = schema.rows_of(table)
        yield Learned(schema, rows, self.fit_encoded(rows, schema))

    def checked_schema(self, table: Table, left_out: dict[str, str] | None) -> Schema:
        """The schema, once it is known that the learner has room for it."""
        if self.selects:
            left_out = (left_out or {}) | self._unselected(table, left_out or {})
        schema = self.schema(table, left_out)
        self.check_size(schema.sizes, len(schema.class_labels), schema.names)
        return schema

    def table_mb(self, sizes: Ints, n_classes: int) -> float:
        layout = layout_of(sizes)
        return (layout.pair_cells if self.uses_pairs else layout.values) * n_classes * 8 / 2**20

    def check_size(self, sizes: Ints, n_classes: int, names: Sequence[str] | None = None) -> None:
        """Refuse a table of counts past the limit, before any of it is allocated."""
        sizes = np.asarray(sizes, np.int64)
        largest_first = np.argsort(-sizes, kind="stable")

        def fits(dropped: int) -> bool:
            kept = sizes[largest_first[dropped:]]
            in_range = kept.max(initial=0) < MOST_VALUES
            return in_range and self.table_mb(kept, n_classes) <= self.max_table_mb

        if fits(0):
            return
        drop = bisect_left(range(len(sizes)), True, key=fits)
        largest = [
            f"{repr(names[i]) if names else f'attribute {i + 1}'} ({sizes[i]:,} values)"
            for i in largest_first[:drop]
        ]
        listed = first_of(largest, _MOST_NAMED)
        if sizes.max() >= MOST_VALUES:
            raise InputError(f"a column may have {MOST_VALUES - 1:,} values; drop {listed}")
        needed = math.ceil(self.table_mb(sizes, n_classes))
        raise InputError(
            f"{self.name} would need {needed:,} MB for its counts, "
            f"past the limit of {self.max_table_mb:g}; keep the columns that matter with "
            f"{self.name}:select=auto, drop {listed}, or raise max_table_mb"
        )


@cache
def _option_types(kind: type[Learner]) -> dict[str, tuple[Any, float]]:
    hints = get_type_hints(kind)
    for option in fields(kind):
        if option.name in ("name", "tables") or callable(getattr(CountLearner, option.name, None)):
            raise InputError(f"{kind.name}: every learner has a {option.name}; rename the option")
        try:
            described(hints[option.name])
        except TypeError as error:
            raise InputError(
                f"{kind.name}: {error}; make {option.name} a bool, int, float, str or Literal, "
                "or a tuple or dict of those"
            ) from None
    return {o.name: (hints[o.name], o.metadata.get("least", -math.inf)) for o in fields(kind)}


@dataclass(frozen=True, kw_only=True)
class BayesLearner(Learner):
    """A relative of naive Bayes: it takes a few bins for each number, and starts from counts."""

    # A gap or an unseen label is replaced by the training mode or mean, or gives no evidence.
    missing: Missing = "impute"
    binning: Binning = flag(
        "auto",
        "How a relative of naive Bayes cuts numbers and dates into bins. auto cuts where the class "
        "changes, and at the quintiles. equal-width and mdl are Weka's Discretize filters.",
    )
    bins: int | None = flag(
        None, "The number of quantile bins, or else of equal-width bins.  [default: 10]"
    )

    def __post_init__(self) -> None:
        checked("bins", self.bins, int | None, least=1, most=MOST_VALUES - 1, is_flag=False)
        if self.binning == "mdl" and self.bins is not None:
            raise InputError(f"{self.name}: binning=mdl finds its own number of bins; drop bins")
        super().__post_init__()

    @property
    def binning_rule(self) -> Binning:
        return binning_rule(self.binning, self.bins)[0]

    def schema(self, table: Table, left_out: dict[str, str] | None = None) -> Schema:
        binning, bins = binning_rule(self.binning, self.bins)
        return Schema.fit(table, left_out, binning, bins, self.missing == "impute")

    def fit_encoded(self, rows: Rows, schema: Schema) -> Fitted:
        return self.fit(rows, schema.fill)

    @abstractmethod
    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        """The model for these rows. Their counts are the learner's own, to overwrite."""

    def fit(self, rows: Rows, fill: Codes | None = None) -> Fitted:
        """``fill`` holds the values that ``missing=impute`` puts in; by default the modes."""
        self.check_size(rows.sizes, rows.n_classes)
        if self.missing == "skip":
            fill = np.full(len(rows.sizes), GAP, np.int16)
        elif rows.has_gaps:
            fill = Counts.of(rows, pairs=False).modes() if fill is None else fill
            rows = rows.filled(fill)
        counts = Counts.of(rows, self.uses_pairs)
        return Fitted(
            rows.sizes, counts.modes() if fill is None else fill, *self.learn(rows, counts)
        )


@dataclass(frozen=True, kw_only=True)
class CountLearner(BayesLearner):
    """A learner that needs only the counts, and so can take its rows piece by piece."""

    @property
    def needs_only_counts(self) -> bool:
        return not self.selects

    @abstractmethod
    def learn(self, rows: Rows | None, counts: Counts) -> tuple[Form, Structure]:
        """The rows may be None while ``needs_only_counts`` holds."""

    def tally(self, rows: Rows) -> Tally:
        self.check_size(rows.sizes, rows.n_classes)
        return Tally.of(rows, self.uses_pairs)

    def fit_tally(self, tally: Tally, fill: Codes) -> Fitted:
        """The same model as ``fit`` gives on all the rows tallied."""
        fill = fill if self.missing == "impute" else np.full_like(fill, GAP)
        counts = tally.counts(fill)
        return Fitted(counts.layout.sizes, fill, *self.learn(None, counts))
