"""ONNX, PMML, SQL and Java are run in real engines, and must give what ``rank`` gives."""

import atexit
import json
import zipfile
from functools import cache
from pathlib import Path

import arff
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from lxml import etree

from tests.bureau import JOB, OPTIONS, awkward_files, credit_files
from tests.commands import run
from tests.export.test_sql import ENGINES, TABLE, every_engine
from tests.plugin import wekas
from weka_hnb import InputError, train
from weka_hnb.registry import LEARNERS

TWO, THREE = ("good", "bad"), ("good", "late", "<bad>")
LOOKUPS = ["scorecard", "scorecard:lines=25", "nb", "tan:missing=skip", "kdb:bins=3"]


@cache
def trained(learner, classes, unknown=None):
    options = OPTIONS if learner.startswith("scorecard") else {"missing": "-1", "use_dates": True}
    return train(credit_files(900, 0, classes), learner=learner, unknown=unknown, **options)


def ranked(model, new, **options):
    return model.rank(new, **options).to_frame().sort_values("row", ignore_index=True)


def as_numbers_and_text(new):
    """A date goes as milliseconds since 1970."""
    dates = new.select_dtypes("datetime")
    return new.assign(**{n: (dates[n] - pd.Timestamp(0)) / pd.Timedelta(1, "ms") for n in dates})


def by_onnx(model, new, folder):
    model.export(folder / "m.onnx")
    onnx.checker.check_model(folder / "m.onnx", full_check=True)
    session, new = onnxruntime.InferenceSession(folder / "m.onnx"), as_numbers_and_text(new)
    feed = {
        each.name: new[each.name].fillna("").to_numpy(object)
        if each.type == "tensor(string)"
        else new[each.name].to_numpy(float)
        for each in session.get_inputs()
    }
    found = dict(zip((x.name for x in session.get_outputs()), session.run(None, feed), strict=True))
    classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    chances = pd.DataFrame(found.pop("probabilities"), columns=classes).add_prefix("p_")
    return chances.assign(**found)


def by_pmml(model, new, folder):
    jpmml = pytest.importorskip("jpmml_evaluator")
    model.export(folder / "m.pmml")
    _pmml_schema(jpmml).assertValid(etree.parse(folder / "m.pmml"))
    evaluator = jpmml.make_evaluator(str(folder / "m.pmml"), _own_jvm(), lax=False, transpile=False)
    inputs = as_numbers_and_text(new)[model.columns]
    scores, _ = evaluator.verify().evaluateAll(inputs, error_col=None)
    return scores


@cache
def _pmml_schema(jpmml):
    """The schema of PMML 4.4 is in one of JPMML's jars."""
    [jar] = Path(jpmml.__file__).parent.glob("**/pmml-model-[0-9]*.jar")
    return etree.XMLSchema(etree.fromstring(zipfile.Path(jar, "pmml.xsd").read_bytes()))


@cache
def _own_jvm():
    """Left to itself, it would outlive the tests."""
    from jpmml_evaluator.py4j import Py4JBackend

    backend = Py4JBackend()
    atexit.register(Py4JBackend.destroyGateway)
    return backend


def by_sql(engine, model, new, **options):
    kinds = {"f": "float8", "i": "integer"}
    types = {"n": "integer"} | {name: kinds.get(new[name].dtype.kind, "text") for name in new}
    cells = new.astype(dict.fromkeys(new.select_dtypes("datetime"), str)).astype(object)
    rows = cells.where(new.notna(), None).reset_index().to_numpy().tolist()
    header, rows = ENGINES[engine](types, rows, model.to_sql(engine, TABLE, **options), TABLE)
    return pd.DataFrame(rows, columns=header).sort_values("n", key=pd.to_numeric, ignore_index=True)


def by_weka(flags, past, new, folder):
    """Weka trains on the same rows, and Java scores. Its positive class is the last."""
    both = pd.concat([past, new]).rename(columns={JOB: "job"})
    both["opened"] = both["opened"].dt.strftime("%Y-%m-%dZ")
    labels = {name: sorted(both[name].dropna().unique()) for name in ("job", "home")}
    labels["outcome"] = list(TWO)
    attributes = [(name, labels.get(name, "NUMERIC")) for name in both]
    cells = both.astype(object).where(both.notna(), None).to_numpy().tolist()
    for name, rows in (("past", cells[: len(past)]), ("new", cells[len(past) :])):
        text = arff.dumps({"relation": name, "attributes": attributes, "data": rows})
        dated = text.replace(
            "opened NUMERIC", "opened DATE yyyy-MM-ddX"
        )  # the library has no dates
        (folder / f"{name}.arff").write_text(dated)
    run("plugin", "install", env=wekas.settings(folder))
    files = ("-t", folder / "past.arff", "-T", folder / "new.arff")
    chances = wekas.probabilities(folder, "weka.Run", ".PyScorecard", *flags.split(), *files)
    return pd.DataFrame(chances, columns=TWO).add_prefix("p_")


def assert_equal_scores(found, expected):
    names = expected.filter(regex="^(score|points|p_.*)$").columns
    np.testing.assert_allclose(found[names].astype(float), expected[names], atol=1e-9)


@pytest.mark.parametrize("classes", [TWO, THREE])
@pytest.mark.parametrize(
    "learner",
    [*LEARNERS, "scorecard:lines=25", "hnb:missing=skip", "aode:missing=skip,min_frequency=60"],
)
def test_onnx(learner, classes, tmp_path):
    model = trained(learner, classes)
    new = awkward_files(model)
    new.loc[70, ["bureau", "debt"]], new.loc[71] = np.inf, None
    assert_equal_scores(by_onnx(model, new, tmp_path), ranked(model, new))


@pytest.mark.slow
@pytest.mark.parametrize("classes", [TWO, THREE])
@pytest.mark.parametrize("learner", LOOKUPS)
def test_pmml(learner, classes, tmp_path):
    model = trained(learner, classes)
    new = awkward_files(model)
    found, expected = by_pmml(model, new, tmp_path), ranked(model, new, reasons="for")
    has_reason_codes = "<Scorecard" in (tmp_path / "m.pmml").read_text("utf-8")
    assert has_reason_codes == ("lines" in learner and classes == TWO)
    assert_equal_scores(found, expected)
    if has_reason_codes:
        first = zip(
            expected.reason_1.fillna(""), expected.reason_2.fillna(""), found.reason_1, strict=True
        )
        clear = [
            (ours, theirs)
            for ours, second, theirs in first
            if ours.split("(")[-1] != second.split("(")[-1]
        ]
        assert len(clear) > 100
        assert all(ours.startswith(theirs.partition(":")[0]) for ours, theirs in clear)


@every_engine
@pytest.mark.parametrize(("classes", "reasons"), [(TWO, "for"), (THREE, "both")])
@pytest.mark.parametrize("learner", LOOKUPS[:4])
def test_sql_gives_the_reasons_of_rank(engine, learner, classes, reasons):
    model = trained(learner, classes)
    new = awkward_files(model).assign(opened=lambda rows: rows.opened.astype(str))
    found, expected = (
        by_sql(engine, model, new, reasons=reasons),
        ranked(model, new, reasons=reasons),
    )
    assert_equal_scores(found, expected)
    for name in ("reason_1", "reason_2", "reason_3"):
        assert as_rounded(found[name]) == as_rounded(expected[name])


def as_rounded(reasons):
    """Each engine has its own way to write a cell's number."""
    cell = r"(?<== )-?\d+\.\d+"
    return list(reasons.fillna("").str.replace(cell, lambda x: f"{float(x[0]):.9g}", regex=True))


@every_engine
def test_a_decimal_or_a_lookalike_is_its_label_and_score_is_ours(engine):
    rows = {"grade": [2, 10, 0, 2.5] * 9, "job": ["a-b", "c d", "e"] * 12, "SCORE": range(36)}
    past = pd.DataFrame(rows).assign(y=list("aabababbbbab") * 3)
    model = train(past, learner="nb", nominal="grade")
    query = f"SELECT score FROM ({model.to_sql(engine, TABLE)[:-2]}) AS scored;"
    types = {
        "grade": "text" if engine == "sqlite" else "decimal(12,5)",
        "job": "text",
        "SCORE": "integer",
    }
    cells = [
        ["2.00000", "a\u2011b", 0],
        ["10.00000", "c\u202fd", 1],
        ["0.00000", "e\xad", 2],
        ["2.50000", "a-b", 3],
    ]
    _, found = ENGINES[engine](types, cells, query, TABLE)
    np.testing.assert_allclose(np.array(found, float).ravel(), ranked(model, past[:4]).score)


@pytest.mark.slow
def test_one_table_from_training_through_sign_off_to_every_engine(tmp_path):
    model = trained("scorecard:lines=25", TWO, "worst")
    found = model.evaluate(
        credit_files(1500, 5), by="home", capacity="20%", against=trained("nb:bins=10", TWO)
    )
    assert found.against["auc_difference_interval"][0] > 0
    new = awkward_files(model)
    engines = [by_sql(each, model, new) for each in ("sqlite", "duckdb")]
    for scored in (*engines, by_onnx(model, new, tmp_path), by_pmml(model, new, tmp_path)):
        assert_equal_scores(scored, ranked(model, new))
    flags = "-lines 25 -special bureau=9998,9999 -missing -1 -unknown worst"
    in_java = by_weka(flags, credit_files(900, 0), new, tmp_path)
    assert_equal_scores(ranked(model, new), in_java)


def in_engine(engine, model, new, folder):
    if engine in ENGINES:
        return by_sql(engine, model, new)
    return {"onnx": by_onnx, "pmml": by_pmml}[engine](model, new, folder)


ALL_ENGINES = [*ENGINES, "onnx", pytest.param("pmml", marks=pytest.mark.slow)]


@pytest.mark.parametrize("engine", ALL_ENGINES)
def test_a_padded_or_recased_label_is_that_label(engine, tmp_path):
    labels = ["Self Employed", "part-time", "Zürich", "a.(b", "AA", "Aa", "aa"]
    at = np.arange(700) % 7
    past = pd.DataFrame(
        {"job": np.array(labels)[at], "y": np.where(np.arange(700) < 90 * at, *"ab")}
    )
    model = train(past, learner="nb:missing=skip")
    typed = [" self EMPLOYED  ", "Self\u00a0Employed\t", "PART\u2011time ", " zürich", "A.(B "]
    new = pd.DataFrame({"job": [*typed, " AA", "Aa ", " aa ", "aA", "ax(b", " ", None]})
    expected = ranked(model, new)
    assert expected.score.nunique() == 8
    assert_equal_scores(in_engine(engine, model, new, tmp_path), expected)


@pytest.mark.parametrize("engine", ALL_ENGINES)
@pytest.mark.parametrize("learner", ["scorecard:lines=25,higher_is=safer", "scorecard", "tan"])
def test_unknown_is_worst_in_every_engine(engine, learner, tmp_path):
    model = trained(learner, TWO, "worst")
    new = awkward_files(model)
    assert_equal_scores(in_engine(engine, model, new, tmp_path), ranked(model, new))


@pytest.mark.slow
def test_pmml_turns_its_points_but_not_its_reason_codes(tmp_path):
    riskier, safer = (trained(f"scorecard:lines=25{x}", TWO) for x in ("", ",higher_is=safer"))
    up, down = (by_pmml(each, awkward_files(riskier), tmp_path) for each in (riskier, safer))
    assert list(down.points - 600) == list(600 - up.points)
    assert down.reason_1.equals(up.reason_1)


@pytest.mark.slow
def test_pmml_takes_nan_for_a_gap(tmp_path):
    jpmml = pytest.importorskip("jpmml_evaluator")
    model = train(credit_files(900, 0)[["debt", "outcome"]], learner="nb:missing=skip")
    model.export(tmp_path / "m.pmml")
    evaluator = jpmml.make_evaluator(str(tmp_path / "m.pmml"), _own_jvm(), transpile=False)
    found = evaluator.evaluate({"debt": np.nan}, nan_as_missing=False)
    assert found["score"] == pytest.approx(ranked(model, [{"debt": None}]).score[0])


@pytest.mark.parametrize("engine", ALL_ENGINES)
def test_an_empty_card(engine, tmp_path):
    past = pd.DataFrame({"x": [1, 2, 3, 4] * 20, "y": list("aaaabbbb") * 10})
    model = train(past, lines=5)
    model.export(tmp_path / "m.xlsx")
    assert_equal_scores(in_engine(engine, model, past[["x"]], tmp_path), ranked(model, past))


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="only as ONNX"):
        trained("hnb", TWO).export(tmp_path / "m.pmml")
    with pytest.raises(InputError, match="only a card has settings"):
        trained("scorecard", TWO).export(tmp_path / "m.toml")
    with pytest.raises(InputError, match="control character"):
        train(pd.DataFrame({"x": ["a\1", "b"] * 9, "y": [0, 1] * 9})).export(tmp_path / "m.pmml")
    assert not list(tmp_path.iterdir())
