import csv
import io
import math

import numpy as np
import pytest

from tests.report import experimenter
from tests.report.studies import (
    AWKWARD_NAMES,
    folds,
    opened,
    study,
    with_cells,
)

HEADER = (
    "dataset,learner,run,fold,n_train,n_test,accuracy,auc,auc_paper,log_loss,brier,"
    "rmse,kappa,mcc,f1,pr_auc,zero_one_loss,fit_seconds,predict_seconds"
)


pytestmark = pytest.mark.usefixtures("no_plots")


def saved_arff(result, folder):
    opened(result).save(folder)
    return folder / "results.arff"


def results_csv(result, folder):
    opened(result).save(folder, report=False)
    return (folder / "results.csv").read_text(encoding="utf-8")


def test_csv_has_a_row_for_each_fold_at_full_precision(tmp_path):
    result = study(["d"], ["a"])
    cell = folds(result.protocol, 1 / 3, auc=math.nan, brier=np.float64(0.1) + 0.2)
    lines = results_csv(with_cells(result, {("d", "a"): cell}), tmp_path).splitlines()

    third = "0.3333333333333333"
    assert lines[0] == HEADER
    assert len(lines) == 21
    released = f"d,a,2,2,95,10,{third},,{third},{third},0.30000000000000004"
    assert lines[12] == released + f",{third},,,,{third},{1 - 1 / 3},0.02,0.001"


def test_csv_keeps_names_as_text(tmp_path):
    names = [*AWKWARD_NAMES, 'x:a=1,b="2"']
    rows = list(csv.DictReader(io.StringIO(results_csv(study(names, names), tmp_path))))
    expected = {"'=1+1" if name == "=1+1" else name for name in names}
    assert {row["dataset"] for row in rows} == {row["learner"] for row in rows} == expected


def test_results_are_the_rows_of_the_csv(tmp_path):
    result = study()
    written = list(csv.DictReader(io.StringIO(results_csv(result, tmp_path))))
    rows = opened(result).results
    assert [{key: str(value) for key, value in row.items()} for row in rows] == written


@pytest.mark.parametrize(
    ("test", "tester"), [("corrected", "PairedCorrectedTTester"), ("plain", "PairedTTester")]
)
@pytest.mark.parametrize(
    ("metric", "column", "better"),
    [("auc", "auc", 1), ("accuracy", "Percent_correct", 1), ("log_loss", "log_loss", -1)],
)
def test_wekas_tester_finds_our_wins_and_losses(tmp_path, test, tester, metric, column, better):
    result = study([f"d{number}" for number in range(12)])
    gappy = np.r_[np.nan, np.linspace(0.5, 0.9, 19)]
    special = {
        ("d0", "a"): folds(result.protocol, 1.0),
        ("d0", "b"): folds(result.protocol, 1.0),
        ("d0", "c"): folds(result.protocol, 0.75),
    }
    if metric == "auc":
        special["d1", "a"] = folds(result.protocol, gappy)
    result = with_cells(result, special)
    ours = opened(result, metric=metric, test=test).win_tie_loss

    weka = experimenter.paired_stats(saved_arff(result, tmp_path), column, tester)

    assert all(ours["b"]["a"][:2])
    for name, tallies in ours.items():
        for against, tally in tallies.items():
            signs = [
                better * weka[each["name"], name, against].differencesSignificance
                for each in result.datasets
            ]
            assert tally == (signs.count(1), signs.count(0), signs.count(-1))


def test_weka_reads_awkward_names(tmp_path):
    names = [*AWKWARD_NAMES, "{a}", "?", "a,b", 'say "x"']
    results = experimenter.load(saved_arff(study(names, names[:2]), tmp_path))
    datasets = results.attribute("Key_Dataset")
    assert [str(datasets.value(at)).rstrip() for at in range(datasets.numValues())] == names
    assert list(results.attributeStats(datasets.index()).nominalCounts) == [40] * len(names)


def test_arff_leaves_out_incomplete_cells(tmp_path):
    result = study(["d"], ["a", "b"])
    result = with_cells(result, {("d", "b"): result.cells["d", "b"][:5]})
    results = experimenter.load(saved_arff(result, tmp_path))
    schemes = results.attributeStats(results.attribute("Key_Scheme").index())
    assert list(schemes.nominalCounts) == [20]
