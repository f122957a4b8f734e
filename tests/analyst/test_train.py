import re
from itertools import count

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import log_loss, recall_score, roc_auc_score

from tests.dask_cluster import Cluster
from tests.loans import SCRIPT, invoke, loans, warnings_of, write_loans
from tests.tables import INPUTS, orders, write_rows
from weka_hnb import InputError, Model, train
from weka_hnb.analyst import estimate
from weka_hnb.evaluation.splitters import Stratified
from weka_hnb.io import delimited, frames
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.io.read import read_training
from weka_hnb.learners import counting
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.file import read_model
from weka_hnb.scoring.model import default_positive
from weka_hnb.scoring.reasons import log_odds
from weka_hnb.table.schema import Schema


def trained(path, learner="hnb", **options):
    train(path, output=path.with_suffix(".hnb"), learner=learner, **options)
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
    monkeypatch.setattr(frames, "CHUNK_CELLS", 1200)


def test_the_command_tells_what_it_did(table, tmp_path):
    done = invoke("train", table, "-o", tmp_path / "model", "--drop", "KG", "-l", "nb:bins=4")
    classless = sum(not row[-1] for row in orders(600))
    assert f"rows with no class are left out: {classless}" in done.stderr
    assert f"on {600 - classless} rows" in done.stdout
    assert re.search(r"Class: +late", done.stdout)
    assert "id: free text or an identifier; kg: dropped on request" in done.stdout
    assert float(re.search(r"AUC (\S+) for 'yes'", done.stdout)[1]) > 0.75
    assert read_model(tmp_path / "model").schema.sizes.tolist() == [3, 3, 4]


def test_the_estimate_is_not_made_on_the_training_rows(tmp_path):
    noise = np.random.default_rng(1).choice(list("abcdefgh"), (200, 21))
    rows = [[f"x{at}" for at in range(21)], *([*row[:-1], row[-1] < "e"] for row in noise)]
    path = write_rows(tmp_path / "noise.csv", rows)
    model = train(path, learner="hnb")
    assert model.estimate["auc"] == pytest.approx(0.5, abs=0.12)
    assert "no better than chance" in str(model).splitlines()[0]


def test_the_interval_of_a_few_unlike_groups_holds_the_truth():
    generator, missed = np.random.default_rng(3), 0
    for _ in range(40):
        site, is_high = np.arange(450) % 3, generator.random(450) < 0.5
        is_faulty = is_high ^ (generator.random(450) > generator.uniform(0.65, 0.95, 3)[site])
        rows = pd.DataFrame({"site": site, "high": is_high, "faulty": is_faulty})
        model = train(rows, learner="nb", group="site")
        low, high = model.estimate["auc_interval"]
        missed += not low < 0.8 < high
        assert str(model).startswith("Trained") or model.estimate["auc"] < 0.7
    assert missed <= 4


def test_bands_that_were_chosen_before_get_no_estimate(table, tmp_path):
    train(table, lines=8).export(tmp_path / "card.toml")
    again = train(table, settings=tmp_path / "card.toml")
    assert again.estimate is None
    assert "may have been chosen on these rows" in " ".join(str(again).split())


def test_dates_are_predictors_only_when_asked(tmp_path):
    path, options = INPUTS / "csv/id_date_and_01_class.csv", {"class_name": "damaged"}
    assert "shipped: a date" in str(train(path, learner="nb", **options))
    assert train(path, learner="nb", use_dates=True, **options).columns == ["shipped", "wrap", "kg"]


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
    assert odds(trained(mixed, learner, class_name="late"), original) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (
            {"max_table_mb": 0.002, "bins": 10},
            r"past the limit of 0.002; .*select=.* drop 'km' \(10 values\)",
        ),
        ({"drop": ("packin",)}, "did you mean 'packing'"),
        ({"drop": ("depot", "packing", "km", "kg")}, "no column is left"),
        (
            {"learner": "sbc", "scheduler": "unused"},
            "cannot use scheduler=; give learner= one of hnb",
        ),
    ],
)
def test_refusals(options, complaint, table):
    with pytest.raises(InputError, match=complaint):
        trained(table, **options)


def test_the_model_never_takes_the_place_of_the_table(table):
    with pytest.raises(InputError, match="would be lost"):
        train(table, output=table, learner="nb")


@pytest.mark.parametrize("learner", ["hnb", "hnb:missing=skip", "nb", "tan", "aode"])
def test_counting_in_chunks_gives_the_model_fitted_in_memory(learner, tmp_path, small_chunks):
    # What a sample would miss comes last: a label, the end of a range, and a class.
    rows = [*orders(600), ["B1", "77", "box", "900", "3", "no"], ["B2", "10", "", "", "4", "lost"]]
    path = write_rows(tmp_path / "orders.csv", rows)
    whole, streamed = (trained(path, learner, bins=10, sample_rows=n) for n in (None, 100))
    assert streamed.schema == whole.schema
    assert streamed.provenance["rows"] == whole.provenance["rows"]
    assert np.array_equal(streamed.class_weights, whole.class_weights)
    assert np.array_equal(odds(streamed, path), odds(whole, path))


def test_a_folder_of_parquet_files_in_chunks(table, tmp_path, small_chunks):
    frame, parts = pd.read_csv(table, dtype={"depot": str}), tmp_path / "parts"
    parts.mkdir()
    frame[:350].to_parquet(parts / "a.parquet")
    frame[350:].to_parquet(parts / "b.parquet")
    counted, whole = trained(parts, bins=10, sample_rows=100), trained(table, bins=10)
    assert np.array_equal(odds(counted, parts), odds(whole, table))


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
    remote = trained(table, bins=10, scheduler=cluster.address, sample_rows=sample_rows)
    assert np.array_equal(odds(remote, table), odds(trained(table, bins=10), table))


@pytest.mark.slow
def test_counting_outlives_a_worker_but_not_the_scheduler(table, tmp_path, monkeypatch):
    rows_of = Schema.rows_of

    def at_the_sixth_partition(fault):
        partitions = count(1)

        def encode(*args):
            if next(partitions) == 6:
                fault()
            return rows_of(*args)

        monkeypatch.setattr(Schema, "rows_of", encode)

    expected = odds(trained(table), table)
    monkeypatch.setattr(counting, "PARTITION_ROWS", 50)
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(2)
        at_the_sixth_partition(cluster.kill_worker)
        assert np.array_equal(odds(trained(table, scheduler=cluster.address), table), expected)
        at_the_sixth_partition(cluster.scheduler.kill)
        with pytest.raises(InputError, match="the scheduler was lost"):
            trained(table, scheduler=cluster.address)


def run_train(folder, rows, *flags, status=0):
    path = write_loans(folder / "loans.csv", rows)
    return invoke("train", path, "-o", folder / "model", *flags, status=status)


def flags_suggested(done):
    return [
        found
        for line in warnings_of(done)
        for found in re.findall(r"(?:with|so give) (--\w+ .+)$", line)
    ]


def test_the_estimate_is_that_of_scikit_learn_on_the_same_folds(tmp_path):
    done = run_train(tmp_path, loans(400), "-l", "nb:binning=quantile")
    model = read_model(tmp_path / "model")
    rows = read_training(tmp_path / "loans.csv", ReadOptions())
    table, areas, losses, tested = rows.table, [], [], []
    for train_rows, test_rows in Stratified(5).splits(table, 1):
        fold = fit_model(table.take(train_rows), parse_learner(str(model.learner)), rows.left_out)
        test = table.take(test_rows)
        chances = softmax(fold.fitted.log_scores(fold.schema.encode(test)), axis=1)
        areas.append(roc_auc_score(test.target.values, chances[:, 1]))
        tested.append((test.target.values, chances[:, 1]))
        losses.append(log_loss(test.target.values, chances))
    assert model.estimate["auc"] == pytest.approx(np.mean(areas))
    assert model.estimate["log_loss"] == pytest.approx(np.mean(losses))
    truth, said = map(np.concatenate, zip(*tested, strict=True))
    for cutoff in model.estimate["cutoffs"]:
        recalls = recall_score(truth, said >= cutoff["threshold"], average=None)
        assert [cutoff["specificity"], cutoff["sensitivity"]] == pytest.approx(recalls)
    top = np.argsort(-said)[:40]
    assert model.estimate["tenths"][0][:2] == pytest.approx([said[top].mean(), truth[top].mean()])
    assert f"{cutoff['sensitivity']:.1%}" in str(Model.load(tmp_path / "model").explain())
    low, high = model.estimate["auc_interval"]
    assert (
        f"AUC {np.mean(areas):.3f} for 'yes' (95% interval {low:.3f} to {high:.3f}" in done.stdout
    )
    assert re.search(r"--\n(late_payments|debt_ratio) +\d\.\d\d ", done.stdout)
    assert flags_suggested(done) == []


def test_a_large_table_is_tested_once_on_a_sample_and_says_so(tmp_path, monkeypatch):
    for name, value in {"_MOST_ROWS": 500, "_MANY_ROWS": 300, "_MANY_POSITIVES": 20}.items():
        monkeypatch.setattr(estimate, name, value)
    assert (
        "training on 400 rows and testing on 100 others, on a sample of 500 of the 700 rows"
        in run_train(tmp_path, loans(700), "-l", "nb").stdout
    )


@pytest.mark.parametrize(
    ("name", "spelled"), [("customer", "C{:04}"), ("client_id", "{}"), ("x", "{}"), ("x", "{}th")]
)
def test_a_customer_on_both_sides_is_noticed_and_kept_apart(name, spelled, tmp_path):
    generator = np.random.default_rng(1)
    people = [
        {
            name: spelled.format(7 * at),
            **dict(zip("pqrstuv", row[1:], strict=True)),
            "bad": row[0] < "d",
        }
        for at, row in enumerate(generator.choice(list("abcdefgh"), (150, 8)))
    ]
    rows = [{"visit": at // 150, **people[at % 150]} for at in generator.permutation(750)]
    assert f"--group {name}" in flags_suggested(run_train(tmp_path, rows, "-l", "hnb"))
    assert read_model(tmp_path / "model").estimate["auc"] > 0.95
    assert flags_suggested(run_train(tmp_path, rows, "-l", "hnb", "--group", name.upper())) == []
    model = read_model(tmp_path / "model")
    assert model.estimate["auc_interval"][0] < 0.5 < model.estimate["auc_interval"][1]
    assert model.schema.left_out == {name: "the group column"}


@pytest.mark.parametrize(("order", "spelled"), [(1, "%Y-%m-%d"), (-1, "%Y-%m-%d"), (1, "%Y-%m")])
def test_a_rule_that_ends_shows_in_the_latest_period(order, spelled, tmp_path):
    rows = loans(900, without=("reminders_sent",))
    rows = [{**row, "issued": row["issued"].strftime(spelled)} for row in rows]
    for row, outcome in zip(rows[750:], loans(150, seed=9), strict=True):
        row["defaulted"] = outcome["defaulted"]
    assert flags_suggested(run_train(tmp_path, rows[::order], "-l", "nb")) == ["--time issued"]
    done = run_train(tmp_path, rows[::order], "-l", "nb", "--time", "issued")
    found = read_model(tmp_path / "model").estimate
    assert found["latest_auc"] < 0.6 < found["auc"]
    assert "5 periods of 'issued'" in done.stdout
    assert flags_suggested(done) == []


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        (lambda at, bad: at % 9 + 8 * bad, "alone nearly gives"),
        (lambda at, bad: "" if bad else at % 50 / 7, "alone nearly gives"),
        (lambda at, bad: ["paid", "open", "lost"][2 if bad else at % 2], "alone nearly gives"),
        (lambda at, bad: int(np.exp(8 + at * 211 % 701 / 100)), None),
    ],
)
def test_a_column_that_nearly_gives_the_class_is_named(cell, fault, tmp_path):
    rows = [{"x 1": cell(at, r["defaulted"] == "yes"), **r} for at, r in enumerate(loans(300))]
    done = run_train(tmp_path, rows, "-l", "nb")
    assert flags_suggested(done) == (['--drop "x 1"'] if fault else [])
    assert not fault or f"column 'x 1' {fault}" in done.stderr


def test_the_model_remembers_its_positive_class_and_passes_over_a_stray(tmp_path):
    rows = loans(200)
    rows[7]["defaulted"] = "maybe"
    for flags, label in (((), "yes"), (("--positive", "No"), "no")):
        assert f"for {label!r}" in run_train(tmp_path, rows, "-l", "nb", *flags).stdout
        ranking = invoke("rank", tmp_path / "model", tmp_path / "loans.csv", "--top", 1).stdout
        assert ranking.splitlines()[1].split(",")[3] == label


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_the_default_is_a_scorecard_that_obeys_its_flags(positive, tmp_path):
    flags = ("--pairs", 0, "--monotone", "Age=down", "--cuts", "amount=4000, 9000")
    assert (
        "Trained scorecard"
        in run_train(tmp_path, loans(200), "--positive", positive, *flags).stdout
    )
    model = read_model(tmp_path / "model")
    assert model.schema.attributes[model.schema.names.index("amount")].cuts == (4000, 9000)
    assert not model.pairs
    (row,) = loans(1)
    ages = write_loans(tmp_path / "ages.csv", [{**row, "age": age} for age in range(18, 80)])
    assert (np.diff(odds(model, ages)) <= 1e-12).all()


def test_the_reason_for_no_estimate_is_the_true_one(tmp_path):
    rows = [{"ward": row["defaulted"], **row} for row in loans(100)]
    assert (
        "no fold by 'ward' has" in run_train(tmp_path, rows, "-l", "nb", "--group", "ward").stdout
    )
    assert "it takes 5 rows that are 'yes'" in run_train(tmp_path, loans(9), "-l", "nb").stdout


def test_a_users_learner_is_found_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(SCRIPT.parent)
    done = run_train(tmp_path, loans(100), "-l", "weighted_nb.WeightedNB")
    assert "Trained weighted_nb.WeightedNB" in done.stdout


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--binning", "mdl"), "give -l tuned-hnb"),
        (("--bins", 4), "--bins does not apply to scorecard"),
        (("-l", "nb", "--cuts", "age=30"), "give -l scorecard"),
        (("--cuts", "age=young"), "like 25,65"),
        (("--cuts", "age=nan"), "like 25,65"),
        (("--cuts", "amount=5,000"), "no thousands separators"),
        (("--cuts", "amount=2,500,7,500"), "no thousands separators"),
        (("--monotone", "up"), "like NAME=up"),
        (("--monotone", "aeg=up"), "is no predictor"),
        (("--time", "age", "--group", "region"), "keep one"),
        (("--time", "region"), "no order in time"),
        (("--positive", "maybe"), "choose from no, yes"),
    ],
)
def test_flags_that_cannot_be_met(flags, complaint, tmp_path):
    assert complaint in run_train(tmp_path, loans(60), *flags, status=2).stderr.splitlines()[-1]
    assert not (tmp_path / "model").exists()


def test_weights_do_not_split_the_rows():
    random = np.random.default_rng(0)
    rows = [
        {"x": x, "w": random.uniform(1, 2), "y": "ab"[int(x > 0)]} for x in random.normal(size=60)
    ]
    model = train(rows, learner="nb", weight="w")
    assert model.estimate["method"].startswith("5-fold cross-validation")
    assert "'w'" not in model.estimate["method"]
