"""What ``select`` found: values for a program, one screen of text, a page, and a CSV file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from weka_hnb.core.arrays import Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import spreadsheet_text, write_text
from weka_hnb.core.notices import argument
from weka_hnb.evaluation.discrimination import auc_interval
from weka_hnb.io.outputs import PAGE, Kind, check_output
from weka_hnb.io.screen import Screened
from weka_hnb.learners.learner import Learner
from weka_hnb.render.document import Document, Heading, Section, grid, plain_grid
from weka_hnb.render.result import Library, PathLike, Result, frame_of
from weka_hnb.selection.choice import Choice
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.ranking import Ranking
from weka_hnb.selection.stability import stability
from weka_hnb.selection.validation import FOLDS, SIZES, Area
from weka_hnb.table.matching import listed

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration

_RANKS = Kind("a table of ranks", rb"^column,(rank,merit|mean_rank),")
_KINDS = {".csv": _RANKS, ".html": PAGE, ".htm": PAGE}
_ON_A_SCREEN = 12


def check_table_or_page(output: PathLike, inputs: tuple[Path, ...], force: bool) -> Kind:
    if (kind := _KINDS.get(Path(output).suffix.lower())) is None:
        raise InputError(f"{output}: end the name in .csv for every column, or in .html for a page")
    check_output(output, kind, inputs, force)
    return kind


class Evidence(NamedTuple):
    size: int  # chosen on all the rows
    subsets: Sequence[Ints]  # from each fold's training rows
    estimate: Area
    by_size: Mapping[int, Area]
    all_columns: Area
    learner_on_all: str


class _OfColumns(Result):
    _frame: pl.DataFrame  # a row for every column, best first

    def __init__(self, screened: Screened, matrix: Matrix) -> None:
        self._title = f"The columns of {screened.table.source}"
        rows = f"{len(matrix):,}"
        if len(matrix) < screened.rows:
            rows = f"a random sample of {rows} of {screened.rows:,}"
        self._facts = [("Class", matrix.target.name), ("Rows", rows)]
        if screened.left_out:
            self._facts.append(("Left out", listed(list(screened.left_out))))

    def to_frame(self, library: Library | None = None) -> Any:
        """A row for every column, best first. By default in pandas, if that is installed."""
        return frame_of(self._frame.to_dict(as_series=False), library)

    def to_dict(self) -> dict[str, Any]:
        """As ``--json`` prints it."""
        return {"columns": self._frame.to_dicts()}

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the frame as ``.csv``, or a self-contained page as ``.html``."""
        if check_table_or_page(path, self._inputs, force) is PAGE:
            super().save(path, force=force)
        else:
            names = pl.Series(map(spreadsheet_text, self._frame["column"]))
            write_text(Path(path), self._frame.with_columns(column=names).write_csv())


class Selection(_OfColumns):
    """The columns to keep.

    Attributes
    ----------
    kept : list of str
        Their names, best first. Empty if no column helps, unless their number was given.
    estimate : dict
        ``auc`` and its 95% ``auc_interval``, from folds that each chose their own columns and their
        number; ``auc_all``, that of ``learner_all`` on all columns; and ``curve``, the AUC for
        each number of columns. With several classes, the mean of each against the rest.
    stability : float
        Nogueira's index: 1 if every fold kept the same columns, and about 0 if as by chance.
    """

    def __init__(
        self, screened: Screened, matrix: Matrix, choice: Choice, learner: Learner, found: Evidence
    ) -> None:
        super().__init__(screened, matrix)
        self._facts += [("Method", choice.method.name), ("Learner", str(learner))]
        self._found, self.stability = found, stability(found.subsets, matrix.width)
        # Folds train on each other's test rows, so choices made by chance double the variance.
        variance = found.estimate.error**2 * (2 - max(0.0, self.stability))
        interval = auc_interval(found.estimate.value, variance, matrix.classes == matrix.classes[0])
        self._helps = interval[0] > 0.5
        self.estimate: dict[str, Any] = {
            "auc": found.estimate.value,
            "auc_interval": list(interval),
            "auc_all": found.all_columns.value,
            "learner_all": found.learner_on_all,
            "curve": {size: area.value for size, area in found.by_size.items()},
        }
        is_given = choice.top is not None or choice.threshold is not None
        size = found.size if self._helps or is_given else 0
        ranking = choice.method.ranking(matrix)
        order = ranking.order(max(size, SIZES[-1]))
        ranks = np.arange(matrix.width) + 1
        folds = np.bincount(np.concatenate(found.subsets), minlength=matrix.width)
        self._frame = pl.DataFrame(
            {
                "column": pl.Series(matrix.names)[order],
                "rank": ranks,
                "merit": ranking.merits[order],
                "share_of_folds": folds[order] / FOLDS,
                "kept": ranks <= size,
            }
        )
        self.kept: list[str] = self._frame["column"][:size].to_list()

    def to_dict(self) -> dict[str, Any]:
        """As ``--json`` prints it. Its columns are those kept."""
        figures = {"kept": self.kept, "estimate": self.estimate, "stability": self.stability}
        return figures | {"columns": self._frame.filter("kept").to_dicts()}

    def _document(self, most: int | None = _ON_A_SCREEN) -> Document:
        found, kept = self._found, len(self.kept)
        low, high = self.estimate["auc_interval"]
        verdict = f"Keep {kept:,} of the {len(self._frame):,} columns."
        summary = [
            verdict if self._helps else "No column helps: those chosen do no better than chance.",
            f"The AUC is {found.estimate.value:.3f} (95% interval {low:.3f} to {high:.3f}), by "
            f"{FOLDS} folds that each chose their own columns. On all columns, "
            f"{found.learner_on_all} has {found.all_columns.value:.3f}. The stability is "
            f"{self.stability:z.2f}, where 1 is that all folds agree.",
        ]
        rows = [
            (name, str(rank), f"{merit:z.4f}", f"{share:.0%}")
            for name, rank, merit, share, _ in self._frame[:kept].rows()[:most]
        ]
        headings = ["column", "rank", "merit", "folds that kept it"]
        table = plain_grid("Best first", headings, rows, _rest(kept - len(rows)))
        sections = [Section("Columns", [table] if kept else [])]
        return Document(
            self._title,
            self._facts,
            [],
            sections,
            summary,
            illustrate=self._illustrations,
            plots_first=True,
        )

    def _with_warnings(self) -> Document:
        return replace(self._document(most=None), warnings=self.warnings)

    def _illustrations(self) -> list["Illustration"]:
        from matplotlib.ticker import LogLocator

        from weka_hnb.render.figures import COLOURS, MUTED, Illustration, new_figure

        found, sizes = self._found, list(self._found.by_size)
        areas, errors = np.array([(each.value, each.error) for each in found.by_size.values()]).T
        with new_figure(6.4, 3.4) as figure:
            axes = figure.subplots()
            axes.fill_between(sizes, areas - errors, np.minimum(areas + errors, 1), alpha=0.2, lw=0)
            axes.plot(sizes, areas, marker=".", label="the first columns")
            on_all = f"all columns, {found.learner_on_all}"
            axes.axhline(found.all_columns.value, color=MUTED, linestyle="--", label=on_all)
            if self.kept:
                axes.axvline(len(self.kept), color=COLOURS[1], label=f"{len(self.kept):,} kept")
            axes.set(xscale="log", xlabel="Number of columns", ylabel="AUC")
            axes.xaxis.set(
                major_locator=LogLocator(subs=(1, 2, 5)),
                major_formatter="{x:g}",
                minor_formatter="",
            )
            figure.legend(loc="outside upper center", ncols=3)
        caption = (
            "Each fold ranks the columns on its training rows. The band is one standard error. The "
            "highest point flatters, since it is picked on the test rows; the estimate does not."
        )
        return [Illustration("curve", "Columns", "AUC by number of columns", caption, figure)]


class Ranks(_OfColumns):
    """Several methods' ranks and merits, side by side."""

    def __init__(
        self, screened: Screened, matrix: Matrix, rankings: Mapping[str, Ranking], top: int | None
    ) -> None:
        super().__init__(screened, matrix)
        self._methods = list(rankings)
        self._top = top or _ON_A_SCREEN
        by_method: dict[str, Any] = {}
        for method, ranking in rankings.items():
            by_method[f"rank_{method}"] = _ranks(ranking, max(self._top, SIZES[-1]))
            by_method[f"merit_{method}"] = ranking.merits
        mean = np.mean(list(by_method.values())[::2], axis=0)
        frame = pl.DataFrame({"column": matrix.names, "mean_rank": mean} | by_method)
        self._frame = frame.sort("mean_rank", maintain_order=True)

    def _document(self) -> Document:
        headings = [Heading("column", "name"), Heading("mean rank")]
        headings += [
            Heading(each, group=method) for method in self._methods for each in ("rank", "merit")
        ]
        styles = ["", ".1f", *["", "z.4f"] * len(self._methods)]
        rows = [map(format, row, styles) for row in self._frame[: self._top].rows()]
        notes = [
            "Equal merits share a rank. Merits can be compared within one method only.",
            _rest(len(self._frame) - len(rows)),
        ]
        section = Section("Ranks", [grid("Columns, best first", headings, rows, *notes)])
        return Document(self._title, self._facts, [], [section])


def _ranks(ranking: Ranking, depth: int) -> Ints:
    """In column order."""
    order = ranking.order(depth)
    merits = ranking.merits[order].round(10)
    is_new = np.append(True, merits[1:] != merits[:-1])
    return np.maximum.accumulate(np.arange(1, len(order) + 1) * is_new)[np.argsort(order)]


def _rest(count: int) -> str:
    return f"And {count:,} more; {argument('output', 'columns.csv')} has them all." if count else ""
