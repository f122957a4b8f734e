"""Cut points, against Weka's own filters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from weka_hnb.io.read import read_table
from weka_hnb.learners.training import usable_rows
from weka_hnb.table.binning import bin_codes, cut_points
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Column, Table
from weka_hnb.weka.jvm import java_class

FILTERS = {"equal-width": "unsupervised", "mdl": "supervised"}


def generated(seed):
    random = np.random.default_rng(seed)
    rows, k = random.integers(10, 400), random.integers(2, 6)
    classes = random.integers(k, size=rows)
    columns = []
    for spread in (0, 0.3, 1, 3):
        for decimals in (0, 1, 6):
            values = random.normal(spread * random.permutation(k)[classes]).round(decimals)
            values[random.random(rows) < random.choice([0, 0.2])] = np.nan
            columns.append(Column(f"a{len(columns)}", "numeric", values))
    columns.append(Column("constant", "numeric", np.full(rows, 2.0)))
    return Table("generated", (*columns, Column("class", "nominal", classes, "abcdef"[:k])))


def instances(table):
    numeric = [column for column in table.attributes if column.kind == "numeric"]
    lines = ["@relation r", *(f"@attribute a{i} numeric" for i in range(len(numeric)))]
    lines += [f"@attribute c {set(range(len(table.target.labels)))}", "@data"]
    rows = zip(*(column.values.tolist() for column in (*numeric, table.target)), strict=True)
    lines += [",".join(map(repr, row)).replace("nan", "?") for row in rows]
    data = java_class("weka.core.Instances")(java_class("java.io.StringReader")("\n".join(lines)))
    data.setClassIndex(len(numeric))
    return data


def filtered(data, weka_filter):
    weka_filter.setInputFormat(data)
    return java_class("weka.filters.Filter").useFilter(data, weka_filter)


def assert_same_as_weka(table, binning, bins, impute):
    data = instances(table)
    if impute:
        replace = java_class("weka.filters.unsupervised.attribute.ReplaceMissingValues")()
        data = filtered(data, replace)
    discretize = java_class(f"weka.filters.{FILTERS[binning]}.attribute.Discretize")()
    if binning == "equal-width":
        discretize.setBins(bins)
    binned = filtered(data, discretize)
    schema = Schema.fit(table, binning=binning, bins=bins, impute=impute)
    numeric = [attribute for attribute in schema.attributes if attribute.kind == "numeric"]
    for i, attribute in enumerate(numeric):
        where = f"{table.source}, {attribute.name}"
        # Only a cut beside an imputed mean may differ at all, by the order of summation.
        cuts, rounding = list(discretize.getCutPoints(i) or []), 1e-12 * impute * (binning == "mdl")
        assert_allclose(attribute.cuts, cuts, rtol=rounding, atol=rounding, err_msg=where)
        if attribute.gap_is_value:  # ticked or blank, which Weka would fill until it is constant
            continue
        codes = attribute.encode(table.column(attribute.name))
        codes = np.where(codes < 0, attribute.fill if impute else np.nan, codes)
        assert_array_equal(codes, binned.attributeToDoubleArray(i), err_msg=where)
    return sum(len(attribute.cuts) for attribute in numeric)


@pytest.mark.parametrize("impute", [False, True])
@pytest.mark.parametrize(
    ("binning", "bins"), [("equal-width", 10), ("equal-width", 41), ("mdl", 10)]
)
def test_cuts_and_bins_equal_wekas(binning, bins, impute):
    cuts = sum(assert_same_as_weka(generated(seed), binning, bins, impute) for seed in range(20))
    assert cuts > 200


@pytest.mark.slow
@pytest.mark.parametrize("impute", [False, True])
@pytest.mark.parametrize("binning", FILTERS)
def test_cuts_and_bins_equal_wekas_on_the_benchmark_sets(uci, binning, impute):
    tables = (usable_rows(read_table(path)) for path in sorted(uci.glob("*.arff")))
    assert sum(assert_same_as_weka(table, binning, 10, impute) for table in tables) > 500


def quantiles(values, bins):
    values = np.array(values, float)
    return cut_points("quantile", bins, values, np.zeros(len(values), int), np.ones(len(values)))


def test_quantile_bins_hold_equal_shares():
    values = np.random.default_rng(0).exponential(size=1000)
    assert np.bincount(bin_codes(values, quantiles(values, 8))).tolist() == [125] * 8


def test_quantiles_never_split_equal_values_or_leave_a_bin_empty():
    assert quantiles([0] * 96 + [1, 2, 3, 4], 4).tolist() == [0.5]
    assert quantiles([0] * 98 + [1, 2], 4).tolist() == [0.5, 1.5]
    assert quantiles([5, 5], 4).tolist() == []


@pytest.mark.parametrize("scale", [1e-310, 1, 1e307])
def test_many_cuts_give_the_bins_of_a_plain_search(scale):
    cuts = np.sort(np.random.default_rng(0).normal(size=200) * scale)
    values = np.random.default_rng(1).normal(size=9000) * 2 * scale
    values = np.r_[values, cuts, np.nextafter(cuts, np.inf), -1e308, 1e308]
    expected = [*np.searchsorted(cuts, values).tolist(), -1, -1]
    assert bin_codes(np.r_[values, np.nan, np.inf], cuts.tolist()).tolist() == expected
