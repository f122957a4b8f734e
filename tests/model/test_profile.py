from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.estimators.cases import cases
from weka_hnb.learners.registry import parse_learner
from weka_hnb.model.effects import profiles, value_names
from weka_hnb.model.model import fit_model
from weka_hnb.table.frames import table_of_frame
from weka_hnb.table.schema import Attribute

HOUR = 3_600_000.0


@pytest.mark.parametrize("learner", ["nb", "hnb", "tan", "kdb", "aode", "boosted-nb"])
def test_a_value_alone_gives_its_likelihood_ratio(learner):
    X, y = cases(0)
    model = fit_model(table_of_frame(X.assign(y=y), "f"), parse_learner(learner))
    counts = pd.crosstab(X.plan, y)
    shares = (counts + 1) / (counts + 1).sum()
    ratios = np.log(shares.leaves / shares.stays)
    (plan,) = (each for each in profiles(model, 0) if each.name == "plan")
    assert {value.text: value.evidence for value in plan.values} == pytest.approx(dict(ratios))
    assert plan.strength == pytest.approx(X.plan.map(ratios).abs().mean())


def test_empty_bins_are_left_out_if_the_model_knows_of_them():
    table = table_of_frame(pd.DataFrame({"x": [0, 0, 9], "y": list("aab")}), "f")
    model = fit_model(table, parse_learner("nb:bins=3"))
    assert [(v.text, v.weight) for v in profiles(model, 0)[0].values] == [
        ("up to 3", 2),
        ("above 6", 1),
    ]
    assert len(profiles(replace(model, value_weights=None), 0)[0].values) == 3


@pytest.mark.parametrize(
    ("kind", "cuts", "names"),
    [
        ("numeric", (), ["any value"]),
        ("numeric", (1 / 3, 25_000), ["up to 0.3333", "0.3333 to 25,000", "above 25,000"]),
        ("numeric", (1.00001, 1.00002), ["up to 1.00001", "1.00001 to 1.00002", "above 1.00002"]),
        ("date", (36 * HOUR,), ["up to 1970-01-02", "after 1970-01-02"]),
    ],
)
def test_bins_have_short_distinct_names(kind, cuts, names):
    assert value_names(Attribute("x", kind, cuts=cuts)) == names
