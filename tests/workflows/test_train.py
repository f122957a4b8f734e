import re
from itertools import count

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.commands import run
from tests.dask_cluster import Cluster
from tests.tables import INPUTS, orders, write_rows
from weka_hnb import InputError
from weka_hnb.data.new_rows import NewRows
from weka_hnb.data.options import ReadOptions
from weka_hnb.data.readers import delimited, parquet
from weka_hnb.model.file import read_model
from weka_hnb.model.model import training_rows
from weka_hnb.model.positive import default_positive
from weka_hnb.model.reasons import log_odds
from weka_hnb.workflows import counting
from weka_hnb.workflows.train import TrainOptions, train


def trained(path, learner="hnb", **options):
    train(path, path.with_suffix(".hnb"), TrainOptions(learner=learner, **options))
    return read_model(path.with_suffix(".hnb"))


def odds(model, path):
    scores = model.fitted.log_scores(
        model.schema.encode(NewRows(path, model.schema, ReadOptions()).table())
    )
    return log_odds(scores, default_positive(model))


@pytest.fixture
def table(tmp_path):
    return write_rows(tmp_path / "orders.csv", orders(600))


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 6000)
    monkeypatch.setattr(parquet, "CHUNK_CELLS", 1200)


def test_the_command_tells_what_it_did(table, tmp_path):
    done = run("train", table, "-o", tmp_path / "model", "--drop", "KG", "--bins", 4)
    classless = sum(not row[-1] for row in orders(600))
    assert f"rows with no class are left out: {classless}" in done.stderr
    assert f"on {600 - classless} rows" in done.stdout
    assert "Class: late" in done.stdout
    assert "id: free text or an identifier\n  kg: named by --drop" in done.stdout
    assert float(re.search(r"AUC (\S+) for 'yes'", done.stdout)[1]) > 0.75
    assert read_model(tmp_path / "model").schema.sizes.tolist() == [3, 3, 4]


def test_the_estimate_is_not_made_on_the_training_rows(tmp_path):
    noise = np.random.default_rng(1).choice(list("abcdefgh"), (200, 21))
    rows = [[f"x{at}" for at in range(21)], *([*row[:-1], row[-1] < "e"] for row in noise)]
    path = write_rows(tmp_path / "noise.csv", rows)
    told = train(path, tmp_path / "model", TrainOptions(learner="hnb"))
    assert float(re.search(r"AUC (\S+)", told)[1]) == pytest.approx(0.5, abs=0.12)


def test_dates_are_predictors_only_when_asked(tmp_path):
    path, model = INPUTS / "csv/id_date_and_01_class.csv", tmp_path / "model"
    told = train(path, model, TrainOptions(learner="nb", reading=ReadOptions(class_name="damaged")))
    assert "shipped: a date (--use-dates" in told
    train(
        path,
        model,
        TrainOptions(learner="nb", reading=ReadOptions(class_name="damaged", use_dates=True)),
    )
    assert read_model(model).schema.names == ["shipped", "wrap", "kg"]


def test_rows_with_no_class_leave_no_trace(tmp_path):
    rows = [row for row in orders(80) if row[-1]]
    clean = write_rows(tmp_path / "clean.csv", rows)
    extra = write_rows(tmp_path / "extra.csv", [*rows, ["B1", "99", "sack", "9000", "1", "?"]])
    assert np.array_equal(odds(trained(extra), clean), odds(trained(clean), clean))


def test_an_arff_weight_of_two_is_a_repeated_row(tmp_path):
    header = "@relation r\n@attribute a {x,y}\n@attribute b real\n@attribute c {p,q}\n@data\n"
    rows = "x,1,p\ny,2,q\n?,3,q\ny,?,p\n"
    weighted, repeated = tmp_path / "weighted.arff", tmp_path / "repeated.arff"
    weighted.write_text(header + rows + "x,9,q,{2}\n")
    repeated.write_text(header + rows + "x,9,q\n" * 2)
    assert odds(trained(weighted), repeated) == pytest.approx(odds(trained(repeated), repeated))


@settings(max_examples=4)
@given(st.permutations(range(6)), st.randoms(use_true_random=False), st.sampled_from(["hnb", "nb"]))
def test_the_order_of_a_training_file_changes_no_score(tmp_path_factory, columns, random, learner):
    folder = tmp_path_factory.mktemp("order")
    header, *rows = orders(40)
    original = write_rows(folder / "original.csv", [header, *rows])
    random.shuffle(rows)
    mixed = write_rows(folder / "mixed.csv", [[row[c] for c in columns] for row in [header, *rows]])
    expected = odds(trained(original, learner), original)
    assert odds(
        trained(mixed, learner, reading=ReadOptions(class_name="late")), original
    ) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"max_table_mb": 0.002}, r"past the limit of 0.002; drop 'km' \(10 values\)"),
        ({"drop": ("packin",)}, "did you mean 'packing'"),
        ({"drop": ("depot", "packing", "km", "kg")}, "no column is left"),
        ({"learner": "sbc", "scheduler": "unused"}, "cannot use --scheduler; give -l one of hnb"),
    ],
)
def test_refusals(options, complaint, table):
    with pytest.raises(InputError, match=complaint):
        trained(table, **options)


def test_the_model_never_takes_the_place_of_the_table(table):
    with pytest.raises(InputError, match="would be lost"):
        train(table, table, TrainOptions(learner="nb"))


@pytest.mark.parametrize("learner", ["hnb", "hnb:missing=skip", "nb", "tan", "aode"])
def test_counting_in_chunks_gives_the_model_fitted_in_memory(learner, tmp_path, small_chunks):
    # What a sample would miss comes last: a label, the end of a range, and a class.
    rows = [*orders(600), ["B1", "77", "box", "900", "3", "no"], ["B2", "10", "", "", "4", "lost"]]
    path = write_rows(tmp_path / "orders.csv", rows)
    whole, streamed = trained(path, learner), trained(path, learner, sample_rows=100)
    assert streamed.schema == whole.schema
    assert streamed.provenance["rows"] == whole.provenance["rows"]
    assert np.array_equal(streamed.class_weights, whole.class_weights)
    assert np.array_equal(odds(streamed, path), odds(whole, path))


def test_a_folder_of_parquet_files_in_chunks(table, tmp_path, small_chunks):
    frame, parts = pd.read_csv(table, dtype={"depot": str}), tmp_path / "parts"
    parts.mkdir()
    frame[:350].to_parquet(parts / "a.parquet")
    frame[350:].to_parquet(parts / "b.parquet")
    assert np.array_equal(odds(trained(parts, sample_rows=100), parts), odds(trained(table), table))


def test_other_learners_state_their_sample(table, caplog):
    rows = trained(table, "sbc", sample_rows=100).provenance["rows"]
    assert 90 <= rows <= 102
    assert (
        f"sbc needs its rows in memory, so it is fitted on a random sample of {rows}" in caplog.text
    )


@pytest.mark.slow
@pytest.mark.parametrize("sample_rows", [None, 100])
def test_a_cluster_gives_the_local_model(sample_rows, table, cluster, small_chunks, monkeypatch):
    monkeypatch.setattr(counting, "PARTITION_ROWS", 70)
    remote = trained(table, scheduler=cluster.address, sample_rows=sample_rows)
    assert np.array_equal(odds(remote, table), odds(trained(table), table))


@pytest.mark.slow
def test_counting_outlives_a_worker_but_not_the_scheduler(table, tmp_path, monkeypatch):
    def at_the_sixth_partition(fault):
        partitions = count(1)

        def encode(*args):
            if next(partitions) == 6:
                fault()
            return training_rows(*args)

        monkeypatch.setattr(counting, "training_rows", encode)

    expected = odds(trained(table), table)
    monkeypatch.setattr(counting, "PARTITION_ROWS", 50)
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(2)
        at_the_sixth_partition(cluster.kill_worker)
        assert np.array_equal(odds(trained(table, scheduler=cluster.address), table), expected)
        at_the_sixth_partition(cluster.scheduler.kill)
        with pytest.raises(InputError, match="the scheduler was lost"):
            trained(table, scheduler=cluster.address)
