import json
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency, entropy

from tests.conftest import SHARED
from tests.loans import invoke, loans, warnings_of, write_loans
from weka_hnb.analyst.drift import DriftWatch, chance_of_one_source
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.file import read_model
from weka_hnb.scoring.model import rarest_class
from weka_hnb.scoring.profile import profile_of
from weka_hnb.table.table import Column, Table


def invented(rows, seed, **changes):
    generator = np.random.default_rng(seed)
    hits = generator.random(rows) < 0.3
    values = {
        "size": generator.normal(hits + 5.0),
        "debt": np.where(generator.random(rows) < 0.95, 0, generator.lognormal(6, 1, rows)),
        "gappy": np.where(generator.random(rows) < 0.9, np.nan, generator.normal(size=rows)),
        "colour": generator.integers(0, 3, rows),
        "job": generator.zipf(1.3, rows) % 5000,
        "class": hits.astype(int),
    }
    labels = {"colour": ["red", "green", "blue", "pink"], "job": range(5000), "class": "ny"}
    columns = []
    for name, each in values.items():
        each = changes.get(name, lambda same: same)(each)
        if name in labels:
            used, codes = np.unique(each, return_inverse=True)
            columns.append(Column(name, "nominal", codes, [str(labels[name][at]) for at in used]))
        else:
            columns.append(Column(name, "numeric", each))
    return Table("rows", tuple(columns), "class")


PAST = invented(3000, 0)


@pytest.fixture(scope="module")
def model():
    fitted = fit_model(PAST, parse_learner("nb:bins=10"))
    stored = json.dumps(profile_of(fitted, PAST), allow_nan=False)
    return replace(fitted, training_profile=json.loads(stored))


def watched(model, *chunks):
    watch = DriftWatch(model)
    for table in chunks:
        codes = model.schema.encode(table)
        watch.see(table, codes, model.fitted.log_scores(codes))
    return watch


def faults(model, table):
    return {each.name: each.warning for each in watched(model, table).columns() if each.warning}


def test_the_index_is_the_symmetric_divergence_over_the_training_tenths(model):
    new = invented(900, 1, size=lambda values: values + 0.5)
    old, now = PAST.column("size").values, new.column("size").values
    cuts = np.quantile(old, np.arange(1, 10) / 10, method="inverted_cdf")
    before, after = (np.bincount(np.searchsorted(cuts, values)) for values in (old, now))
    size = watched(model, new.take(slice(400)), new.take(slice(400, None))).columns()[0]
    assert size.psi == pytest.approx(entropy(before, after) + entropy(after, before))
    assert size.out_of_range == ((now < old.min()) | (now > old.max())).sum()
    assert f"stability index {size.psi:.2f} on 900 rows" in size.warning


@pytest.mark.parametrize("new", [[30, 20, 10], [12, 30, 28], [0, 9, 21], [50, 21, 9]])
def test_the_chance_is_that_of_scipys_g_test(new):
    counts = np.array([[300, 400, 300], new], float)
    expected = chi2_contingency(counts, lambda_="log-likelihood").pvalue
    assert np.log(chance_of_one_source(*counts)) == pytest.approx(np.log(expected), rel=0.15)


@pytest.mark.parametrize("rows", [1, 3, 10, 30, 100, 3000])
def test_batches_from_the_same_source_are_quiet(rows, model):
    assert [
        w for seed in range(1, 16) for w in watched(model, invented(rows, seed)).warnings()
    ] == []


@pytest.mark.parametrize(
    ("name", "change", "told"),
    [
        ("size", lambda v: v * 100, "outside its training range"),
        ("size", lambda v: v + np.nan, "is empty in 500 of 500 rows, against 0.0% in training"),
        ("size", lambda v: np.where(np.arange(500) < 50, np.nan, v), "is empty in 50 of 500"),
        ("size", lambda v: np.where(np.arange(500) < 80, -999, v), "outside its training range"),
        ("debt", lambda v: v * 100, "outside its training range"),
        ("debt", lambda v: v / 100, "nearer 0 than"),
        ("debt", lambda v: v * 0, "is 0 in 500 of 500 rows"),
        ("gappy", lambda v: v + np.nan, "is empty in 500 of 500 rows, against 89.7% in training"),
        ("gappy", lambda v: v + 0.8, "rows where it is not empty"),
        ("colour", lambda v: v % 2, "has shifted"),
        ("colour", lambda v: np.where(np.arange(500) < 20, 3, v), "in 20 of 500 rows"),
        ("job", lambda v: 4999 - v, "not in training"),
    ],
)
def test_a_fault_is_named_and_no_other_column(name, change, told, model):
    found = faults(model, invented(500, 1, **{name: change}))
    assert list(found) == [name]
    assert told in found[name]


def test_one_row_in_the_wrong_unit_is_enough(model):
    assert "in 1 of 1 row;" in faults(model, invented(1, 1, size=lambda v: v * 100))["size"]


def test_the_new_labels_that_a_column_keeps_bringing_get_only_a_note(model, caplog):
    with caplog.at_level(logging.INFO, "weka_hnb"):
        watched(model, invented(500, 1)).warn("new.csv")
    (record,) = caplog.records
    assert record.levelname == "INFO"
    assert "column 'job' has values that were not in training" in record.message


def test_a_weight_of_two_is_a_repeated_row(model):
    twice = np.flatnonzero(PAST.column("colour").values == 0)
    weighted = replace(PAST, weights=np.bincount(twice, minlength=len(PAST)) * 1e200 + 1e200)
    repeated = PAST.take(np.append(np.arange(len(PAST)), twice))
    one, other = (
        np.array(profile_of(model, table)["columns"][3]["counts"]) for table in (weighted, repeated)
    )
    assert np.sort(one) / one.sum() == pytest.approx(np.sort(other) / other.sum())


def test_a_model_with_no_profile_uses_its_counts_and_says_what_it_lacks(model, caplog):
    bare = replace(model, training_profile=None)
    assert faults(bare, invented(500, 1)) == {}
    found = faults(bare, invented(500, 1, size=lambda v: v * 100, gappy=lambda v: v + np.nan))
    sizes = PAST.column("size").values
    assert f"range, {sizes.min():.6g} to {sizes.max():.6g}, in 500 of 500" in found["size"]
    assert "is empty in 500 of 500" in found["gappy"]
    with caplog.at_level(logging.INFO, "weka_hnb"):
        watched(bare, PAST).warn("new.csv")
    assert "no training profile, so the score cannot be checked" in caplog.text


def test_evaluate_takes_a_model_of_version_1(tmp_path):
    path = Path(__file__).parents[1] / "scoring/version_1" / "command.model"
    schema = read_model(path).schema
    row = {each.name: each.labels[0] if each.labels else "" for each in schema.attributes}
    rows = [{**row, schema.class_name: label} for label in schema.class_labels * 20]
    done = invoke("evaluate", path, write_loans(tmp_path / "rows.csv", rows))
    assert "AUC 0.500" in done.stdout
    assert "no training profile" in " ".join(done.stdout.split())
    assert any("is empty in" in warning for warning in warnings_of(done))


@pytest.mark.parametrize("command", ["rank", "explain"])
def test_the_commands_warn_of_amounts_in_cents(command, tmp_path):
    invoke(
        "train", write_loans(tmp_path / "past.csv", loans(200)), "-l", "nb", "-o", tmp_path / "m"
    )
    rows = [{**row, "amount": row["amount"] * 100} for row in loans(20, 2)]
    done = invoke(command, tmp_path / "m", write_loans(tmp_path / "new.csv", rows))
    assert "'amount' is outside its training range" in done.stderr


@pytest.mark.parametrize(
    ("rows", "rarest"),
    [
        ([9, 5], 1),
        ([1000, 1], 1),
        ([6, 4, 3], 2),
        ([9, 3, 1], 1),
        ([60, 40, 4, 0], 1),
        ([900, 100, 12], 2),
        ([900_000, 100_000, 12], 1),
    ],
)
def test_the_rarest_class_is_no_stray(rows, rarest):
    assert rarest_class(rows, "abcd"[: len(rows)]) == rarest


def test_a_marker_of_gaps_is_ranked_by_only_where_it_is_one_of_two_classes():
    assert rarest_class([50, 30, 20], ["high", "low", "NULL"]) == 1
    assert rarest_class([50, 20], ["EU", "NA"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", sorted(SHARED.glob("tables/*.parquet")), ids=lambda path: path.stem
)
def test_real_tables_raise_no_false_alarm_and_miss_no_fault(path, tmp_path):
    for (part,), rows in pl.read_parquet(path).group_by("split"):
        rows.drop("split").write_parquet(tmp_path / f"{part}.parquet")
    trained = invoke("train", tmp_path / "train.parquet", "--class", "class", "-o", tmp_path / "m")
    assert not [w for w in warnings_of(trained) if "--drop" in w or "--group" in w or "--time" in w]
    model = read_model(tmp_path / "m")
    new = NewRows(tmp_path / "test.parquet", model.schema, ReadOptions()).table()
    assert watched(model, new).warnings() == []
    for column in map(new.column, model.schema.names):
        spoilt = [np.full_like(column.values, -1 if column.has_labels else np.nan)]
        if not column.has_labels and np.nan_to_num(column.values).any():
            spoilt += [column.values * 100, column.values / 100]
        for values in spoilt:
            columns = [replace(c, values=values) if c is column else c for c in new.columns]
            assert column.name in faults(model, replace(new, columns=tuple(columns)))
