"""One awkward table means the same to train, a study, select, an estimator and Weka.

Equal probabilities on every row take equal types, labels and bins.
"""

import arff
import numpy as np
import pandas as pd
import pytest

import weka_hnb
from tests.plugin.wekas import probabilities
from weka_hnb.learners.hnb import HNBLearner
from weka_hnb.scoring.file import read_model

ROWS = 240
KINDS = {
    "income": "numeric",  # skewed, typed as $12,300, with gaps
    "share": "numeric",  # typed as 12%
    "visits": "numeric",  # three values, so no more bins
    "zip": "nominal",  # digits with leading zeros
    "zone": "nominal",  # NA beside EU is a place
    "smoker": "nominal",  # ticked or blank
    "bonus": "numeric",  # 1 or blank
}


@pytest.fixture(scope="module")
def clean():
    rng = np.random.default_rng(5)
    is_late = rng.random(ROWS) < 0.4

    def leaning(*values):
        places = rng.integers(len(values), size=ROWS) + (is_late & (rng.random(ROWS) < 0.6))
        return np.array(values)[np.minimum(places, len(values) - 1)]

    income = np.exp(rng.normal(9 + is_late, 1.2)) // 100 * 100
    return pd.DataFrame(
        {
            "income": np.where(rng.random(ROWS) < 0.1, np.nan, income),
            "share": rng.integers(10 * is_late, 90) / 100,
            "visits": leaning(0.0, 1.0, 7.0),
            "zip": leaning("00501", "02139", "10001"),
            "zone": leaning("APAC", "EU", "NA"),
            "smoker": leaning(None, None, "x"),
            "bonus": leaning(np.nan, 1.0),
            "late": np.where(is_late, "yes", "no"),
        }
    )


def as_typed(rows):
    income = rows.income.map("${:,.0f}".format, na_action="ignore")
    return rows.assign(income=income, share=rows.share.map("{:.0%}".format))


def with_traps(rows):
    """What the screen must take out again."""
    traps = pd.DataFrame({"n": np.arange(ROWS), "chased": (rows.late == "yes").astype(int)})
    return pd.concat([traps, rows], axis=1)


def write_arff(rows, path):
    attributes = [
        (name, "NUMERIC" if column.dtype.kind in "if" else sorted(set(column.dropna())))
        for name, column in rows.items()
    ]
    cells = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
    path.write_text(arff.dumps({"relation": "rows", "attributes": attributes, "data": cells}))
    return path


@pytest.fixture(scope="module")
def in_weka(clean, home, tmp_path_factory):
    path = write_arff(clean, tmp_path_factory.mktemp("doors") / "clean.arff")
    return probabilities(
        home, "weka.Run", "-no-scan", "weka.classifiers.bayes.PyHNB", "-t", path, "-T", path
    )[:, 1]


def rows_of(frame):
    cells = frame[[*KINDS]].astype(object).fillna("(blank)").astype(str)
    return set(cells.assign(bonus=cells.bonus == "(blank)").itertuples(index=False, name=None))


def handed_to_the_learner(source):
    """The rows of a fold of ``select``, which fits no model of the whole table."""
    tables = []

    class Watched(HNBLearner):
        def schema(self, table, *rest):
            tables.append(table)
            return super().schema(table, *rest)

    weka_hnb.select(source, top=len(KINDS), learner=Watched())
    columns = max(tables, key=lambda table: len(table.columns)).attributes
    cells = {c.name: np.take(c.labels, c.values) if c.has_labels else c.values for c in columns}
    return pd.DataFrame(cells)


@pytest.mark.parametrize("kind", ["csv", "arff", "frame"])
def test_every_door_gives_the_same_model(kind, clean, in_weka, tmp_path):
    source, frame = tmp_path / f"rows.{kind}", as_typed(clean) if kind == "csv" else clean
    if kind == "csv":
        with_traps(frame).to_csv(source, index=False)
    else:
        source = write_arff(with_traps(frame), source) if kind == "arff" else with_traps(frame)

    model = weka_hnb.train(source, learner="hnb", output=tmp_path / "model")
    attributes = {each.name: each for each in read_model(tmp_path / "model").schema.attributes}
    assert {name: each.kind for name, each in attributes.items()} == KINDS
    assert attributes["zip"].labels == ("00501", "02139", "10001")
    assert attributes["zone"].labels == ("APAC", "EU", "NA")
    assert attributes["smoker"].size == attributes["bonus"].size == 2
    assert attributes["visits"].size <= 3
    assert attributes["income"].cuts[0] < clean.income.median()

    out = tmp_path / "study"
    weka_hnb.compare(
        source,
        ["hnb"],
        filters="none",
        test_data=source,
        out=out,
        save_predictions=True,
        report=False,
    )
    X = frame.drop(columns="late")
    found = {
        "train": model.rank(source).to_frame().sort_values("row").p_yes,
        "study": pd.read_csv(next(out.glob("predictions/*.csv"))).p_yes,
        "estimator": weka_hnb.HNB().fit(X, frame.late).predict_proba(X)[:, 1],
    }
    for door, chances in found.items():
        assert np.asarray(chances) == pytest.approx(in_weka, abs=1e-6), door
    fold = handed_to_the_learner(source)
    assert set(fold) == set(KINDS)
    assert rows_of(fold) <= rows_of(clean)
