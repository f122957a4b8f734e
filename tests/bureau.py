"""Invented credit files, with special codes, a marker, gaps, many labels and an interaction."""

import numpy as np
import pandas as pd

OPTIONS = {"special": {"bureau": [9998, 9999]}, "missing": "-1", "use_dates": True}
JOB = 'job\'s "<title>"'


def credit_files(rows, seed, classes=("good", "bad")):
    random = np.random.default_rng(seed)
    bureau, age = random.integers(300, 851, rows), random.integers(18, 80, rows)
    debt, job = random.random(rows).round(2), (random.random(rows) ** 3 * 40).astype(int)
    code, home = random.random(rows), random.choice(["own", "rent", "part-share"], rows)
    day = random.integers(0, 700, rows)
    risk = np.select([code < 0.1, code < 0.2], [2.5, -2], (575 - bureau) / 150)
    risk += 2 * debt + 1.2 * (job % 3 == 0) + 3 * (age < 35) * (home == "rent") + day / 500
    risk += random.logistic(size=rows)
    shares = np.linspace(0.5, 1, len(classes) + 1)[1:-1]
    return pd.DataFrame(
        {
            "bureau": np.select([code < 0.1, code < 0.2], [9999, 9998], bureau),
            "age": np.where(random.random(rows) < 0.05, -1, age),
            "debt": debt,
            JOB: np.char.add("trade ", job.astype(str)),
            "home": np.where(random.random(rows) < 0.1, None, home),
            "opened": pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D"),
            "noise": random.normal(size=rows).round(2),
            "outcome": np.array(classes)[np.searchsorted(np.quantile(risk, shares), risk)],
        }
    )


def awkward_files(model, rows=150):
    """With gaps and labels that training never saw, and numbers on the model's cuts."""
    new = credit_files(rows, 99).drop(columns="outcome").astype({"age": float, "bureau": float})
    new.loc[:9, "debt"], new.loc[5:14, JOB], new.loc[12:19, "home"] = np.nan, "astronaut", "boat"
    new.loc[18:24, "bureau"], new.loc[23:26, JOB], new.loc[27, "age"] = np.nan, None, 34.5
    for attribute in model._trained.schema.attributes:
        if attribute.kind == "numeric" and attribute.cuts:
            new.loc[30:69, attribute.name] = np.resize(attribute.cuts, 40)
    return new
