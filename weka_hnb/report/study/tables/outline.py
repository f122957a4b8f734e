"""Which tables a study's report has, and in what order."""

from weka_hnb.evaluation.significance import FEWEST_DATASETS
from weka_hnb.report.document import Document, Section
from weka_hnb.report.study.analysis import Analysis
from weka_hnb.report.study.tables import across, ranking_paper, selection_paper, study
from weka_hnb.report.study.tables.cells import counted
from weka_hnb.report.study.tables.published import paper_datasets, paper_remarks
from weka_hnb.study.papers import FEATURE_SELECTION, PAPERS, RANKING

SCORES = "Scores"
ACROSS = "Across data sets"
SELECTION = "Attribute selection"
PROBABILITIES = "Probabilities and time"

_PAPER_MODULES = {RANKING.name: ranking_paper, FEATURE_SELECTION.name: selection_paper}
_UNSCALED_RANKERS = ("cs", "or")


def outline(analysis: Analysis) -> Document:
    result = analysis.result
    sections = [
        _scores(analysis),
        _across_datasets(analysis),
        _paper(analysis),
        _selection(analysis),
        _probabilities(analysis),
        Section("Data", [study.dataset_table(analysis)]),
        Section("Failures", [study.incomplete_table(analysis)]) if analysis.incomplete else None,
    ]
    folds, filters = result.protocol.describe_folds(), result.protocol.describe_filters()
    versions = ", ".join(f"{name} {version}" for name, version in result.versions.items())
    facts = [("Folds", folds), ("Filters", filters), ("Metric", analysis.metric)]
    if len(analysis.learners) > 1:
        facts += [("Test", analysis.test_title), ("Baseline", analysis.baseline)]
    if versions:
        facts.append(("Versions", versions))
    learners = counted(len(analysis.learners), "learner")
    return Document(
        title=f"{learners} on {counted(len(analysis.datasets), 'data set')}",
        facts=facts,
        warnings=_warnings(analysis),
        sections=[section for section in sections if section],
        protocol=f"Protocol: {folds}; filters: {filters}.",
        versions=f"Versions: {versions}." if versions else "",
    )


def _warnings(analysis: Analysis) -> list[str]:
    if not analysis.incomplete:
        return []
    failed = sum(cell in analysis.result.failures for cell in analysis.incomplete)
    cells = counted(len(analysis.datasets) * len(analysis.learners), "cell")
    return [
        f"This study is incomplete: of {cells}, {failed} failed and "
        f"{len(analysis.incomplete) - failed} did not finish. The last table lists them."
    ]


def _scores(analysis: Analysis) -> Section:
    tables = [study.score_table(analysis, analysis.scores())]
    if len(analysis.learners) > 1:
        tables.append(study.win_tie_loss_table(analysis))
    if analysis.result.paper == RANKING.name and analysis.metric != "auc":
        tables.append(study.score_table(analysis, analysis.scores("auc")))
    return Section(SCORES, tables)


def _across_datasets(analysis: Analysis) -> Section | None:
    if len(analysis.learners) == 1:
        return None
    if tests := analysis.scores().across_datasets:
        return Section(ACROSS, [across.rank_table(analysis, tests)])
    why_not = (
        "Friedman's and Wilcoxon's tests are left out: they need at least 2 learners with scores "
        f"on the same {FEWEST_DATASETS} or more data sets."
    )
    return Section(ACROSS, [], [why_not])


def _paper(analysis: Analysis) -> Section | None:
    if analysis.result.paper is None:
        return None
    paper = PAPERS[analysis.result.paper]
    module = _PAPER_MODULES[paper.name]
    return Section(
        f"Against the {paper.name} paper",
        module.paper_tables(analysis) if paper_datasets(analysis, paper) else [],
        paper_remarks(analysis, paper, list(module.matched_learners(analysis))),
    )


def _selection(analysis: Analysis) -> Section | None:
    selecting = [learner for learner in analysis.result.learners if learner.select]
    if not selecting:
        return None
    remarks = []
    if any(s.select in _UNSCALED_RANKERS and s.select_top is None for s in selecting):
        remarks.append(
            "Chi-squared (cs) and OneR (or) merits are not on a scale of 0 to 1, so a threshold "
            "such as 0.1 drops almost nothing. That is why, in the feature-selection paper, OneR "
            "never hurts accuracy and chi-squared does so only once."
        )
    table = study.attributes_kept_table(analysis, [learner.name for learner in selecting])
    return Section(SELECTION, [table], remarks)


def _probabilities(analysis: Analysis) -> Section | None:
    _, datasets = analysis.finished
    tables = [study.overview_table(analysis)] if datasets else []
    if analysis.result.paper == RANKING.name:
        tables += ranking_paper.probability_tables(analysis)
    return Section(PROBABILITIES, tables) if tables else None
