"""Every fold's scores as files: CSV for anything, and ARFF for Weka's Experimenter."""

import polars as pl

from weka_hnb._version import __version__
from weka_hnb.core.files import spreadsheet_text
from weka_hnb.study.frame import COUNTS, PAIRING, TIMES
from weka_hnb.study.report.scores import Scores
from weka_hnb.study.result import TRAIN_SIZE

# What the Experimenter calls our columns.
_KEYS = {"dataset": "Key_Dataset", "run": "Key_Run", "fold": "Key_Fold", "learner": "Key_Scheme"}
_MEASURES = {
    "n_train": "Number_of_training_instances",
    "n_test": "Number_of_testing_instances",
    "fit_seconds": "Elapsed_Time_training",
    "predict_seconds": "Elapsed_Time_testing",
}


def results_table(scores: Scores) -> pl.DataFrame:
    columns = [pl.col(*PAIRING, *COUNTS, *scores.metrics, *TIMES)]
    steps = {learner.name: learner.step for learner in scores.design.learners if learner.step}
    if sizes := {name: step.value for name, step in steps.items() if step.option == TRAIN_SIZE}:
        columns.append(pl.col("learner").replace_strict(sizes, default=1.0).alias(TRAIN_SIZE))
    if scores.folds["chosen"].count():
        columns.append(pl.col("chosen"))
    if scores.design.on_failure:
        columns.append(pl.col("failed"))
    return scores.folds.select(columns)


def csv_text(table: pl.DataFrame, with_header: bool = True) -> str:
    """No spreadsheet runs any of its text as a formula."""
    safe = [
        column.replace({text: spreadsheet_text(text) for text in column.drop_nulls().unique()})
        for column in table.select(pl.col(pl.String))
    ]
    table = table.with_columns(safe).fill_nan(None).rename(spreadsheet_text)
    return table.write_csv(include_header=with_header)


def _arff_label(name: str) -> str:
    # liac-arff leaves braces and a lone "?" bare, which Weka misreads. A space has them quoted.
    misread = name == "?" or (("{" in name or "}" in name) and " " not in name)
    return f"{name} " if misread else name


def results_arff(scores: Scores) -> str:
    """Without unfinished scores, which the Experimenter would average as if they were whole."""
    import arff

    complete = scores.folds.filter([at in scores.complete for at in scores.folds[PAIRING].rows()])
    figures = pl.col(*scores.metrics)
    table = complete.select(
        pl.col(*_KEYS).cast(pl.String).map_elements(_arff_label, pl.String),
        # The Experimenter needs a value in every key, and liac-arff writes "" as missing.
        pl.lit(" ").alias("Key_Scheme_options"),
        pl.lit(__version__).alias("Key_Scheme_version_ID"),
        *_MEASURES,
        pl.when(figures.is_finite()).then(figures),
        Percent_correct=100 * pl.col("accuracy"),
    ).rename(_KEYS | _MEASURES)
    attributes = [
        (each.name, list(dict.fromkeys(each)) if each.dtype == pl.String else "NUMERIC")
        for each in table
    ]
    return arff.dumps(
        {"relation": "weka_hnb_results", "attributes": attributes, "data": table.rows()}
    )
