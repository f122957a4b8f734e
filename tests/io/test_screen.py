"""The screen finds what is there, on tables whose truth is known, and nothing elsewhere."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tests.loans import invoke
from weka_hnb import InputError, compare, train
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import read_training
from weka_hnb.io.screen import screen
from weka_hnb.table.table import Column, Table

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def past(rng):
    """Sorted by class, as exports often are."""
    spend = rng.normal(size=ROWS).round(3)
    left = np.where(rng.logistic(size=ROWS) < 1.5 * spend - 1, "yes", "no")
    rows = pd.DataFrame({"spend": spend, "age": rng.integers(18, 80, ROWS), "left": left})
    return rows.sort_values("left", ignore_index=True)


def screened(rows, **options):
    return read_training(rows, ReadOptions(class_name="left", **options))


def chances(model, rows):
    return model.rank(rows).to_frame().sort_values("row").p_yes.to_numpy()


@pytest.mark.parametrize(
    ("name", "cells", "why"),
    [
        ("x", lambda r, y: np.arange(ROWS), "row number"),
        ("x", lambda r, y: r.permutation(ROWS) + 5000, "row number"),
        ("x", lambda r, y: np.cumsum(r.integers(2, 90, ROWS)), "row number"),
        ("x", lambda r, y: np.r_[np.arange(ROWS - 2), 7, np.nan], "row number"),
        ("x", lambda r, y: r.integers(10**8, 10**9, ROWS), "row number"),
        ("order_id", lambda r, y: r.integers(0, 10**5, ROWS), "row number"),
        ("patient", lambda r, y: np.arange(ROWS) // 20, "repeats"),
        ("x", lambda r, y: [f"C{at // 3:04}" for at in range(ROWS)], "repeats"),
        ("x", lambda r, y: 2024_03_01 + r.integers(0, 31, ROWS), "a date"),
        ("x", lambda r, y: y.astype(int), "the class"),
        ("x", lambda r, y: np.where(y, "closed", "open"), "the class"),
        ("x", lambda r, y: np.where(y, "x", None), "the class"),
        ("x", lambda r, y: np.where(r.random(ROWS) < 0.1, np.nan, y), "the class"),
        ("x", lambda r, y: r.choice(np.unique(r.lognormal(10, 1, 900) // 1), ROWS, False), None),
        (
            "x",
            lambda r, y: np.unique(r.lognormal(12, 1, 2 * ROWS) // 1)[: ROWS * 2 : 2][:ROWS],
            None,
        ),
        ("x", lambda r, y: y ^ (r.random(ROWS) < 0.01), None),
        ("x", lambda r, y: 9 * y + r.normal(size=ROWS), None),
        ("x", lambda r, y: [f"branch {at}" for at in r.integers(0, 25, ROWS)], None),
        ("x", lambda r, y: np.ones(ROWS), None),
    ],
)
def test_what_is_left_out_unless_it_is_kept(name, cells, why, past, rng):
    rows = past.assign(**{name: pd.Series(cells(rng, past.left.to_numpy() == "yes"))})
    left_out = screened(rows).left_out
    assert list(left_out) == ([name] if why else [])
    assert not why or why in left_out[name]
    assert not screened(rows, keep=name).left_out
    assert not screened(rows, screen=False).left_out


@pytest.mark.parametrize("levels", [2, 5000])
def test_a_gene_that_gives_the_class_of_a_few_patients_stays(levels, rng):
    classes = np.arange(40) % 2
    genes = rng.integers(0, levels, (3000, 40)).astype(float)
    genes[0] = classes if levels == 2 else genes[0] + levels * classes
    columns = [Column(f"g{at}", "numeric", gene) for at, gene in enumerate(genes)]
    table = Table("genes", (*columns, Column("ill", "nominal", classes, ("no", "yes"))))
    assert not screen(table, ReadOptions()).left_out


def test_copies_are_found_behind_a_row_number_and_chance_is_left_alone(past, rng):
    assert screened(past).copies is None
    ticks = pd.DataFrame(rng.random((ROWS, 12)) < 0.15).add_prefix("t").assign(left=past.left)
    assert screened(ticks).copies is None
    order = np.r_[0:ROWS, np.tile(np.flatnonzero(past.left == "yes"), 2)]
    found = screened(past.iloc[order].assign(n=np.arange(len(order))))
    assert list(found.left_out) == ["n"]
    assert np.array_equal(found.copies, found.copies[order])
    assert found.copies.max() > 0.98 * ROWS


@pytest.mark.parametrize("learner", ["scorecard", "scorecard:lines=12", "hnb", "nb:missing=skip"])
def test_rare_labels_are_pooled_and_a_new_one_scores_as_they_did(learner, past, rng, tmp_path):
    is_private = rng.random(ROWS) < np.where(past.left == "yes", 0.7, 0.05)
    shared = rng.choice(["sales@firm.org", "info@firm.org"], ROWS)
    rows = past.assign(
        sender=np.where(is_private, [f"{at}x@home.org" for at in range(ROWS)], shared)
    )
    model = train(rows, class_name="left", learner=learner)
    assert "home.org" not in model.tables().to_csv()
    known, new, common = chances(
        model,
        rows.iloc[[0] * 3].assign(sender=[rows.sender[is_private].iloc[0], "new@x.org", shared[0]]),
    )
    assert known == new > 3 * common
    assert not model.rank(rows).warnings
    assert "'sender'" in model.rank(rows.assign(sender="new@x.org")).warnings[0]
    assert (
        "home.org" in train(rows, class_name="left", learner="nb", keep="sender").tables().to_csv()
    )


def test_a_file_that_is_counted_in_chunks_is_screened_alike(past, rng, tmp_path):
    towns = [f"town {at % 40}" if at % 9 else f"{at} High St" for at in rng.permutation(ROWS)]
    ticks = np.where(rng.random(ROWS) < np.where(past.left == "yes", 0.7, 0.2), "x", "")
    rows = past.assign(n=range(ROWS), flag=past.left == "no", town=towns, tick=ticks, w=1 / ROWS)
    rows.to_csv(path := tmp_path / "past.csv", index=False)
    options = {"class_name": "left", "learner": "hnb:bins=5", "weight": "w"}
    whole, counted = train(path, **options), train(path, sample_rows=450, **options)
    assert counted.columns == whole.columns == ["spend", "age", "town", "tick"]
    assert "High St" not in counted.tables().to_csv()
    assert chances(counted, path) == pytest.approx(chances(whole, path))


def test_weights_that_sum_to_one_are_those_with_a_mean_of_one(past, rng):
    weights = rng.gamma(8, 1, ROWS)
    shares, plain = (
        train(past.assign(w=weights / unit), class_name="left", weight="w", learner="nb")
        for unit in (weights.sum(), weights.mean())
    )
    assert chances(shares, past) == pytest.approx(chances(plain, past))


@pytest.mark.parametrize("mark", ["x", 1.0])
@pytest.mark.parametrize("learner", ["hnb", "tuned-hnb", "nb:missing=skip"])
def test_a_blank_beside_ticks_is_a_value(mark, learner, past, rng):
    is_ticked = rng.random(ROWS) < np.where(past.left == "yes", 0.8, 0.2)
    ticks = past.assign(t=pd.Series([mark] * ROWS).where(is_ticked))
    spelled = past.assign(t=np.where(is_ticked, "a", "b"))
    ours, truth = (
        chances(train(rows, class_name="left", learner=learner), rows) for rows in (ticks, spelled)
    )
    assert ours == pytest.approx(truth, abs=0.03)
    assert np.array_equal(screened(ticks).predictors().column("t").values, ~is_ticked)


@pytest.mark.parametrize("options", [{}, {"lines": 12}, {"learner": "nb"}])
def test_a_query_scores_pooled_labels_and_blanks_as_rank_does(options, past, rng):
    is_odd = rng.random((2, ROWS)) < np.where(past.left == "yes", 0.7, 0.1)
    rows = past.assign(
        town=np.where(is_odd[0], [f"{at} High St" for at in range(ROWS)], "Leeds"),
        tick=np.where(is_odd[1], "x", None),
    )
    model = train(rows, class_name="left", **options)
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("t", database)
        scored = pd.read_sql(model.to_sql("sqlite", "t"), database)
    assert scored.p_yes.to_numpy() == pytest.approx(chances(model, rows))
    assert {"town", "tick"} <= set(model.columns)


def test_a_study_learns_from_baskets_in_arff(past, rng, tmp_path):
    is_bought = rng.random((3, ROWS)) < np.where(past.left == "yes", 0.8, 0.2)
    header = [*(f"@attribute item{at} {{t}}" for at in range(3)), "@attribute total {no,yes}"]
    baskets = map(",".join, zip(*np.where(is_bought, "t", "?"), past.left, strict=True))
    (path := tmp_path / "b.arff").write_text("\n".join(["@relation b", *header, "@data", *baskets]))
    areas = [
        compare(path, ["nb"], runs=1, folds=3, jobs=1, screen=is_screened).means["nb"]["b"]
        for is_screened in (True, False)
    ]
    assert areas[0] > 0.9
    assert areas[1] == pytest.approx(0.5)


def test_a_placeholder_is_not_the_class_to_rank_by(past, rng):
    for label, rows in (("TBD", 60), ("ask Jo", 6)):
        marked = past.assign(left=past.left.mask(rng.permutation(ROWS) < rows, label))
        assert train(marked, learner="nb").positive == "yes"
    assert train(past.iloc[: (past.left == "no").sum() + 8], learner="nb").positive == "yes"


def test_each_step_gets_a_line_that_names_its_flag(past, tmp_path):
    past.assign(n=range(ROWS), client_id=np.arange(ROWS) // 4).to_csv(
        tmp_path / "t.csv", index=False
    )
    told = invoke("inspect", tmp_path / "t.csv", "--class", "left", "--drop", "age")
    assert "left out 'n': a row number or an identifier (--keep n keeps it)" in told.stderr
    assert "--group client_id" in told.stderr
    assert "age (dropped on request)" in told.stdout
    with pytest.raises(InputError, match="also to be kept"):
        screened(past, drop="age", keep="age")
