"""Five small studies give the figures and the tables that are frozen in golden/.

Release 1.2.0 made the figures. After a deliberate change to a report,
``RENEW_GOLDEN=1`` writes the tables again.
"""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.naive_bayes import CategoricalNB

from weka_hnb import compare, load_study
from weka_hnb.cli.report import command as report

GOLDEN = Path(__file__).with_name("golden")
MONKS = ["monks-1", "monks-2", "monks-3"]


class Fragile(CategoricalNB):
    def fit(self, X, y):
        if len(X) % 2:
            raise RuntimeError("an odd number of rows")
        return super().fit(X, y)


def visits():
    random = np.random.default_rng(5)
    dose, age = random.normal(size=(2, 120)).round(1)
    return pd.DataFrame(
        {
            "clinic": [f"c{row % 6}" for row in range(120)],
            "dose": dose,
            "age": age,
            "ward": random.choice(["east", "west"], 120),
            "reaction": np.where(dose + age / 2 + random.normal(size=120) > 0, "some", "none"),
        }
    )


def study(out, data, learners, **options):
    options = {"runs": 1, "folds": 3, "filters": "equal-width", "jobs": 1, **options}
    return compare(data, learners, out=out, report=False, **options)


def sweep(out):
    return study(out, MONKS, ["nb", "kdb:k=0..2"], runs=2)


def tuning(out):
    learners = ["kdb:k=0|1,as=tuned", "nb"]
    return study(out, MONKS[:2], learners, metric="log_loss", train_sizes=[0.5, 1], focus="nb")


def groups(out):
    return study(out, {"visits": visits()}, ["nb", "hnb", "weka-nb"], group="clinic", bins=3)


def failure(out):
    return study(out, "monks-3", {"nb": "nb", "fragile": Fragile()}, folds=5, on_failure="prior")


def merge(out):
    study(out.with_name("a"), MONKS, ["nb", "hnb"])
    study(out.with_name("b"), MONKS[:2], ["nb", "tan"])
    folders = [str(out.with_name(name)) for name in "ab"]
    CliRunner().invoke(report, [*folders, "--out", str(out)], catch_exceptions=False)
    return load_study(out)


STUDIES = [sweep, tuning, groups, failure, merge]


def outputs(make, folder):
    """The figures and the tables, less all that depends on the machine."""
    tables = make(folder / "study").to_markdown()
    tables = re.sub(r".*Versions.*\n", "", tables)
    tables = re.sub(r"class: [^|]*", "class ", tables)
    tables = re.sub(r"(\| +\d+\.\d{3} ){2}\|$", "| times |", tables, flags=re.MULTILINE)
    tables = re.sub(r"--+", "--", re.sub(r"  +", " ", tables))
    results = pd.read_csv(folder / "study" / "results.csv")
    return results.drop(columns=["fit_seconds", "predict_seconds"]), tables


@pytest.mark.parametrize("make", STUDIES)
def test_a_study_gives_its_frozen_figures_and_tables(make, tmp_path):
    results, tables = outputs(make, tmp_path)
    frozen = pd.read_csv(GOLDEN / f"{make.__name__}.csv")
    pd.testing.assert_frame_equal(results[frozen.columns], frozen, rtol=1e-9)
    if os.environ.get("RENEW_GOLDEN"):
        (GOLDEN / f"{make.__name__}.md").write_text(tables, encoding="utf-8", newline="")
    assert tables == (GOLDEN / f"{make.__name__}.md").read_text(encoding="utf-8")
