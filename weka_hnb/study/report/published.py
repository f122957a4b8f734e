"""Our figures beside a paper's. All that is particular to a paper comes from its ``Paper``."""

from collections.abc import Callable, Iterable, Mapping
from statistics import fmean

from weka_hnb.evaluation.significance import WinTieLoss
from weka_hnb.papers.presets import PAPERS, Paper, PublishedScores, PublishedTallies
from weka_hnb.render.document import Entry, Grid, GridRow, Heading, Section
from weka_hnb.study.report.analysis import Analysis
from weka_hnb.study.report.phrases import DATASET, LEARNER, absent, score_entry, signed, tally_entry
from weka_hnb.study.report.tables import score_table
from weka_hnb.study.result import DatasetSummary

_DIFFERENCE_NOTE = "Each difference is ours minus the paper's."
_BESIDE = ("ours", "paper", "diff")
_ROUNDING = 1e-9
# The columns that a paper's Table 1 may have: a title, our value and its decimals.
_FACTS: dict[str, tuple[str, Callable[[DatasetSummary], float | str], int]] = {
    "rows": ("rows", lambda d: d.rows, 0),
    "attributes": ("attributes", lambda d: d.attributes, 0),
    "attributes_with_class": ("attributes with class", lambda d: d.attributes + 1, 0),
    "classes": ("classes", lambda d: len(d.class_labels), 0),
    "missing": ("missing values", lambda d: "Y" if d.missing_share else "N", 0),
    "percent_missing": ("missing (%)", lambda d: 100 * d.missing_share, 1),
    "majority_accuracy": ("majority (%)", lambda d: 100 * d.majority_share, 1),
}


def paper_section(analysis: Analysis, full: bool = True) -> Section | None:
    """The paper's tables and, if ``full``, those that go beyond it."""
    if analysis.result.paper is None:
        return None
    paper = PAPERS[analysis.result.paper]
    both = _SideBySide(analysis, paper)
    grids: list[Grid | None] = []
    if both.datasets:
        grids += [both.description(), *map(both.scores, paper.scores)]
        grids += map(both.tallies, paper.tallies)
    if full:
        others = (true for true in paper.own_metrics.values() if true != analysis.metric)
        grids += [score_table(analysis, analysis.scores(metric)) for metric in others]
        grids.append(both.open_question())
    return Section(f"Against the {paper.name} paper", list(filter(None, grids)), both.remarks())


class _SideBySide:
    def __init__(self, analysis: Analysis, paper: Paper) -> None:
        self._analysis, self._paper = analysis, paper
        known = set(paper.datasets)
        # The study's data sets and learners that the paper has, each with its name there.
        self.datasets = {
            dataset: dataset.catalogue_name
            for dataset in analysis.result.datasets
            if dataset.catalogue_name in known
        }
        self._learners = {
            ours: heading
            for name, heading in paper.learners.items()
            if (ours := name if name in analysis.learners else paper.stand_ins.get(name, name))
            in analysis.learners
        }

    def remarks(self) -> list[str]:
        """The source, and each way in which the study departs from it."""
        analysis, paper = self._analysis, self._paper
        remarks = [f"Published figures are from {paper.citation}."]
        ours, theirs = (
            f"{protocol.describe_folds()}; filters: {protocol.describe_filters()}"
            for protocol in (analysis.result.protocol, paper.protocol)
        )
        if ours != theirs:
            remarks.append(
                "This study's protocol differs from the paper's, so the figures are not like for "
                f"like. The paper's is {theirs}."
            )
        stand_ins = paper.stand_ins.items()
        if used := [f"{ours} for {name}" for name, ours in stand_ins if ours in self._learners]:
            remarks.append(f"Our native equals stand in for Weka's learners: {', '.join(used)}.")
        if len(self.datasets) < len(paper.datasets):
            has, of = len(self.datasets), len(paper.datasets)
            remarks.append(f"The study has {has} of the paper's {of} data sets.")
        others = [d.name for d in analysis.result.datasets if d not in self.datasets]
        others += [analysis.labels[n] for n in analysis.learners if n not in self._learners]
        if others:
            remarks.append(f"No published figures apply to {', '.join(others)}.")
        return remarks

    def description(self) -> Grid:
        published = {row.pop("dataset"): row for row in self._paper.table(1)}
        facts = list(next(iter(published.values())))

        def entries(dataset: DatasetSummary, fact: str, theirs: str) -> Iterable[str]:
            _, value, decimals = _FACTS[fact]
            if isinstance(ours := value(dataset), str):
                return ours, theirs, "same" if ours == theirs else "differs"
            gap = signed(round(ours, decimals) - float(theirs), decimals)
            return f"{ours:.{decimals}f}", f"{float(theirs):.{decimals}f}", gap

        return Grid(
            title="The paper's Table 1: data sets",
            columns=[DATASET, *_beside(_FACTS[fact][0] for fact in facts)],
            rows=[
                [
                    Entry(dataset.name),
                    *(Entry(e) for f in facts for e in entries(dataset, f, published[name][f])),
                ]
                for dataset, name in self.datasets.items()
            ],
            notes=[_DIFFERENCE_NOTE],
        )

    def scores(self, table: PublishedScores) -> Grid | None:
        scores, printed = self._analysis.scores(self._paper.metric), self._paper.figures(table)
        headings = {
            learner: heading
            for learner, usual in self._learners.items()
            if (heading := table.renamed.get(usual, usual)) in {column for _, column in printed}
        }
        if not headings:
            return None
        theirs = {
            (dataset.name, learner): printed[name, heading]
            for dataset, name in self.datasets.items()
            for learner, heading in headings.items()
            if (name, heading) in printed
        }
        gaps = {c: 100 * scores.mean(*c) - theirs[c][0] for c in theirs if scores.has(*c)}
        has_spread = any(deviation is not None for _, deviation in printed.values())

        def entries(dataset: str, learner: str) -> GridRow:
            ours, cell = score_entry(scores, dataset, learner, has_spread), (dataset, learner)
            if cell not in theirs:
                return [ours, absent("none"), Entry()]
            value, spread = (None if x is None else f"{x:.{table.decimals}f}" for x in theirs[cell])
            gap = signed(gaps[cell], 2) if cell in gaps else ""
            return [ours, Entry(value or "", spread), Entry(gap)]

        footer: dict[str, list[Entry]] = {}
        for learner in headings:
            shared = {
                d: figure for (d, n), figure in theirs.items() if n == learner and (d, n) in gaps
            }
            for title, row in self._totals(table, learner, shared, theirs).items():
                footer.setdefault(title, [Entry(title)]).extend(row)
        notes = [_DIFFERENCE_NOTE, "The last rows cover the data sets that have both figures."]
        notes += table.notes
        if table.close is not None:
            close = sum(abs(gap) <= table.close for gap in gaps.values())
            notes.append(f"Within {table.close} of the paper: {close} of {len(gaps)}.")
        if filled := [
            f"{self._paper.spelt_out.get(heading, heading)} on {name}"
            for dataset, name in self.datasets.items()
            for learner, heading in headings.items()
            if (name, heading) not in printed and scores.has(dataset.name, learner)
        ]:
            notes.append(f"Ours fill in what the paper left out: {', '.join(filled)}.")
        labels = self._analysis.labels
        return Grid(
            f"The paper's Table {table.number}: {table.title}",
            [DATASET, *_beside(f"{heading} ({labels[n]})" for n, heading in headings.items())],
            [
                [Entry(d.name), *(entry for name in headings for entry in entries(d.name, name))]
                for d in self.datasets
            ],
            list(footer.values()),
            notes,
        )

    def _totals(
        self,
        table: PublishedScores,
        learner: str,
        shared: Mapping[str, tuple[float, float | None]],
        theirs: Mapping[tuple[str, str], tuple[float, float | None]],
    ) -> dict[str, GridRow]:
        """A learner's part of the last rows, over the data sets that have both figures."""
        scores, blank = self._analysis.scores(self._paper.metric), Entry()
        rows: dict[str, GridRow] = dict.fromkeys(["mean", "mean abs. error"], (blank,) * 3)
        if shared:
            gaps = [100 * scores.mean(d, learner) - value for d, (value, _) in shared.items()]
            spreads: list[str | None] = [None, None]
            if printed := [spread for _, spread in shared.values() if spread is not None]:
                ours = [x for d in shared if (x := scores.deviation(d, learner)) is not None]
                spreads = [scores.format(fmean(ours)) if ours else "", f"{fmean(printed):.2f}"]
            rows["mean"] = [
                Entry(scores.format(scores.mean_over(shared, learner)), spreads[0]),
                Entry(f"{fmean(value for value, _ in shared.values()):.2f}", spreads[1]),
                Entry(signed(fmean(gaps), 2)),
            ]
            rows["mean abs. error"] = [blank, blank, Entry(f"{fmean(map(abs, gaps)):.2f}")]
        rows["data sets"] = [blank, blank, Entry(str(len(shared)))]
        for base in (n for n, heading in self._learners.items() if heading == table.reference):
            sets = [d for d in shared if scores.has(d, base) and (d, base) in theirs]
            kept = [
                sum(scores.mean(d, learner) >= scores.mean(d, base) - _ROUNDING for d in sets),
                sum(theirs[d, learner][0] >= theirs[d, base][0] for d in sets),
            ]
            texts = [*(f"{count} of {len(sets)}" for count in kept), signed(kept[0] - kept[1], 0)]
            rows["kept or improved"] = [Entry(text * (learner != base)) for text in texts]
        return rows

    def tallies(self, table: PublishedTallies) -> Grid | None:
        scores, total = self._analysis.scores(table.metric), len(self._paper.datasets)
        names = {heading: learner for learner, heading in self._learners.items()}
        rows = []
        for row in self._paper.table(table.source):
            if not {row["learner"], row["against"]} <= set(names):
                continue
            theirs = WinTieLoss(*(int(row[count]) for count in WinTieLoss._fields))
            datasets = [dataset.name for dataset in self.datasets]
            ours = scores.tally(names[row["learner"]], names[row["against"]], datasets)
            gap = Entry("/".join(signed(a - b, 0) for a, b in zip(ours, theirs, strict=True)))
            rows.append(
                [
                    *(Entry(row[side]) for side in ("learner", "against")),
                    *(tally_entry(tally, total) for tally in (ours, theirs)),
                    gap if sum(ours) == total else absent("fewer sets"),
                ]
            )
        note = f"Counts of the paper's {total} data sets; ours use the {self._analysis.test_title}."
        columns = [LEARNER, Heading("against", "name"), *map(Heading, _BESIDE)]
        title = f"The paper's {table.title}: win/tie/loss on {scores.title}"
        return Grid(title, columns, rows, notes=[note, _DIFFERENCE_NOTE]) if rows else None

    def open_question(self) -> Grid | None:
        analysis, question = self._analysis, self._paper.open_question
        if (
            question is None
            or question.learner not in analysis.learners
            or not analysis.learners[1:]
        ):
            return None
        learner, metrics = question.learner, [analysis.scores(name) for name in question.metrics]
        label, datasets = analysis.labels[learner], len(analysis.datasets)
        return Grid(
            title=f"The paper's open question: win/tie/loss of {question.subject}",
            columns=[Heading(f"{label} against", "name"), *(Heading(s.title) for s in metrics)],
            rows=[
                [
                    Entry(analysis.labels[rival]),
                    *(tally_entry(scores.tally(learner, rival), datasets) for scores in metrics),
                ]
                for rival in analysis.learners
                if rival != learner
            ],
            notes=[f"A win is a data set on which {label} is better ({analysis.test_title})."],
        )


def _beside(groups: Iterable[str]) -> list[Heading]:
    return [Heading(title, group=group) for group in groups for title in _BESIDE]
