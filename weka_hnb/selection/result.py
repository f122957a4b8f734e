"""What ``select`` found: values for a program, one screen of text, a page, and a CSV file."""

import csv
import io
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from weka_hnb.core.arrays import Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import spreadsheet_text, write_text
from weka_hnb.core.notices import argument
from weka_hnb.evaluation.discrimination import auc_interval
from weka_hnb.io.outputs import PAGE, Kind, check_output
from weka_hnb.io.screen import Screened
from weka_hnb.learners.learner import Learner
from weka_hnb.render.document import Document, Entry, Grid, Heading, Section, plain_grid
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


def check_table_or_page(output: PathLike, inputs: tuple[Path, ...], force: bool) -> None:
    if (kind := _KINDS.get(Path(output).suffix.lower())) is None:
        raise InputError(f"{output}: end the name in .csv for every column, or in .html for a page")
    check_output(Path(output), kind, inputs, force)


class Evidence(NamedTuple):
    kept: Ints  # from all the rows
    subsets: Sequence[Ints]  # from each fold's training rows
    estimate: Area
    by_size: Mapping[int, Area]
    all_columns: Area
    learner_on_all: str
    tested: Matrix


class _OfColumns(Result):
    def __init__(self, screened: Screened, matrix: Matrix) -> None:
        self._source = screened.table.source
        rows = f"{len(matrix):,}"
        if len(matrix) < screened.rows:
            rows = f"a random sample of {rows} of {screened.rows:,}"
        self._facts = [("Class", matrix.target.name), ("Rows", rows)]
        if screened.left_out:
            self._facts.append(("Left out", listed(list(screened.left_out))))

    @abstractmethod
    def _columns(self) -> dict[str, list[Any]]: ...

    def to_frame(self, library: Library | None = None) -> Any:
        """A row for every column, best first. By default in pandas, if that is installed."""
        return frame_of(self._columns(), library)

    def to_dict(self) -> dict[str, Any]:
        columns = self._columns()
        rows = zip(*columns.values(), strict=True)
        return {"columns": [dict(zip(columns, row, strict=True)) for row in rows]}

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the frame as ``.csv``, or a self-contained page as ``.html``."""
        check_table_or_page(path, self._inputs, force)
        if Path(path).suffix.lower() != ".csv":
            super().save(path, force=force)
            return
        columns, text = self._columns(), io.StringIO()
        columns["column"] = list(map(spreadsheet_text, columns["column"]))
        rows = zip(*columns.values(), strict=True)
        csv.writer(text, lineterminator="\n").writerows([list(columns), *rows])
        write_text(Path(path), text.getvalue())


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
        self._found, self._names = found, np.array(matrix.names, object)
        self.stability = stability([each.tolist() for each in found.subsets], matrix.width)
        # Folds train on each other's test rows, so choices made by chance double the variance.
        variance = found.estimate.error**2 * (2 - max(0.0, self.stability))
        is_commonest = found.tested.classes == np.bincount(found.tested.classes).argmax()
        interval = auc_interval(found.estimate.value, variance, is_commonest)
        self._helps = interval[0] > 0.5
        is_given = choice.top is not None or choice.threshold is not None
        self.kept: list[str] = self._names[found.kept].tolist() if self._helps or is_given else []
        self.estimate = {
            "auc": found.estimate.value,
            "auc_interval": list(interval),
            "auc_all": found.all_columns.value,
            "learner_all": found.learner_on_all,
            "curve": {size: area.value for size, area in found.by_size.items()},
        }
        ranking = choice.method.ranking(matrix)
        self._order = ranking.order(max(len(found.kept), SIZES[-1]))
        self._merits = ranking.merits

    def to_dict(self) -> dict[str, Any]:
        """As ``--json`` prints it. Its columns are those kept."""
        figures = {"kept": self.kept, "estimate": self.estimate, "stability": self.stability}
        return figures | {"columns": super().to_dict()["columns"][: len(self.kept)]}

    def _columns(self) -> dict[str, list[Any]]:
        places = np.arange(len(self._order))
        folds = np.bincount(np.concatenate(self._found.subsets), minlength=len(places))
        return {
            "column": self._names[self._order].tolist(),
            "rank": (places + 1).tolist(),
            "merit": self._merits[self._order].tolist(),
            "share_of_folds": (folds[self._order] / FOLDS).tolist(),
            "kept": (places < len(self.kept)).tolist(),
        }

    def _document(self, most: int | None = _ON_A_SCREEN) -> Document:
        found, width, kept = self._found, f"{len(self._names):,}", len(self.kept)
        low, high = self.estimate["auc_interval"]
        verdict = f"Keep {kept:,} of the {width} columns."
        if not self._helps:
            verdict = f"No column helps: a choice among the {width} does no better than chance."
        quality = (
            f"The AUC is {found.estimate.value:.3f} (95% interval {low:.3f} to {high:.3f}), by "
            f"{FOLDS} folds that each chose their own columns. On all columns, "
            f"{found.learner_on_all} has {found.all_columns.value:.3f}."
        )
        sections = [Section("Quality", [])] if most is None else []
        if kept:
            quality += f" The stability is {self.stability:z.2f}, where 1 is that all folds agree."
            shown = list(zip(*self._columns().values(), strict=True))[:kept][:most]
            rows = [
                (n, str(rank), f"{merit:z.4g}", f"{share:.0%}")
                for n, rank, merit, share, _ in shown
            ]
            headings = ["column", "rank", "merit", "folds that kept it"]
            grid = plain_grid("Best first", headings, rows, _rest(kept - len(rows)))
            sections.append(Section("Columns", [grid]))
        title, summary = f"The columns of {self._source}", [verdict, quality]
        return Document(title, self._facts, [], sections, summary, illustrate=self._illustrations)

    def _with_warnings(self) -> Document:
        return replace(self._document(most=None), warnings=self.warnings)

    def _illustrations(self) -> list["Illustration"]:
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
            ticks = [size for size in (1, 2, 5, 10, 20, 50, 100) if size <= sizes[-1]]
            axes.set_xticks(ticks, list(map(str, ticks)))
            axes.grid(axis="y")
            figure.legend(loc="outside upper center", ncols=3)
        caption = (
            "Each fold ranks the columns on its training rows. The band is one standard error. The "
            "highest point flatters, since it is picked on the test rows; the estimate does not."
        )
        return [Illustration("curve", "Quality", "AUC by number of columns", caption, figure)]


class Ranks(_OfColumns):
    """Several methods' ranks and merits, side by side."""

    def __init__(
        self, screened: Screened, matrix: Matrix, rankings: Mapping[str, Ranking], top: int | None
    ) -> None:
        super().__init__(screened, matrix)
        self._names, self._top = np.array(matrix.names, object), top or _ON_A_SCREEN
        depth = max(self._top, SIZES[-1])
        self._ranks = {method: _ranks(each, depth) for method, each in rankings.items()}
        self._merits = {method: each.merits for method, each in rankings.items()}

    def _columns(self) -> dict[str, list[Any]]:
        mean = np.mean(list(self._ranks.values()), axis=0)
        columns = {"column": self._names, "mean_rank": mean}
        for method, ranks in self._ranks.items():
            columns |= {f"rank_{method}": ranks, f"merit_{method}": self._merits[method]}
        order = np.argsort(mean, kind="stable")
        return {name: values[order].tolist() for name, values in columns.items()}

    def _document(self) -> Document:
        headings = [Heading("column", "name"), Heading("mean rank")]
        styles = ["", ".1f"]
        for method, merits in self._merits.items():
            headings += [Heading("rank", group=method), Heading("merit", group=method)]
            styles += ["", "z.4f" if merits.max() < 10 else "z.2f"]
        shown = list(zip(*self._columns().values(), strict=True))[: self._top]
        rows = [list(map(Entry, map(format, row, styles))) for row in shown]
        notes = [
            "Equal merits share a rank. Merits can be compared within one method only.",
            _rest(len(self._names) - len(rows)),
        ]
        section = Section("Ranks", [Grid("Columns, best first", headings, rows, notes=notes)])
        return Document(f"The columns of {self._source}", self._facts, [], [section])


def _ranks(ranking: Ranking, depth: int) -> Ints:
    """In column order."""
    order = ranking.order(depth)
    merits = ranking.merits[order].round(10)
    is_new = np.append(True, merits[1:] != merits[:-1])
    return np.maximum.accumulate(np.arange(1, len(order) + 1) * is_new)[np.argsort(order)]


def _rest(count: int) -> str:
    return f"And {count:,} more; {argument('output', 'columns.csv')} has them all." if count else ""
