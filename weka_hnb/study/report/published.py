"""Our figures beside a paper's. All that is particular to a paper comes from its ``Paper``."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from statistics import fmean

from weka_hnb.evaluation.significance import WinTieLoss
from weka_hnb.papers.presets import PAPERS, OpenQuestion, Paper, PublishedScores, PublishedTallies
from weka_hnb.render.document import Entry, Grid, Heading, Section
from weka_hnb.study.report.grids import score_table
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.wording import (
    DATASET,
    LEARNER,
    Row,
    absent,
    grid,
    grouped,
    score_entry,
    signed,
    tally_entry,
)

_DIFFERENCE_NOTE = "Each difference is ours minus the paper's."
_BESIDE = ("ours", "paper", "diff")
_ROUNDING = 1e-9
_FACT_TITLES = {
    "attributes_with_class": "attributes with class",
    "missing": "missing values",
    "percent_missing": "missing (%)",
    "majority_accuracy": "majority (%)",
}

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
        others = set(paper.own_metrics.values()) - {scores.metric.name}
        grids += [score_table(scores.on(metric)) for metric in others]
        if paper.open_question:
            grids.append(_open_question(scores, paper.open_question))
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
        stand_ins = paper.stand_ins.items()
        if used := [f"{ours} for {name}" for name, ours in stand_ins if ours in self._learners]:
            yield f"Our native equals stand in for Weka's learners: {', '.join(used)}."
        if (has := len(self.datasets)) < len(paper.datasets):
            yield f"The study has {has} of the paper's {len(paper.datasets)} data sets."
        others = [name for name in self._ours.datasets if name not in self.datasets]
        others += [self._ours.labels[n] for n in self._ours.learners if n not in self._learners]
        if others:
            yield f"No published figures apply to {', '.join(others)}."

    def description(self) -> Grid | None:
        published = {row.pop("dataset"): row for row in self._paper.table(1)}
        titles = [_FACT_TITLES.get(fact, fact) for fact in next(iter(published.values()))]

        def row(name: str) -> Row:
            dataset = self._ours.datasets[name]
            facts = {
                "rows": dataset.rows,
                "attributes": dataset.attributes,
                "attributes_with_class": dataset.attributes + 1,
                "classes": len(dataset.class_labels),
                "percent_missing": 100 * dataset.missing_share,
                "majority_accuracy": 100 * dataset.majority_share,
            }
            yield name
            for fact, theirs in published[self.datasets[name]].items():
                if fact == "missing":
                    answer = "Y" if dataset.missing_share else "N"
                    yield from (answer, theirs, "same" if answer == theirs else "differs")
                    continue
                decimals = int(isinstance(facts[fact], float))
                ours = f"{facts[fact]:.{decimals}f}"
                gap = signed(float(ours) - float(theirs), decimals)
                yield from (ours, f"{float(theirs):.{decimals}f}", gap)

        headings = [DATASET, *grouped(titles, *_BESIDE)]
        rows = map(row, self.datasets)
        return grid("The paper's Table 1: data sets", headings, rows, _DIFFERENCE_NOTE)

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
        has_spread = any(deviation for _, deviation in printed.values())
        gaps, filled = [], []

        def row(dataset: str) -> Row:
            yield dataset
            for learner, heading in headings.items():
                entry, mean = (
                    score_entry(ours, dataset, learner),
                    ours.means.get((dataset, learner)),
                )
                yield entry if has_spread else replace(entry, spread=None)
                if dataset not in theirs[learner]:
                    yield from (absent("none"), "")
                    if mean is not None:
                        filled.append(f"{self._paper.spelt_out.get(heading, heading)} on {dataset}")
                    continue
                value, spread = theirs[learner][dataset]
                yield Entry(f"{value:.{table.decimals}f}", f"{spread:.2f}" if has_spread else None)
                if mean is not None:
                    gaps.append(100 * mean - value)
                yield "" if mean is None else signed(gaps[-1], 2)

        rows = [list(row(dataset)) for dataset in self.datasets if headings]
        totals = [self._totals(table, learner, theirs) for learner in headings]
        return grid(
            f"The paper's Table {table.number}: {table.title}",
            [DATASET, *grouped([f"{h} ({ours.labels[n]})" for n, h in headings.items()], *_BESIDE)],
            rows,
            _DIFFERENCE_NOTE,
            "The last rows cover the data sets that have both figures.",
            *table.notes,
            table.close
            and f"Within {table.close} of the paper: "
            f"{sum(abs(gap) <= table.close for gap in gaps)} of {len(gaps)}.",
            filled and f"Ours fill in what the paper left out: {', '.join(filled)}.",
            footer=[
                chain([title], *(each[title] for each in totals))
                for title in next(iter(totals), ())
            ],
        )

    def _totals(
        self, table: PublishedScores, learner: str, theirs: dict[str, _Figures]
    ) -> dict[str, Row]:
        """A learner's part of the last rows, over the data sets that have both figures."""
        ours, means = self._ours, self._ours.means
        shared = {d: figure for d, figure in theirs[learner].items() if (d, learner) in means}
        rows: dict[str, Row] = dict.fromkeys(["mean", "mean abs. error"], ("", "", ""))
        if shared:
            gaps = [100 * means[d, learner] - value for d, (value, _) in shared.items()]
            our_mean = Entry(ours.format(ours.mean_over(shared, learner)))
            their_mean = Entry(f"{fmean(value for value, _ in shared.values()):.2f}")
            if spreads := [spread for _, spread in shared.values() if spread is not None]:
                deviation = fmean(ours.deviation(dataset, learner) or 0 for dataset in shared)
                our_mean = replace(our_mean, spread=ours.format(deviation))
                their_mean = replace(their_mean, spread=f"{fmean(spreads):.2f}")
            rows["mean"] = our_mean, their_mean, signed(fmean(gaps), 2)
            rows["mean abs. error"] = "", "", f"{fmean(map(abs, gaps)):.2f}"
        rows["data sets"] = "", "", str(len(shared))
        for base in (
            name for name, heading in self._learners.items() if heading == table.reference
        ):
            sets = [d for d in shared if (d, base) in means and d in theirs[base]]
            here = sum(means[d, learner] >= means[d, base] - _ROUNDING for d in sets)
            there = sum(shared[d][0] >= theirs[base][d][0] for d in sets)
            texts = f"{here} of {len(sets)}", f"{there} of {len(sets)}", signed(here - there, 0)
            rows["kept or improved"] = ("", "", "") if learner == base else texts
        return rows

    def tallies(self, table: PublishedTallies) -> Grid | None:
        scores, total = self._ours.on(table.metric), len(self._paper.datasets)
        names = {heading: learner for learner, heading in self._learners.items()}
        rows: list[Row] = []
        for row in self._paper.table(table.source):
            learner, against = row["learner"], row["against"]
            if learner in names and against in names:
                theirs = WinTieLoss(*(int(row[count]) for count in WinTieLoss._fields))
                ours = scores.tally(names[learner], names[against], self.datasets)
                gap = "/".join(signed(a - b, 0) for a, b in zip(ours, theirs, strict=True))
                both = tally_entry(ours, total), tally_entry(theirs, total)
                rows.append(
                    [learner, against, *both, gap if sum(ours) == total else absent("fewer sets")]
                )
        return grid(
            f"The paper's {table.title}: win/tie/loss on {scores.metric.title}",
            [LEARNER, Heading("against", "name"), *_BESIDE],
            rows,
            f"Counts of the paper's {total} data sets; ours use the {scores.test_title}.",
            _DIFFERENCE_NOTE,
        )


def _open_question(scores: Scores, question: OpenQuestion) -> Grid | None:
    if (learner := question.learner) not in scores.learners:
        return None
    metrics, label = list(map(scores.on, question.metrics)), scores.labels[learner]
    count = len(scores.datasets)
    return grid(
        f"The paper's open question: win/tie/loss of {question.subject}",
        [Heading(f"{label} against", "name"), *(each.metric.title for each in metrics)],
        [
            [scores.labels[rival], *(tally_entry(s.tally(learner, rival), count) for s in metrics)]
            for rival in scores.learners
            if rival != learner
        ],
        f"A win is a data set on which {label} is better ({scores.test_title}).",
    )
