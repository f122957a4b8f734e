"""New rows in order of their odds, with reasons."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.analyst.order import SortedLines, cells_of, csv_bytes, lines_of
from weka_hnb.analyst.scored import RankingColumns, ScoredRows, ScoringPass, contenders
from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import FORMULA_START, HARMLESS, replacing, spreadsheet_text, start_flushing
from weka_hnb.core.notices import argument, gathered_warnings
from weka_hnb.core.threads import one_ahead
from weka_hnb.evaluation.discrimination import auc, lift
from weka_hnb.io.formats import FORMATS, ReadOptions
from weka_hnb.io.outputs import RANKING, check_output
from weka_hnb.io.parts import Progress
from weka_hnb.render.document import Document, Heading, Section, formatted, grid
from weka_hnb.render.result import Library, PathLike, Result, chosen_library
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.table.matching import find_name

_REASONS = 3
_LIFT_PERCENT = 10
_ROWS_SHOWN = 10
_NOT_WRITTEN = (*(suffix for suffix in FORMATS if suffix not in (".csv", ".xlsx")), ".xls")
# A cell that is empty in quotes, or starts like a formula and is no plain negative number.
_SUSPECT = r',"?[=@\t\r]|,"[+\-"]|,[+-](?:[^0-9]|[0-9]+(?:[^0-9.,]|\.[0-9]*[^0-9,]))'
# A code such as 007, or one with more digits than a float holds, does not match.
_PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[+-]?[0-9]+)?$"


@dataclass(eq=False, repr=False)
class Ranking(Result):
    """Rows in order of their scores, best first. A long one waits on disk, not in memory.

    Attributes
    ----------
    warnings
        Of drift and of how the rows were read, as the command prints them.
    """

    _columns: RankingColumns
    _lines: SortedLines
    _rows_read: int
    _rows_kept: int
    _quality: list[str]
    _source: Any
    _renaming: dict[str, str]  # from the source's name for each column to the ranking's
    warnings: list[str]

    def __len__(self) -> int:
        return self._rows_kept

    def to_frame(self, library: Library | None = None) -> Any:
        """The columns, order and values of the CSV, in the library of the frame that was ranked.

        A file gives pandas if that is installed, and else polars.
        """
        source_library: Any = type(self._source).__module__.partition(".")[0]
        if library is None and source_library in ("pandas", "polars"):
            library = source_library
        library = chosen_library(library)
        rows = self._cells(len(self))
        if library == source_library:
            return self._with_source_columns(rows, library)
        for name, numbers in self._plain_numbers(rows).items():
            cells = rows.get_column(name).replace("", None)
            rows = rows.with_columns(numbers if 0 < numbers.count() == cells.count() else cells)
        return _in_pandas(rows) if library == "pandas" else rows

    def save(self, path: PathLike | BinaryIO, *, force: bool = False) -> None:
        """Write CSV, or a workbook if the name ends in ``.xlsx``. An open file gets CSV."""
        if hasattr(path, "write"):
            self._write_csv(path)
            return
        path = Path(path)
        check_ranking_output(path, self._inputs, force)
        if _is_workbook(path):
            from weka_hnb.analyst.ranking_workbook import write_workbook
            from weka_hnb.render.sheets import check_size

            check_size(len(self), len(self._columns.names))
            rows = self._cells(len(self))
            write_workbook(path, rows, self._plain_numbers(rows), self._columns.label)
            return
        with replacing(path) as scratch, scratch.open("wb") as out:
            self._write_csv(out)

    def _document(self) -> Document:
        columns = self._columns
        chance = columns.probabilities[columns.positive]
        best = self._cells(min(len(self), _ROWS_SHOWN)).iter_rows(named=True)
        headings = [Heading("rank", "name"), *map(Heading, ("row", "score", chance))]
        headings += [Heading(name, "prose") for name in ("predicted", *columns.reasons[:2])]
        shapes = {"score": "z.2f", chance: ".1%"}
        rows = [
            [formatted(row[each.title], shapes.get(each.title, "")) for each in headings]
            for row in best
        ]
        note = "to_frame() and save() give every row and column."
        table = grid(f"The best {len(rows)}", headings, rows, note)
        title = f"{len(self):,} of {self._rows_read:,} rows, likeliest {columns.label!r} first"
        return Document(title, [], [], [Section("", [table])], summary=self._quality)

    def _numbered(self, most: int) -> Iterator[pl.DataFrame]:
        """The columns ``rank`` and ``line``, some rows at a time."""
        progress = Progress("writing", most)
        for lines in self._lines:
            kept = lines.head(most - progress.rows).to_frame("line")
            yield kept.with_row_index("rank", progress.rows + 1)
            progress.advance(kept.height)
            if progress.rows == most:
                return

    def _cells(self, most: int) -> pl.DataFrame:
        """Our columns with their types, and the user's own as text."""
        lines = [rows.get_column("line") for rows in self._numbered(most)]
        cells = cells_of(pl.concat(lines), self._columns.types)
        cells.columns = self._columns.names[1:]
        return cells.insert_column(0, pl.Series("rank", np.arange(1, cells.height + 1)))

    def _plain_numbers(self, rows: pl.DataFrame) -> dict[str, pl.Series]:
        """Each of the user's own columns, with null where a cell is no plain number."""
        own = self._columns.own
        has_commas = any(each and each.spelling.decimal_mark == "," for each in own.values())
        return {
            name: _plain_numbers(
                rows.get_column(name), bool(each and each.kind == "numeric"), has_commas
            )
            for name, each in own.items()
        }

    def _with_source_columns(self, rows: pl.DataFrame, library: Library) -> Any:
        """The user's own columns come from their frame, and so keep their types."""
        places = rows.get_column("row").to_numpy() - 1
        ours = rows[:, : rows.width - len(self._renaming)]
        if library == "polars":
            return ours.hstack(self._source[places].rename(self._renaming, strict=False))
        theirs = self._source.iloc[places]
        levels = [name for name in theirs.index.names if name is not None and name not in theirs]
        theirs = theirs.reset_index(levels).reset_index(drop=True)
        return _in_pandas(ours).join(theirs.rename(columns=self._renaming))

    def _write_csv(self, out: Any) -> None:
        names = {str(at): [spreadsheet_text(name)] for at, name in enumerate(self._columns.names)}
        out.write(csv_bytes(pl.DataFrame(names)))
        width = len(self._columns.names) - 1
        for rows in one_ahead(self._numbered(len(self))):
            rows = rows.with_columns(_inert(rows.get_column("line"), width))
            out.write(csv_bytes(rows, quote_style="never"))
            start_flushing(out)


def rank(
    model: TrainedModel,
    source: Any,
    reading: ReadOptions,
    *,
    positive: int,
    top: int | None,
    threshold: float | None,
    only_for: bool,
    output: Path | None,
) -> Ranking:
    """``output`` is not written here. It is named so that a sheet too long is refused early."""
    if only_for and not model.fitted.is_additive:
        raise InputError(
            f"{argument('reasons', 'for')}: {model.learner.name} combines several models, so its "
            f"scores have no reasons; train with {argument('learner', 'scorecard')}"
        )
    with gathered_warnings() as warnings:
        scoring = ScoringPass(model, positive, source, reading, _REASONS, only_for, threshold)
        weight = model.provenance.get("weight_column")
        is_weighted = bool(weight and find_name(weight, scoring.file.names))
        columns = RankingColumns(scoring)
        outcomes = _Outcomes(positive, is_weighted)
        batches: Iterable[ScoredRows] = outcomes.noted(one_ahead(scoring.batches()))
        if output is not None and _is_workbook(output):
            batches = _within_a_sheet(batches, top, len(columns.names))
        if top:
            batches = contenders(batches, top)
        lines = SortedLines(
            (each.odds, each.numbers, lines_of(columns.of(each))) for each in batches
        )
    quality = outcomes.quality(columns.label)
    kept = min(top or scoring.rows, scoring.rows)
    renaming = dict(zip(scoring.file.names, columns.own, strict=True))
    return Ranking(columns, lines, scoring.rows, kept, quality, source, renaming, warnings)


def check_ranking_output(path: Path, inputs: tuple[Path, ...], force: bool) -> None:
    if path.name.lower().endswith(_NOT_WRITTEN):
        raise InputError(
            f"{path}: a ranking is written as CSV or as a workbook; end the name in .csv or .xlsx"
        )
    check_output(path, RANKING, inputs, force)


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _within_a_sheet(
    batches: Iterable[ScoredRows], top: int | None, columns: int
) -> Iterator[ScoredRows]:
    from weka_hnb.render.sheets import check_size  # brings in xlsxwriter

    for batch in batches:
        rows = int(batch.numbers[-1])
        check_size(min(rows, top or rows), columns)
        yield batch


def _inert(lines: pl.Series, width: int) -> pl.Series:
    """With text that no spreadsheet runs as a formula. Few lines need more than a glance."""
    suspects = lines.str.contains(_SUSPECT).arg_true()
    if not len(suspects):
        return lines
    text = pl.all()
    runs = text.str.contains(FORMULA_START) & ~text.str.contains(HARMLESS)
    safe = pl.when(runs).then("'" + text).when(text != "").then(text).name.keep()
    cells = cells_of(lines.gather(suspects), [pl.String()] * width).select(safe)
    return lines.clone().scatter(suspects, lines_of(cells.get_columns()))


def _plain_numbers(cells: pl.Series, is_measure: bool, has_decimal_commas: bool) -> pl.Series:
    """A column that the model does not measure may hold codes, so it must lose no digit at all."""
    is_plain = cells.str.contains(_PLAIN_NUMBER)
    if has_decimal_commas:  # and so 1.250 is over a thousand
        is_plain &= ~cells.str.contains(".", literal=True)
    plain = cells.set(~is_plain.fill_null(False), None)
    numbers = plain.cast(pl.Float64 if plain.str.contains("[.e]").any() else pl.Int64)
    spelled_again = numbers.cast(pl.String).str.strip_suffix(".0").fill_null("")
    is_lossless = (spelled_again == cells.str.strip_suffix(".0")).all()
    return numbers if is_measure or is_lossless else numbers.clear(len(numbers))


def _in_pandas(rows: pl.DataFrame) -> Any:
    """Through numpy, since polars' own way needs pyarrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in rows})


class _Outcomes:
    """Keeps what the summary needs: nine bytes for each row with a true class."""

    def __init__(self, positive: int, is_weighted: bool) -> None:
        self._positive, self._is_weighted = positive, is_weighted
        self._known: list[tuple[Floats, NDArray[np.bool_]]] = []  # the odds, and which are hits

    def noted(self, batches: Iterable[ScoredRows]) -> Iterator[ScoredRows]:
        for batch in batches:
            known = batch.classes != GAP
            self._is_weighted |= bool((batch.weights != 1).any())
            if known.any():
                self._known.append((batch.odds[known], batch.classes[known] == self._positive))
            yield batch

    def quality(self, label: str) -> list[str]:
        if not self._known:
            return []
        if self._is_weighted:
            return ["These rows have weights, which a ranking ignores; evaluate gives their AUC."]
        odds, hits = map(np.concatenate, zip(*self._known, strict=True))
        self._known.clear()
        if hits.all() or not hits.any():
            return [f"No AUC or lift: the true classes must include {label!r} and another."]
        best = -(-len(odds) * _LIFT_PERCENT // 100)
        return [
            f"AUC {auc(odds, hits):.3f} for {label!r}, on the {len(odds):,} rows with a class.",
            f"Lift {lift(odds, hits, best):.2f} in the top {_LIFT_PERCENT}% of them, "
            f"where {hits.mean():.1%} of all are {label!r}.",
        ]
