"""Which tables a study's report has, and in what order."""

from collections.abc import Sequence

from weka_hnb.evaluation.significance import FEWEST_DATASETS
from weka_hnb.render.document import Document, Grid, Section
from weka_hnb.study.report import contrasts, tables
from weka_hnb.study.report.analysis import Analysis
from weka_hnb.study.report.phrases import counted, listed, own_filters
from weka_hnb.study.report.published import paper_section
from weka_hnb.study.report.summary import summary

SCORES = "Scores"
PAIRS = "Every pair"
VARIANTS = "Options and sizes"
SELECTION = "Attribute selection"
ERROR_PARTS = "Bias and variance"
OVERVIEW = "Metrics and time"

_UNSCALED_RANKERS = ("cs", "or")


def outline(analysis: Analysis, full: bool = True) -> Document:
    """The whole report or, for a terminal, only what answers the study's question."""
    result = analysis.result
    folds, filters = result.protocol.describe_folds(), _filters(analysis)
    facts = [("Folds", folds), ("Filters", filters)]
    protocol = f"Protocol: {folds}; filters: {filters}."
    if result.imported:
        facts, protocol = [("Results", f"made elsewhere, and read from {result.imported}")], ""
    main = tables.score_table(analysis, analysis.scores())
    if full:
        sections = _all_sections(analysis, main)
        if versions := ", ".join(f"{name} {number}" for name, number in result.versions.items()):
            facts.append(("Versions", versions))
    else:
        rest = [main, tables.curve_table(analysis), tables.incomplete_table(analysis)]
        sections = [paper_section(analysis, full=False), _section("", rest)]
        shortened = [name for name in analysis.learners if analysis.labels[name] != name]
        if key := "; ".join(f"{analysis.labels[name]} is {name}" for name in shortened):
            facts.append(("Names", key))
    learners = counted(len(analysis.learners), "learner")
    return Document(
        title=f"{learners} on {counted(len(analysis.datasets), 'data set')}",
        summary=summary(analysis),
        facts=facts,
        warnings=_warnings(analysis),
        sections=[section for section in sections if section],
        protocol=protocol,
    )


def _section(
    title: str, grids: Sequence[Grid | None], remarks: Sequence[str] = (), has_plots: bool = False
) -> Section | None:
    present = [grid for grid in grids if grid]
    return Section(title, present, remarks) if present or remarks or has_plots else None


def _all_sections(analysis: Analysis, main: Grid) -> list[Section | None]:
    is_swept = any(analysis.summaries[learner].sweep for learner in analysis.learners)
    variants = [tables.tuning_table(analysis), tables.curve_table(analysis)]
    described = [tables.learner_table, tables.dataset_table, tables.absent_classes_table]
    if analysis.result.imported:
        described.remove(tables.dataset_table)
    return [
        paper_section(analysis),
        Section(SCORES, [main]),
        _focus(analysis),
        _pairs(analysis),
        _section(VARIANTS, variants, has_plots=is_swept),
        _selection(analysis),
        _section(ERROR_PARTS, [tables.error_parts_table(analysis)]),
        _section(OVERVIEW, [tables.overview_table(analysis)]),
        _section("Learners and data", [table(analysis) for table in described]),
        _section("Failures", [tables.incomplete_table(analysis)]),
    ]


def _filters(analysis: Analysis) -> str:
    others: dict[str, list[str]] = {}
    for learner in analysis.learners:
        if own := analysis.summaries[learner].filters:
            others.setdefault(own_filters(own), []).append(analysis.labels[learner])
    exceptions = (f"for {listed(learners)}: {own}" for own, learners in others.items())
    steps = [analysis.result.protocol.describe_filters(), *exceptions]
    if any(dataset.removed for dataset in analysis.result.datasets):
        steps.append("before those, Weka's Remove for columns that are no predictors")
    return "; ".join(steps)


def _warnings(analysis: Analysis) -> list[str]:
    warnings = []
    if analysis.result.damaged:
        warnings.append(
            "The study's database is damaged, and only its sound folds are shown. "
            "The study's own command computes the others again."
        )
    if analysis.incomplete:
        failed = sum(cell in analysis.result.failures for cell in analysis.incomplete)
        warnings.append(
            f"This study is incomplete: of {counted(len(analysis.cells), 'cell')}, {failed} failed "
            f"and {len(analysis.incomplete) - failed} did not finish. The last table lists them."
        )
    if failed_folds := sum(map(len, analysis.failed_folds.values())):
        warnings.append(
            f"On {counted(failed_folds, 'fold')} a learner failed, and is scored as the class "
            "prior would be. The last table lists them."
        )
    if analysis.lacking:
        warnings.append(analysis.describe_lacking())
    if absent := tables.absent_classes_table(analysis):
        datasets, learners = (listed({row[at].text: 0 for row in absent.rows}) for at in (0, 1))
        warnings.append(
            f"On {datasets}, a class was absent from some training folds. That raises the log loss "
            f"of {learners}, which knew only the classes in those folds."
        )
    return warnings


def _focus(analysis: Analysis) -> Section | None:
    if (focus := analysis.focus) is None:
        return None
    grids = [contrasts.focus_table(analysis, focus), contrasts.differences_table(analysis, focus)]
    return _section("One against the rest", grids)


def _pairs(analysis: Analysis) -> Section | None:
    if len(analysis.learners) == 1:
        return None
    ranks = contrasts.rank_table(analysis)
    why_not = (
        "Friedman's and Wilcoxon's tests are left out: they need at least 2 learners with scores "
        f"on the same {FEWEST_DATASETS} or more data sets."
    )
    grids = [contrasts.win_tie_loss_table(analysis), ranks]
    return _section(PAIRS, grids, [] if ranks else [why_not])


def _selection(analysis: Analysis) -> Section | None:
    selecting = [s for name in analysis.learners if (s := analysis.summaries[name]).select]
    if not selecting:
        return None
    remarks = []
    if any(s.select in _UNSCALED_RANKERS and s.select_top is None for s in selecting):
        remarks.append(
            "Chi-squared (cs) and OneR (or) merits are not on a scale of 0 to 1, so a threshold "
            "such as 0.1 drops almost nothing, and can hardly hurt."
        )
    table = tables.attributes_kept_table(analysis, [learner.name for learner in selecting])
    return Section(SELECTION, [table], remarks)
