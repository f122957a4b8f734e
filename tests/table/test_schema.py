import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from weka_hnb import InputError
from weka_hnb.table.frames import series_by_name
from weka_hnb.table.matching import match
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Spelling, Table
from weka_hnb.table.typer import typed_columns


def table(**columns):
    named = series_by_name(pd.DataFrame(columns), "new.csv")
    return Table("new.csv", typed_columns("new.csv", named, labels=list(named)[-1:]))


SCHEMA = Schema.fit(table(size=[0, 1, 9, 10], tone=["b", "a", "b", "a"], y=list("pqpq")), bins=2)


def test_a_value_on_a_cut_falls_below_it_and_ends_are_open():
    rows = table(tone=["b", "A", None, "b"], size=[5, 5.01, -99, None], y=list("qpxq"))
    assert SCHEMA.encode(rows).tolist() == [[0, 1], [1, 0], [0, -1], [-1, 1]]
    assert SCHEMA.encode_classes(rows).tolist() == [1, 0, -1, 1]


def test_a_tied_mode_goes_by_text_and_a_mean_on_a_cut_falls_below_it():
    assert SCHEMA.fill.tolist() == [0, 0]


def test_a_column_of_another_type_is_refused_unless_it_is_empty():
    with pytest.raises(InputError, match=r"new\.csv: column 'size' is nominal, but was numeric"):
        SCHEMA.encode(table(size=["big"], tone=["a"], y=["p"]))
    assert SCHEMA.encode(table(size=[None], tone=[np.nan], y=["p"])).tolist() == [[-1, -1]]


def test_no_column_answers_to_two_names():
    schema = Schema.fit(table(a=[1], A=[2], y=["p"], Y=["q"]))
    with pytest.raises(InputError, match="lacks 'A'"):
        schema.encode(table(a=[1], y=["p"]))
    assert schema.encode_classes(table(a=[1], A=[2], y=["q"])).tolist() == [-1]


def test_near_labels_match_only_when_that_is_unambiguous():
    offered = ["Yes", "yes", "No", "7", "caf\u00e9 "]
    wanted = ["yes", "YES", "no", "7.0", "007", "cafe\u0301"]
    assert match(wanted, offered) == [1, -1, 2, 3, -1, 4]


@pytest.mark.parametrize("binning", ["equal-width", "mdl", "quantile"])
def test_the_largest_floats_are_binned_and_averaged(binning):
    values = [-1e308] * 10 + [1e308] * 30 + [None]
    rows = table(size=values, y=["p"] * 10 + ["q"] * 31)
    schema = Schema.fit(rows, binning=binning)
    low, high = schema.encode(rows)[[0, 10], 0]
    assert low < high
    assert schema.fill.tolist() == schema.encode(table(size=[5e307], y=["p"]))[0].tolist()


def test_an_unseen_label_is_not_the_gap_that_has_a_code():
    tone = replace(SCHEMA.attributes[1], gap_is_value=True)
    assert tone.encode_cells(["b", None, "NULL", "c"]) == [1, 2, 2, -1]


def test_ordered_categories_are_known_as_such():
    levels = pd.Categorical(["low", "high"], ["low", "high"], ordered=True)
    schema = Schema.fit(table(a=levels, b=levels.as_unordered(), y=["p", "q"]))
    assert [attribute.ordered for attribute in schema.attributes] == [True, False]


def test_a_schema_survives_json_with_its_spelling():
    schema = Schema.fit(table(share=["1,5 %", "20 %"], y=["p", "q"]))
    assert schema.attributes[0].spelling == Spelling(decimal_mark=",", percent=0.2)
    assert Schema.from_plain(json.loads(json.dumps(schema.to_plain()))) == schema


@pytest.mark.parametrize(
    "fault",
    [
        *({"cuts": cuts} for cuts in ([2, 1], [float("nan")], ["1"], 5)),
        *({"fill": fill} for fill in (-1, 2, 0.5)),
        *({"name": name} for name in (1, "tone")),
        {"kind": "string"},
        {"labels": ["a"]},
        {"gap_is_value": 3},
        {"spelling": {"decimal_mark": ";"}},
        {"spelling": {"percent": -1}},
        {"colour": "red"},
    ],
    ids=str,
)
def test_an_unsound_schema_is_refused(fault):
    stored = SCHEMA.to_plain()
    stored["attributes"][0].update(fault)
    with pytest.raises((TypeError, ValueError)):
        Schema.from_plain(stored)
