"""Our figures beside a paper's. All that is particular to a paper comes from its ``Paper``."""

from collections.abc import Iterator
from itertools import chain
from statistics import fmean

from weka_hnb.evaluation.significance import WinTieLoss
from weka_hnb.papers.presets import PAPERS, Paper, PublishedScores, PublishedTallies
from weka_hnb.render.document import Entry, Grid, Heading, Row, Section, grid
from weka_hnb.study.report.contrasts import win_tie_loss_table
from weka_hnb.study.report.grids import score_table
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import (
    DATASET,
    LEARNER,
    absent,
    grouped,
    mean_entry,
    score_entry,
    tally_entry,
)

_DIFFERENCE_NOTE = "Each difference is ours minus the paper's."
_BESIDE = ("ours", "paper", "diff")
_ROUNDING = 1e-9

_Figures = dict[str, tuple[float, float | None]]  # by data set, a score and its deviation


def paper_section(scores: Scores, full: bool) -> Section:
    """The paper's tables and, if ``full``, those that go beyond it."""
    if scores.design.paper is None:
        return Section("", [])
    paper = PAPERS[scores.design.paper]
    both = _SideBySide(scores.on(paper.metric), paper)
    grids = []
    if both.datasets:
        grids += [both.description(), *map(both.scores, paper.scores)]
        grids += map(both.tallies, paper.tallies)
    if full:
        for each in map(scores.on, paper.further_metrics):
            grids += [score_table(each), win_tie_loss_table(each)]
    return Section(f"Against the {paper.name} paper", [*filter(None, grids)], [*both.remarks()])


class _SideBySide:
    def __init__(self, ours: Scores, paper: Paper) -> None:
        self._ours, self._paper = ours, paper
        known = paper.datasets
        # The study's data sets and learners that the paper has, each with its name there.
        self.datasets = {
            name: dataset.catalogue_name
            for name, dataset in ours.datasets.items()
            if dataset.catalogue_name in known
        }
        self._learners = {}
        for name, heading in paper.learners.items():
            learner = name if name in ours.learners else paper.stand_ins.get(name, name)
            if learner in ours.learners:
                self._learners[learner] = heading

    def remarks(self) -> Iterator[str]:
        """The source, and each way in which the study departs from it."""
        paper = self._paper
        yield f"Published figures are from {paper.citation}."
        ours, theirs = (
            f"{protocol.describe_folds()}; filters: {protocol.describe_filters()}"
            for protocol in (self._ours.design.protocol, paper.protocol)
        )
        if ours != theirs:
            yield (
                "This study's protocol differs from the paper's, so the figures are not like for "
                f"like. The paper's is {theirs}."
            )
        others = [name for name in self._ours.datasets if name not in self.datasets]
        others += [self._ours.labels[n] for n in self._ours.learners if n not in self._learners]
        if others:
            yield f"No published figures apply to {', '.join(others)}."

    def description(self) -> Grid | None:
        published = {row.pop("dataset"): row for row in self._paper.table(1)}

        def row(name: str) -> Row:
            dataset = self._ours.datasets[name]
            ours = {
                "rows": dataset.rows,
                "attributes": dataset.attributes,
                "attributes_with_class": dataset.attributes + 1,
                "classes": len(dataset.class_labels),
                "missing": "Y" if dataset.missing_share else "N",
                "percent_missing": round(100 * dataset.missing_share, 1),
                "majority_accuracy": round(100 * dataset.majority_share, 1),
            }
            yield name
            for fact, theirs in published[self.datasets[name]].items():
                yield from (str(ours[fact]), theirs)

        titles = [fact.replace("_", " ") for fact in next(iter(published.values()))]
        headings = [DATASET, *grouped(titles, "ours", "paper")]
        return grid("The paper's Table 1: data sets", headings, map(row, self.datasets))

    def scores(self, table: PublishedScores) -> Grid | None:
        ours, printed = self._ours, self._paper.figures(table)
        headings = {
            learner: heading
            for learner, usual in self._learners.items()
            if (heading := table.renamed.get(usual, usual)) in {column for _, column in printed}
        }
        theirs = {
            learner: {
                d: printed[n, heading] for d, n in self.datasets.items() if (n, heading) in printed
            }
            for learner, heading in headings.items()
        }
        columns = [self._column(table, learner, theirs) for learner in headings]
        if not columns:
            return None
        rows = [chain([title], *(each[title] for each in columns)) for title in columns[0]]
        gaps = [
            abs(100 * ours.means[dataset, learner] - value)
            for learner, figures in theirs.items()
            for dataset, (value, _) in figures.items()
            if (dataset, learner) in ours.means
        ]
        return grid(
            f"The paper's Table {table.number}: {table.title}",
            [DATASET, *grouped([f"{h} ({ours.labels[n]})" for n, h in headings.items()], *_BESIDE)],
            rows[: len(self.datasets)],
            _DIFFERENCE_NOTE,
            "The last rows cover the data sets that have both figures.",
            *table.notes,
            table.close
            and f"Within {table.close} of the paper: "
            f"{sum(gap <= table.close for gap in gaps)} of {len(gaps)}.",
            footer=rows[len(self.datasets) :],
        )

    def _column(
        self, table: PublishedScores, learner: str, theirs: dict[str, _Figures]
    ) -> dict[str, Row]:
        """A learner's part of each row, by the row's title."""
        ours, means = self._ours, self._ours.means
        shared = {d: value for d, (value, _) in theirs[learner].items() if (d, learner) in means}
        gaps = {d: 100 * means[d, learner] - value for d, value in shared.items()}
        rows: dict[str, Row] = {}
        for dataset in self.datasets:
            printed = absent("none")
            if dataset in theirs[learner]:
                value, spread = theirs[learner][dataset]
                printed = Entry(f"{value:.{table.decimals}f}", f"{spread:.2f}" if spread else None)
            gap = f"{gaps[dataset]:+z.2f}" if dataset in gaps else ""
            rows[dataset] = score_entry(ours, dataset, learner), printed, gap
        rows["mean"] = rows["mean abs. error"] = "", "", ""
        if shared:
            their_mean, gap = f"{fmean(shared.values()):.2f}", f"{fmean(gaps.values()):+z.2f}"
            rows["mean"] = mean_entry(ours, shared, learner), Entry(their_mean, ""), gap
            rows["mean abs. error"] = "", "", f"{fmean(map(abs, gaps.values())):.2f}"
        rows["data sets"] = "", "", str(len(shared))
        for base in (
            name for name, heading in self._learners.items() if heading == table.reference
        ):
            sets = [d for d in shared if (d, base) in means and d in theirs[base]]
            here = sum(means[d, learner] >= means[d, base] - _ROUNDING for d in sets)
            there = sum(shared[d] >= theirs[base][d][0] for d in sets)
            texts = f"{here} of {len(sets)}", f"{there} of {len(sets)}", f"{here - there:+}"
            rows["kept or improved"] = ("", "", "") if learner == base else texts
        return rows

    def tallies(self, table: PublishedTallies) -> Grid | None:
        scores = self._ours.on(table.metric)
        total = len(self._paper.datasets)
        names = {heading: learner for learner, heading in self._learners.items()}
        rows: list[Row] = []
        for row in self._paper.table(table.source):
            learner, against = row["learner"], row["against"]
            if learner in names and against in names:
                theirs = WinTieLoss(*(int(row[count]) for count in WinTieLoss._fields))
                ours = scores.tally(names[learner], names[against], self.datasets)
                rows.append(
                    [learner, against, tally_entry(ours, total), tally_entry(theirs, total)]
                )
        return grid(
            f"The paper's {table.title}: win/tie/loss on {scores.metric.title}",
            [LEARNER, Heading("against", "name"), "ours", "paper"],
            rows,
            f"Counts of the paper's {total} data sets; ours use the {scores.test_title}.",
        )
