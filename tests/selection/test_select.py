import logging
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, entropy
from sklearn.metrics import mutual_info_score

from tests.commands import run
from tests.estimators.cases import cases
from weka_hnb import InputError
from weka_hnb.io.formats import ReadOptions
from weka_hnb.selection import select as workflow
from weka_hnb.selection.select import select
from weka_hnb.weka.jars import CLASSIC

needs_classic_jar = pytest.mark.skipif(
    CLASSIC.local() is None, reason="needs the jar of Weka 3.6.14"
)


@pytest.fixture
def frame():
    X, y = cases(0)
    return X[["region", "plan"]].assign(twin=X.plan, id=[f"c{row}" for row in X.index], outcome=y)


@pytest.fixture
def path(frame, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def figures(text):
    """For each column, in the order shown: its mean rank, then each rank and merit."""
    lines = re.findall(r"^(\w+)((?: +-?[\d.]+)+)$", text, re.MULTILINE)
    return {name: [float(figure) for figure in rest.split()] for name, rest in lines}


@needs_classic_jar
def test_merits_are_those_of_the_textbook(frame, path):
    text = select(path, ReadOptions())
    shown = figures(text)
    assert list(shown) == ["plan", "twin", "region"]
    assert "id (free text or an identifier)" in text
    assert shown["plan"][1:9:2] == shown["twin"][1:9:2] == [1] * 4
    assert shown["region"][1:11:2] == [3] * 5
    gain = mutual_info_score(frame.plan, frame.outcome) / np.log(2)
    own, classes = (entropy(frame[name].value_counts(), base=2) for name in ("plan", "outcome"))
    expected = [gain, gain / own, 2 * gain / (own + classes)]
    assert shown["plan"][2:8:2] == pytest.approx(expected, abs=1e-4)
    chi_squared = chi2_contingency(pd.crosstab(frame.plan, frame.outcome)).statistic
    assert shown["plan"][8] == pytest.approx(chi_squared, abs=0.01)


def test_without_the_classic_jar_the_other_five_are_shown(path):
    done = run("select", path, "--class", "twin", env={"WEKA_HNB_CLASSIC_JAR": path})
    assert "warning: ChiSquared is left out" in done.stderr
    name, first = next(iter(figures(done.stdout).items()))
    assert (name, first[1::2]) == ("plan", [1] * 5)


@needs_classic_jar
def test_an_evaluator_that_lacks_rows_is_left_out(frame, path, caplog):
    caplog.set_level(logging.WARNING, "weka_hnb")
    frame[:8].to_csv(path, index=False)
    assert len(figures(select(path, ReadOptions()))["plan"]) == 11
    assert "OneR is left out" in caplog.text


@needs_classic_jar
def test_samples_are_stated(path, monkeypatch):
    monkeypatch.setattr(workflow, "_MOST_ROWS", 150)
    monkeypatch.setattr(workflow, "_MOST_RELIEF_COMPARISONS", 3 * 50**2)
    text = select(path, ReadOptions())
    assert re.search(r"sample of 15\d of 200; for ReliefF, a random sample of 50", text)


def test_a_table_with_nothing_to_rank_is_refused(frame, path):
    frame[["id", "outcome"]].to_csv(path, index=False)
    with pytest.raises(InputError, match="no column is left to rank: id"):
        select(path, ReadOptions())
