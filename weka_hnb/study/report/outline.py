"""Which tables a study's report has, and in what order."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from weka_hnb.render.document import Document, Grid, Section
from weka_hnb.study.report import contrasts, grids, selected
from weka_hnb.study.report.published import paper_section
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.report.summary import summary
from weka_hnb.study.report.wording import counted, listed

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration


def outline(scores: Scores, full: bool) -> Document:
    """The whole report or, for a terminal, only what answers the study's question."""
    design = scores.design
    folds = design.protocol.describe_folds()
    filters = design.protocol.describe_filters()
    if own := [scores.labels[name] for name in scores.learners if scores.summaries[name].filters]:
        filters += f"; other filters for {listed(own)}"
    if any(dataset.removed for dataset in design.datasets):
        filters += "; before those, Weka's Remove for columns that are no predictors"
    regrouped = [each.name for each in design.datasets if each.folds_hash]
    if regrouped and design.protocol.split == "weka":
        folds += f"; in {listed(regrouped)}, our folds that keep copied rows together"
    facts = {"Folds": folds, "Filters": filters}
    if design.imported:
        facts = {"Results": f"made elsewhere, and read from {design.imported}"}
    if full:
        facts["Versions"] = ", ".join(map(" ".join, design.versions.items()))

    def plots() -> list["Illustration"]:
        from weka_hnb.study.report.plots import study_plots  # brings in matplotlib

        return study_plots(scores)

    sections = [paper_section(scores, full), *_sections(scores, full)]
    learners = counted(len(scores.learners), "learner")
    return Document(
        title=f"{learners} on {counted(len(scores.datasets), 'data set')}",
        summary=summary(scores),
        facts=[(name, fact) for name, fact in facts.items() if fact],
        warnings=list(warnings_of(scores)),
        sections=[each for each in sections if each.tables or each.remarks],
        protocol="" if design.imported else f"Protocol: {folds}; filters: {filters}.",
        illustrate=plots,
    )


def _section(title: str, *tables: Grid | None) -> Section:
    return Section(title, list(filter(None, tables)))


def _sections(scores: Scores, full: bool) -> Iterator[Section]:
    main = grids.score_table(scores)
    failures = grids.failure_table(scores)
    steps = [grids.step_table(scores, option) for option in scores.options]
    if not full:
        yield _section("", main, *steps, failures)
        return
    yield _section("Scores", main)
    if focus := scores.focus:
        both = contrasts.focus_table(scores, focus), contrasts.differences_table(scores, focus)
        yield _section("One against the rest", *both)
    if len(scores.learners) > 1:
        yield _section(
            "Every pair", contrasts.win_tie_loss_table(scores), contrasts.rank_table(scores)
        )
    yield _section("Options and sizes", grids.tuning_table(scores), *steps)
    yield _section(
        "Feature selection", selected.selector_table(scores), selected.kept_table(scores)
    )
    finished = scores.on("accuracy")  # which every fold defines
    yield _section("Bias and variance", grids.error_parts_table(finished))
    yield _section("Metrics and time", grids.overview_table(finished))
    yield _section("Learners and data", grids.learner_table(scores), grids.dataset_table(scores))
    yield _section("Failures", failures)


def warnings_of(scores: Scores) -> Iterator[str]:
    design = scores.design
    if design.damaged:
        yield (
            "The study's database is damaged, and only its sound folds are shown. "
            "The study's own command computes the others again."
        )
    if incomplete := grids.incomplete(scores):
        yield (
            f"This study is incomplete: {len(incomplete)} of its {len(design.keys)} scores are "
            "missing, and enter no mean and no test. The last table lists them."
        )
    if scores.lacking and not design.imported:
        yield (
            f"Folds stored by an earlier release or study lack {', '.join(scores.lacking)}. Run "
            "the study again with one of those as its --metric to have them computed."
        )
    if absent := grids.noted(scores, "absent_classes"):
        yield (
            f"On {listed(dict(absent.keys()))}, a class was absent from some training folds. That "
            f"raises the log loss of {listed({scores.labels[n]: None for _, n in absent})}, which "
            "knew only the classes in those folds."
        )
