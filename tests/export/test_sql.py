"""The exported query is run in real databases, and must give what ``rank`` gives."""

import csv
import io
import math
import os
import sqlite3
import subprocess
import uuid
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from tests.loans import invoke
from weka_hnb import InputError, Model
from weka_hnb.io.read import read_table
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.file import read_model, write_model

VERSION_1 = Path(__file__).parents[1] / "scoring" / "version_1"
TABLE = 'new "rows"; DROP TABLE x; --'
JOB, AMOUNT = 'job\'s "title"; --', "amount\\ (%s, :x, ?)"
JOBS = ["O'Hara", 'say "hi"; --', "back\\slash\\", "Zürich", "two\nlines", "ab", "Ab", "NA", "$$"]


def name(text):
    return '"' + text.replace('"', '""') + '"'


def definition(types, table):
    columns = ", ".join(f"{name(column)} {kind}" for column, kind in types.items())
    return f"CREATE TABLE {name(table)} ({columns})"


def in_process(connection, types, rows, query, table):
    with closing(connection):
        connection.execute(definition(types, table))
        marks = ", ".join([f"({', '.join('?' * len(types))})"] * len(rows))
        cells = [cell for row in rows for cell in row]
        connection.execute(f"INSERT INTO {name(table)} VALUES {marks}", cells)
        cursor = connection.execute(query)
        return [each[0] for each in cursor.description], cursor.fetchall()


def in_postgresql(types, rows, query, table, database=None):
    lines = (
        ",".join("" if cell is None else name(str(cell)) for cell in row) + "\n" for row in rows
    )
    schema = f"test_{uuid.uuid4().hex}"
    script = (
        f"BEGIN; CREATE SCHEMA {schema}; SET search_path = {schema}; SET TIME ZONE 'Asia/Tokyo';\n"
        f"SET standard_conforming_strings = off; {definition(types, table)};\n"
        f"COPY {name(table)} FROM STDIN (FORMAT csv);\n{''.join(lines)}\\.\n{query}ROLLBACK;"
    )
    header, *result = csv.reader(io.StringIO(psql(script, database)))
    return header, result


def psql(script, database=None):
    if not (url := os.environ.get("WEKA_HNB_TEST_POSTGRES")):
        pytest.skip("set WEKA_HNB_TEST_POSTGRES to a server's URL, as .ci/run does")
    if database:
        url = f"{url.rpartition('/')[0]}/{database}"
    done = subprocess.run(
        ["psql", "--no-psqlrc", "--quiet", "--csv", "--set=ON_ERROR_STOP=1", url],
        input=script.encode(),
        capture_output=True,
        env={**os.environ, "PGCLIENTENCODING": "UTF8"},
        check=False,
    )
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return done.stdout.decode()


ENGINES = {
    "sqlite": lambda *job: in_process(sqlite3.connect(":memory:"), *job),
    "duckdb": lambda *job: in_process(duckdb.connect(), *job),
    "postgresql": in_postgresql,
}
every_engine = pytest.mark.parametrize("engine", ENGINES)


def queried(engine, model, types, rows, positive=None):
    Model.load(model).export(model.with_suffix(".sql"), positive=positive, sql=engine, table=TABLE)
    query = model.with_suffix(".sql").read_bytes().decode()
    return ENGINES[engine](types, rows, query, TABLE)


def assert_equals_rank(engine, model, types, rows, positive=None):
    """Returns the scores."""
    types, rows = {"n": "integer", **types}, [[at, *row] for at, row in enumerate(rows, 1)]
    with model.with_name("new.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([types, *rows])
    Model.load(model).rank(
        model.with_name("new.csv"), output=model.with_name("out.csv"), positive=positive
    )
    expected = pd.read_csv(model.with_name("out.csv"))
    added = ["score", *(f"p_{label}" for label in read_model(model).schema.class_labels)]
    header, result = queried(engine, model, types, rows, positive)
    assert header == [*types, *added]
    found = np.array([row[len(types) :] for row in sorted(result, key=lambda row: int(row[0]))])
    np.testing.assert_allclose(
        found.astype(float), expected.sort_values("row")[added], rtol=0, atol=1e-9
    )
    return found[:, 0].astype(float)


def saved(frame, learner, folder):
    write_model(fit_model(read_table(frame, name="past"), parse_learner(learner)), folder / "m.hnb")
    return folder / "m.hnb"


def past(classes, rows=600):
    random = np.random.default_rng(0)
    job, code = random.integers(len(JOBS), size=rows), random.integers(3, size=rows)
    amount, late = random.normal(0, 1, rows), random.poisson(1.5, rows)
    days = random.integers(400, size=rows)
    risk = 3 * amount * (job % 2 - 0.5) + amount + late / 2 + code / 2 + days / 200
    risk += random.normal(0, 0.5, rows)
    return pd.DataFrame(
        {
            JOB: np.where(random.random(rows) < 0.1, None, np.array(JOBS)[job]),
            AMOUNT: np.where(random.random(rows) < 0.1, np.nan, amount),
            "select": late,
            "code": pd.Categorical(code),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "y": pd.qcut(risk, len(classes), classes).astype(str),
        }
    )


@every_engine
@pytest.mark.parametrize(
    ("learner", "classes"),
    [
        ("scorecard", ["no", 'it\'s "so"; --']),
        ("scorecard", ["a", "b", "c"]),
        ("nb:missing=skip", ["no", "yes"]),
        pytest.param("sbc", ["no", "yes"], marks=pytest.mark.slow),
        pytest.param("docs.examples.weighted_nb.WeightedNB", ["no", "yes"], id="own"),
        ("tan", ["a", "b", "c"]),
        pytest.param("kdb:k=3,bins=4,missing=skip", ["no", "yes"], marks=pytest.mark.slow),
    ],
)
def test_awkward_names_and_values(engine, learner, classes, tmp_path):
    model = saved(past(classes), learner, tmp_path)
    cuts = read_model(model).schema.attributes[1].cuts
    amounts = [None, math.inf, math.nan, -1e300, *cuts, *np.nextafter(cuts, np.inf).tolist()]
    jobs = [*JOBS, None, "", "?", "unseen", " o'hara\t", "ZÜRICH", "AB", "na", "back\\slash"]
    lates = [0, 1, 2, 3, None, 99, -5]
    codes = [0.0, 1.0, 2.0, 7.0, None]
    days = [None, *(str(date(2019, 12, 1) + timedelta(at)) for at in range(0, 500, 11))]
    columns = jobs, amounts, lates, codes, days
    rows = [[each[at % len(each)] for each in columns] for at in range(len(amounts) + 40)]
    types = {JOB: "text", AMOUNT: "float8", "select": "integer", "code": "float8", "day": "date"}
    scores = assert_equals_rank(engine, model, types, rows, classes[1])
    assert len(set(scores)) > 20


@pytest.mark.parametrize("encoding", ["LATIN1", "WIN1252", "SQL_ASCII"])
def test_postgresql_in_another_encoding(encoding, tmp_path):
    labels = ["Zürich", "voilà í", "plain text", "Łódź"]
    frame = pd.DataFrame({"town": np.repeat(labels, 5), "y": list("aaaabaaabbabbbbbbbbb")})
    model = Model.load(saved(frame, "nb:missing=skip", tmp_path))
    towns = [*labels[:3], " zürich ", "elsewhere"]
    database = f"test_{uuid.uuid4().hex}"
    psql(f"CREATE DATABASE {database} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
    try:
        query, rows = model.to_sql("postgresql", "t", reasons="both"), [[x] for x in towns]
        _, found = in_postgresql({"town": "text"}, rows, query, "t", database)
    finally:
        psql(f"DROP DATABASE {database}")
    expected = model.rank(pd.DataFrame({"town": towns})).to_frame().sort_values("row")
    assert [float(row[1]) for row in found] == pytest.approx(expected.score.tolist())


@every_engine
def test_columns_of_other_types(engine, tmp_path):
    frame = pd.DataFrame({"x": np.arange(11) / 10, "y": list("aababbbabaa")})
    frame = frame.assign(flag=frame.x > 0.4, at=pd.date_range("2020-01-01", periods=11, freq="h"))
    model = saved(frame[["x", "flag", "at", "y"]], "nb", tmp_path)
    times = ["2020-01-01 03:00:00", "2020-01-01T09:30:00+05:30", "2020-01-01T04:00:00.001Z", None]
    rows = [[x, at % 2 == 0, times[at % 4]] for at, x in enumerate(frame.x.tolist())]
    for kind in ("real", "numeric(5, 2)"):
        assert_equals_rank(engine, model, {"x": kind, "flag": "boolean", "at": "text"}, rows)
    texts = dict.fromkeys(["x", "flag", "at"], "text")
    cells = ["0.3", " 0.5", ".7", "1e-1", "", "NA", "?", None]
    assert_equals_rank(engine, model, texts, [[x, "TRUE", "NA"] for x in cells])
    with pytest.raises((sqlite3.Error, duckdb.Error, RuntimeError), match="4,500"):
        queried(engine, model, texts, [["4,500", "true", None]])


@every_engine
@pytest.mark.filterwarnings("ignore:.*rate")
def test_columns_that_an_import_has_retyped(engine, tmp_path):
    frame = pd.DataFrame({"word": ["Yes", "No", "No"], "bit": [1, 0, 0], "zip": ["01", "02", "02"]})
    model = saved(frame.assign(rate=["5%", "12.3%", "15%"], y=list("abb")), "nb", tmp_path)
    types = {"word": "boolean", "bit": "boolean", "zip": "integer", "rate": "float8"}
    for high, low in ((0.15, 0.05), (15, 5)):  # fractions, or percentages that lost their signs
        rows = [[False, False, 2, high] for _ in range(5)]
        rows[1][0], rows[2][1], rows[3][2], rows[4][3] = True, True, 1, low
        scores = assert_equals_rank(engine, model, types, rows, "a")
        assert (scores[1:] > scores[0]).all()


@every_engine
@pytest.mark.parametrize("classes", [["no", "yes"], ["a", "b", "c"]])
def test_huge_scores(engine, classes, tmp_path):
    path = saved(past(classes)[["select", "y"]], "nb", tmp_path)
    model = read_model(path)
    (part,) = model.fitted.form.parts
    form = replace(model.fitted.form, parts=(replace(part, log_values=part.log_values * 3000),))
    write_model(replace(model, fitted=replace(model.fitted, form=form)), path)
    scores = assert_equals_rank(engine, path, {"select": "integer"}, [[0], [2], [5]], classes[-1])
    assert scores.min() < -800
    assert scores.max() > 800


@pytest.mark.slow
@every_engine
@pytest.mark.parametrize(
    ("columns", "classes", "labels"), [(1050, 2, 3), (2, 300, 3), (1, 2, 4000)]
)
def test_more_than_an_expression_can_hold(engine, columns, classes, labels, tmp_path):
    random = np.random.default_rng(1)
    cells = np.char.add("v", random.integers(labels, size=(3 * labels + 900, columns)).astype(str))
    frame = pd.DataFrame(cells).add_prefix("x")
    y = [f"c{at % classes}" for at in range(len(frame))]
    model = saved(frame.assign(y=y), "nb", tmp_path)
    assert_equals_rank(engine, model, dict.fromkeys(frame, "text"), cells[:5].tolist())


@every_engine
def test_a_model_that_uses_no_column(engine, tmp_path):
    model = saved(pd.DataFrame({"x": list("ppp"), "y": list("abb")}), "sbc", tmp_path)
    assert_equals_rank(engine, model, {"x": "text"}, [["p"], ["q"]])


@every_engine
def test_a_model_of_version_1(engine, tmp_path):
    model = tmp_path / "kdb.model"
    model.write_bytes((VERSION_1 / "kdb.model").read_bytes())
    attributes = read_model(model).schema.attributes
    types = {each.name: "text" if each.kind == "nominal" else "float8" for each in attributes}
    values = [[None, *(each.labels or each.cuts)] for each in attributes]
    rows = [[each[at % len(each)] for each in values] for at in range(12)]
    assert_equals_rank(engine, model, types, rows)


def test_the_command_prints_one_select_for_a_table_in_a_schema(tmp_path):
    model = saved(pd.DataFrame({"score": [1, 2, 3], "y": list("abb")}), "nb:bins=10", tmp_path)
    done = invoke("export", model, "--sql", "sqlite", "--table", 'main."v1.2"')
    assert done.stdout.startswith("SELECT")
    assert 'two columns named "score"' in done.stderr
    header, rows = ENGINES["sqlite"]({"score": "real"}, [[1]], done.stdout, "v1.2")
    assert header == ["score", "p_a", "p_b", "score"]
    assert rows[0][::-3] == (1, pytest.approx(math.log(2 / 3 * (2 / 11) / (1 / 12))))


@pytest.mark.parametrize(
    ("learner", "options", "complaint"),
    [
        ("hnb", {"sql": "sqlite", "table": "t"}, "hnb is not made of .* learner='scorecard'"),
        ("aode", {"output": Path("m.pmml")}, "aode is not made of"),
        ("nb", {}, "needs sql= "),
        ("nb", {"sql": "sqlite"}, "needs sql= .* and table="),
        ("nb", {"sql": "sqlite", "table": ""}, "cannot name a table"),
        ("nb", {"sql": "sqlite", "table": "t", "base_score": 1}, "base_score= does not apply"),
        ("nb", {"output": Path("card.xlsx"), "points_to_double": 40}, "does not apply"),
        ("nb", {"output": Path("m.hnb"), "sql": "sqlite", "table": "t"}, "would be lost"),
    ],
)
def test_refusals(learner, options, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = Model.load(saved(past(["no", "yes"], 50), learner, tmp_path))
    with pytest.raises(InputError, match=complaint):
        model.export(**{"output": "query.sql", **options})
    assert not Path("card.xlsx").exists()
