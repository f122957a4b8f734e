"""Each awkward job in tests/inputs/twins has the outcome in its expected.json."""

import json
import logging
import re

import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from tests.tables import INPUTS, read_rows
from weka_hnb import HNB
from weka_hnb.cli import main

TWINS = json.loads((INPUTS / "twins/expected.json").read_text(encoding="utf-8"))


def twins(key):
    return [name for name, job in TWINS.items() if key in job and "through_pandas" not in job]


@pytest.fixture(autouse=True)
def _own_log(monkeypatch):
    """A command takes over the package's logger, which later tests listen to."""
    log = logging.getLogger("weka_hnb")
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)
    yield
    log.setLevel(logging.NOTSET)


def command(*args, status=0):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def job(name, folder, clean=False, learner=("-l", "hnb")):
    """The scores in the order of the rows, the printed AUC, and the warnings of ``rank``."""
    twin, files = TWINS[name], INPUTS / "twins" / name
    train, new = ("clean_train.csv", "clean_new.csv") if clean else (twin["train"], twin["new"])
    args = [] if clean else twin.get("args", [])
    model, out = folder / "model", folder / "out.csv"
    command("train", files / train, *learner, "-o", model, *args, *twin.get("both_args", []))
    ranked = command("rank", model, files / new, "-o", out, *args)
    rows = sorted(read_rows(out), key=lambda row: int(row["row"]))
    auc = float(re.search(r"AUC (\d\.\d+)", ranked.stdout)[1])
    return [float(row["score"]) for row in rows], auc, ranked.stderr


def test_every_twin_has_an_outcome():
    assert {path.name for path in (INPUTS / "twins").iterdir() if path.is_dir()} == set(TWINS)


@pytest.mark.parametrize("name", twins("same"))
def test_scores_as_its_clean_twin(name, tmp_path):
    (scores, auc, _), (expected, clean_auc, _) = job(name, tmp_path), job(name, tmp_path, True)
    assert_allclose(scores, expected, atol=1e-9)
    assert auc == clean_auc


@pytest.mark.parametrize("name", twins("warns"))
def test_is_scored_with_a_warning(name, tmp_path):
    scores, _, said = job(name, tmp_path)
    warnings = [line for line in said.splitlines() if line.startswith("warning")]
    assert len(scores) == 60
    assert all(any(word in line for line in warnings) for word in TWINS[name]["warns"])


@pytest.mark.parametrize("name", twins("refuse"))
def test_is_refused(name, tmp_path):
    path = INPUTS / "twins" / name / TWINS[name]["train"]
    said = command("train", path, "-o", tmp_path / "model", status=2).stderr
    assert all(word in said for word in TWINS[name]["refuse"])


@pytest.mark.parametrize("name", twins("auc_at_least"))
def test_the_default_learner_ranks_well(name, tmp_path):
    assert job(name, tmp_path, learner=())[1] >= TWINS[name]["auc_at_least"]


def test_numbers_that_pandas_left_as_text():
    def scores(prefix):
        folder = INPUTS / "twins/numbers_as_text_in_a_frame"
        train, new = (pd.read_csv(folder / f"{prefix}{each}.csv") for each in ("train", "new"))
        return HNB().fit(train.iloc[:, :-1], train.iloc[:, -1]).predict_proba(new)

    assert_allclose(scores(""), scores("clean_"))
