import shutil

import pytest

from tests.commands import refusal, run
from tests.report import experimenter
from weka_hnb import load_study


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The folder of a small real study, and what it printed."""
    folder = tmp_path_factory.mktemp("report") / "study"
    arguments = ["monks-1", "-l", "nb", "-l", "hnb", "--runs", 2, "--jobs", 1, "--no-report"]
    return folder, run(*arguments, "--out", folder, module="weka_hnb.experiment").stdout


@pytest.mark.slow
def test_report_draws_a_moved_study_again(finished, tmp_path):
    original, printed = finished
    folder = shutil.copytree(original, tmp_path / "moved")

    again = run("report", folder, "--metric", "log_loss", "--test", "plain", "--baseline", "hnb")

    ours = load_study(folder).using(metric="log_loss", test="plain").win_tie_loss["hnb"]["nb"]
    weka = experimenter.paired_stats(folder / "results.arff", "log_loss", "PairedTTester")
    # MONK's first problem hangs on a1 = a2, which naive Bayes cannot see.
    assert (ours, weka["monks-1", "hnb", "nb"].differencesSignificance) == ((1, 0, 0), -1)
    assert "AUC (%) by data set" in printed
    for text in (again.stdout, (folder / "report.html").read_text(encoding="utf-8")):
        assert "Log loss (lower is better) by data set" in text
        assert "against hnb (plain paired t-test" in " ".join(text.split())
    assert (folder / "results.csv").read_bytes() == (original / "results.csv").read_bytes()


@pytest.mark.slow
def test_an_unknown_baseline_is_refused_before_anything_is_written(finished):
    folder, _ = finished
    assert "unknown baseline 'tan'" in refusal("report", folder, "--baseline", "tan")
    assert not (folder / "report.html").exists()


def test_a_folder_without_a_study_is_refused(tmp_path):
    assert "holds no study" in refusal("report", tmp_path)
    assert not list(tmp_path.iterdir())
