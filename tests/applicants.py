"""Invented applicants, models of them, and a reader of bands' names."""

import re

import numpy as np
import pandas as pd

from tests.tables import read_rows
from weka_hnb import Model
from weka_hnb.io.read import read_table
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.file import write_model

SCORECARD = 'scorecard:cuts={"late":[0,2,3]}'


def applicants(rows, seed, classes=("no", "yes")):
    """A gap in the ratio is a bad sign, and age counts one way or the other by the job."""
    random = np.random.default_rng(seed)
    late, age = random.poisson(1.2, rows), random.integers(18, 70, rows)
    ratio = np.where(random.random(rows) < 0.15, np.nan, random.random(rows).round(3))
    job = (random.random(rows) ** 3 * 60).astype(int)
    risk = late + np.nan_to_num(ratio, nan=3) + (age - 44) / 6 * np.where(job == 0, 1, -0.3)
    y = pd.qcut(risk + random.logistic(0, 0.7, rows), len(classes), classes).astype(str)
    jobs = np.where(random.random(rows) < 0.05, None, np.char.add("=job", job.astype(str)))
    return pd.DataFrame({"late": late, "ratio": ratio, "age": age, "job": jobs, "y": y})


def trained(folder, learner, classes=("no", "yes")):
    table = read_table(applicants(2000, 0, classes), name="past")
    write_model(fit_model(table, parse_learner(learner)), folder / "m.hnb")
    return folder / "m.hnb"


def new_rows(folder):
    rows = applicants(80, 1).drop(columns="y").astype({"age": object})
    rows.loc[0, "job"], rows.loc[1, "age"] = "astronaut", None
    rows.to_csv(folder / "new.csv", index=False)
    return folder / "new.csv"


def explain(model, rows=None, **options):
    return str(Model.load(model).explain(rows, **options))


def rank(model, path, output, **options):
    Model.load(model).rank(path, output=output, **options)


def ranked(model, path, **options):
    rank(model, path, path.with_name("out.csv"), **{"positive": "yes", **options})
    rows = read_rows(path.with_name("out.csv"))
    return [{name: cell.removeprefix("'") for name, cell in row.items()} for row in rows]


def holds(band, cell):
    """Whether a band's name is true of a number."""
    value, numbers = float(cell), [float(x) for x in re.findall(r"-?\d[\d.]*", band)]
    match re.sub(r"-?\d[\d.]*", "N", band):
        case "up to N":
            return value <= numbers[0]
        case "above N":
            return value > numbers[0]
        case "N or more":
            return value >= numbers[0]
        case "above N, up to N":
            return numbers[0] < value <= numbers[1]
        case shape:
            return shape in ("N", "N to N") and numbers[0] <= value <= numbers[-1]
