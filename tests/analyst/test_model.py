"""The Python face: each call gives what its command gives, from a file or a frame."""

import inspect
import io
import json
import pickle
import re

import click
import pandas as pd
import polars as pl
import pytest

from tests.loans import invoke, loans, warnings_of, write_loans
from weka_hnb import HNB, InputError, Model, train
from weka_hnb.analyst.train import learner_options
from weka_hnb.cli import main

READERS = {"path": str, "pandas": pd.read_csv, "polars": pl.read_csv}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loans")
    write_loans(folder / "past.csv", loans(400, without=("issued", "income", "debt_ratio")))
    write_loans(folder / "new.csv", loans(120, seed=2, without=("issued", "income", "debt_ratio")))
    flags = ("--drop", "reminders_sent", "--positive", "yes", "--pairs", 0)
    invoke("train", folder / "past.csv", *flags, "-o", folder / "m.hnb")
    return folder


@pytest.fixture
def model(folder):
    return Model.load(folder / "m.hnb")


@pytest.mark.parametrize("kind", READERS)
def test_a_frame_gives_the_ranking_of_the_command(kind, folder):
    past, new = (READERS[kind](folder / name) for name in ("past.csv", "new.csv"))
    frame = train(past, positive="yes", drop="reminders_sent", pairs=0).rank(new).to_frame()
    assert isinstance(frame, pl.DataFrame if kind == "polars" else pd.DataFrame)
    written = pd.read_csv(io.StringIO(invoke("rank", folder / "m.hnb", folder / "new.csv").stdout))
    ours = frame.to_pandas() if kind == "polars" else frame
    pd.testing.assert_frame_equal(ours, written, check_dtype=False)


@pytest.mark.parametrize("kind", READERS)
def test_an_evaluation_is_the_json_of_the_command(kind, model, folder, tmp_path):
    found = model.evaluate(READERS[kind](folder / "new.csv"), by="region", capacity="10%")
    flags = ("--by", "region", "--capacity", "10%", "--json")
    printed = json.loads(invoke("evaluate", folder / "m.hnb", folder / "new.csv", *flags).stdout)
    assert found.to_dict() == printed
    assert (found.auc, found.threshold) == (printed["auc"], printed["cutoff"]["threshold"])
    assert list(found.to_frame().auc.dropna()) == [
        s["auc"] for s in printed["segments"] if s["auc"]
    ]
    found.save(tmp_path / "found.json")
    assert json.loads((tmp_path / "found.json").read_text()) == printed


def test_a_frames_own_columns_keep_their_types_and_a_files_codes_their_digits(model, folder):
    new = pd.read_csv(folder / "new.csv")[:3].set_axis(["a", "a", "b"])
    new = new.assign(score=["=1", "", "x"], day=pd.Timestamp("2024-02-29"))
    new = new.assign(zip=["007", "008", "009"], code=["401.10", "401.1", "3.5"])
    ranked = model.rank(new).to_frame().sort_values("row")
    assert list(ranked.input_score) == ["=1", "", "x"]
    assert ranked.day.dtype == new.day.dtype
    new.to_csv(folder / "codes.csv", index=False)
    ranked = model.rank(folder / "codes.csv").to_frame("polars").sort("row")
    assert ranked.select("zip", "code", "age").to_dict(as_series=False) == new[
        ["zip", "code", "age"]
    ].to_dict("list")


def test_results_carry_the_warnings_that_the_terminal_shows(folder, model, tmp_path):
    done = invoke("train", folder / "past.csv", "-l", "nb", "-o", tmp_path / "m.hnb")
    warnings = train(folder / "past.csv", learner="nb").warnings
    assert len(warnings) == len(warnings_of(done))
    assert re.search("'reminders_sent' alone .* drop='reminders_sent'", " ".join(warnings))

    in_cents = pd.read_csv(folder / "new.csv").assign(amount=lambda rows: 100 * rows.amount)
    in_cents.to_csv(path := tmp_path / "cents.csv", index=False)
    for name in ("rank", "evaluate", "explain"):
        result, shown = (
            getattr(model, name)(path),
            warnings_of(invoke(name, folder / "m.hnb", path)),
        )
        assert "'amount' is outside its training range" in shown[0]
        assert [f"warning: {each}" for each in result.warnings] == shown
    assert "outside its training range" in model.rank(path)._repr_html_()


def test_a_notebook_shows_users_text_as_text():
    rows = pd.DataFrame({"<b>x": ["<img>", "<u>"] * 20, "y": ["<i>a", "b"] * 20})
    model = train(rows, learner="nb")
    for shown in (model, model.rank(rows), model.evaluate(rows, by="<b>x")):
        assert re.search("&lt;(img|u)&gt;", shown._repr_html_())
        assert not re.search("<(img|u|i)>|<b>x", shown._repr_html_())
        assert re.search("<(img|u|i)>", repr(shown))


def test_an_explanations_steps_add_up_to_the_rankings_scores(model, folder):
    steps = model.explain(folder / "new.csv", top=5).to_frame()
    best = model.rank(folder / "new.csv", top=5).to_frame()
    assert list(steps.groupby("row", sort=False).effect.sum()) == pytest.approx(list(best.score))


def test_an_estimators_model_ranks_as_it_predicts(folder):
    X = pd.read_csv(folder / "past.csv").drop(columns="loan")
    fitted = HNB().fit(X.drop(columns="defaulted"), X.defaulted == "yes")
    ranked = fitted.model_.rank(X.drop(columns="defaulted"), positive=True).to_frame()
    expected = fitted.decision_function(X.drop(columns="defaulted"))
    assert list(ranked.sort_values("row").score) == pytest.approx(list(expected))


def test_a_model_can_be_pickled(model, folder):
    again = pickle.loads(pickle.dumps(model))
    assert again.evaluate(folder / "new.csv").auc == model.evaluate(folder / "new.csv").auc


@pytest.mark.parametrize("name", ["train", "rank", "evaluate", "explain"])
def test_each_flag_is_an_argument(name):
    command = main.commands[name]
    flags = [each for each in command.get_params(click.Context(command)) if each.opts[0][0] == "-"]
    arguments = {*inspect.signature(train if name == "train" else getattr(Model, name)).parameters}
    if name == "train":
        arguments |= learner_options().keys()
    assert {flag.name for flag in flags} - arguments <= {"help", "_click_default_help", "as_json"}


@pytest.mark.parametrize(
    ("call", "options", "named"),
    [
        ("train", {"class_name": "outcome"}, "class_name="),
        ("train", {"positive": "maybe"}, "positive="),
        ("train", {"drop": ["agee"]}, "drop='agee' .* did you mean 'age'"),
        ("train", {"time": "when"}, "time="),
        ("train", {"weight": "w"}, "weight="),
        ("train", {"learner": "nb", "pairs": 2}, "pairs= does not apply"),
        ("train", {"monotone": {"age": "sideways"}}, "monotone="),
        ("train", {"positiv": "yes"}, "did you mean 'positive'"),
        ("rank", {"top": 0}, "top="),
        ("rank", {"reasons": "against"}, "reasons="),
        ("evaluate", {"by": "county"}, "by="),
        ("evaluate", {"capacity": 0.1}, "capacity="),
        ("evaluate", {"cost_miss": 3}, "cost_false_alarm="),
        ("evaluate", {"against": HNB()}, "against="),
        ("explain", {"where": {"customer": 1}}, "where="),
    ],
)
def test_an_error_names_the_argument(call, options, named, model, folder):
    function = train if call == "train" else getattr(model, call)
    with pytest.raises(InputError, match=named) as refusal:
        function(folder / "past.csv", **options)
    assert "--" not in str(refusal.value)


def test_saving_never_loses_an_input(model, folder):
    with pytest.raises(InputError, match="would be lost"):
        model.rank(folder / "new.csv").save(folder / "new.csv")
