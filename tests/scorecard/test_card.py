"""A card is read, added up, edited and recalibrated as a person would."""

import math
import pickle
import re
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.bureau import JOB, OPTIONS, awkward_files, credit_files
from tests.loans import invoke
from tests.programs import chromium, program
from weka_hnb import InputError, Model, Scorecard, train

PAST = credit_files(3000, 0)
SCALE = {"base_score": 500, "base_odds": 0.25, "points_to_double": 30}


@pytest.fixture(scope="module")
def card():
    return train(PAST, lines=30, monotone={"debt": "up"}, **OPTIONS, **SCALE)


def ranked(model, rows, **options):
    return model.rank(rows, **options).to_frame().sort_values("row", ignore_index=True)


def read_aloud(band):
    return re.split(r",? or (?!more)|, (?!up to)", band)


def is_in(band, cell, listed=()):
    """Whether a person would put the cell in this band. ``listed`` are the column's other bands."""
    if but := re.fullmatch("(anything|any label) but (.*)", band):
        return but[1] == "anything" if pd.isna(cell) else cell not in read_aloud(but[2])
    parts = read_aloud(band)
    if pd.isna(cell) or cell == -1:
        return "missing" in parts
    if isinstance(cell, str):
        is_listed = any(cell in read_aloud(each) for each in listed)
        return cell in parts or ("any other" in parts and not is_listed)
    if cell in (9998, 9999):
        return f"code {cell:.0f}" in parts
    return any(is_in_range(part, cell) for part in parts if re.search(r"^(?!code).*\d", part))


def is_in_range(text, value):
    figure = r"\d{4}-\d\d-\d\d|-?\d[\d.]*"
    ends = list(
        map(type(value) if isinstance(value, pd.Timestamp) else float, re.findall(figure, text))
    )
    match re.sub(figure, "N", text).replace("after", "above"):
        case "up to N":
            return value <= ends[0]
        case "above N":
            return value > ends[0]
        case "above N, up to N":
            return ends[0] < value <= ends[1]
        case "N or more":  # between two bands of whole numbers, the higher
            return value > ends[0] - 1
        case _:
            return ends[0] - 1 < value <= ends[-1]


def added_by_hand(lines, row):
    """Each line is a column and a band, or two conditions; and points."""
    (_, _, total), *lines = lines
    by_column, name = {}, None
    for first, second, points in lines:
        if first and ": " in first:
            conditions = (each.split(": ") for each in (first, second))
            total += points * all(is_in(band, row[column]) for column, band in conditions)
        else:
            by_column.setdefault(name := first or name, {})[second] = points
    for name, bands in by_column.items():
        (points,) = (points for band, points in bands.items() if is_in(band, row[name], bands))
        total += points
    return total


def printed_lines(card):
    found = re.findall(r"(?m)^(\S.*?|) {2,}(\S.*?) {2,}([+-]?\d+)(?: {2,}[\d,]+ .*)?$", str(card))
    return [(first, second, int(points)) for first, second, points in found]


def sheet_lines(card, folder):
    card.export(folder / "card.xlsx")
    rows = openpyxl.load_workbook(folder / "card.xlsx").active.iter_rows(
        min_row=6, values_only=True
    )
    return [(a and a.removeprefix("if "), b.removeprefix("and "), c) for a, b, c, *_ in rows]


def test_a_clerk_gets_the_points_of_rank(card, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    new = awkward_files(card)
    expected = ranked(card, new)
    for lines in (printed_lines(card), sheet_lines(card, tmp_path)):
        assert 25 <= len(lines) - 1 == len(card.tables()) <= 30
        assert [added_by_hand(lines, row) for _, row in new.iterrows()] == list(expected.points)
    line = math.log(0.25) + (expected.points - 500) * math.log(2) / 30
    np.testing.assert_allclose(expected.score, line, atol=1e-9)
    assert expected.groupby("points").score.nunique().max() == 1


def test_the_card_finds_the_rule_and_the_codes_and_keeps_its_direction(card):
    lines = card.tables()
    assert {"age", "home"} in [{*each} for each in zip(lines.column, lines.column_2, strict=True)]
    assert (lines.query("column == 'noise'").points.abs() < 15).all()
    bureau = lines.query("column == 'bureau' and column_2.isna()").set_index("band").points
    assert "code 9999" in bureau.idxmax()
    assert lines.query("column == 'debt'").points.is_monotonic_increasing
    new = credit_files(4000, 1)
    full = train(PAST, **OPTIONS)
    areas = [roc_auc_score(new.outcome == "bad", ranked(each, new).score) for each in (card, full)]
    assert areas[0] > areas[1] - 0.015
    assert card.estimate["compared"][0]["auc"] == pytest.approx(full.estimate["auc"], abs=0.005)
    assert "Quality against lines" in card.explain()._repr_html_()


@pytest.mark.slow
def test_a_rule_does_not_stand_in_for_a_band():
    """In truth only age and home interact."""
    invented = []
    for seed in range(20, 26):
        lines = train(credit_files(3000, seed), lines=30, **OPTIONS).tables()
        pairs = [{*each} for each in lines[["column", "column_2"]].dropna().to_numpy()]
        assert {"age", "home"} in pairs
        invented.append(len(pairs) - pairs.count({"age", "home"}))
    assert np.mean(invented) < 1


def test_weight_of_evidence_and_information_value_are_the_textbooks(card):
    debt = card.tables().query("column == 'debt' and column_2.isna()")
    bad = debt.rows * debt.observed_rate
    bad, good = bad / bad.sum(), (debt.rows - bad) / (debt.rows - bad).sum()
    np.testing.assert_allclose(debt.weight_of_evidence, np.log(bad / good))
    np.testing.assert_allclose(debt.information_value, ((bad - good) * np.log(bad / good)).sum())
    assert debt.rows.sum() == len(PAST)


@pytest.mark.parametrize("lines", [2, 3, 7, 45])
@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_the_budget_holds_and_settings_give_the_same_card(lines, classes, tmp_path):
    rows = credit_files(700, lines, classes)
    X, y = rows.drop(columns="outcome"), rows.outcome
    model = Scorecard(lines=lines, special=OPTIONS["special"], missing=-1).fit(X, y)
    assert min(lines - 2, 10) <= len(model.tables()) <= lines
    model.model_.export(tmp_path / "card.toml")
    again = Scorecard(settings=tmp_path / "card.toml").fit(X, y)
    pd.testing.assert_frame_equal(again.tables(), model.tables())
    new = awkward_files(model.model_)
    np.testing.assert_allclose(again.predict_proba(new), model.predict_proba(new), atol=1e-9)


def test_a_card_on_an_array_still_takes_every_column():
    X = np.random.default_rng(0).normal(size=(500, 6))
    model = pickle.loads(pickle.dumps(Scorecard(lines=4).fit(X, X[:, 4] > 0)))
    assert model.n_features_in_ == 6
    assert model.feature_importances_.argmax() == 4
    assert model.score(X, X[:, 4] > 0) > 0.97


def test_edited_settings_are_obeyed(card, tmp_path):
    PAST.to_csv(past := tmp_path / "past.csv", index=False)
    card.export(settings := tmp_path / "card.toml")
    flags = ("--settings", settings, "--use-dates", "-o", tmp_path / "m.hnb")
    invoke("train", past, *flags)
    pd.testing.assert_frame_equal(Model.load(tmp_path / "m.hnb").tables(), card.tables())
    settings.write_text(
        '\ufeff[columns.debt]\r\ncuts = [0.5]\r\n[columns.home]\r\ngroups = [["rent"]]\r\n'
        'joins = { missing = "rent" }\r\n',
        "utf-8",
    )
    invoke("train", past, *flags)
    assert set(Model.load(tmp_path / "m.hnb").tables().band) - {"above 0.5", "up to 0.5"} >= {
        "rent or missing",
        "own, part-share or any other",
    }


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[columns.dept]\ncuts = [1]", "line 1: columns.dept is no predictor.*did you mean 'debt'"),
        ("[columns.debt]\ncut = [1]", "line 2: columns.debt.cut is no key.*did you mean 'cuts'"),
        ('[columns.home]\n\ngroups = [["rnt"]]', r"line 3: .*groups\[1\]\[1\] is 'rnt'.*'rent'"),
        ('[columns.home]\ngroups = [["own"], ["own"]]', "listed twice"),
        ("[columns.debt]\ncuts = [25,000]", "line 2"),
        ("[columns.debt]\ncuts = [2, 1]", "must rise"),
        ('[columns.debt]\ncuts = ["a"]', "must be a number"),
        ('[columns.debt]\ndirection = "left"', "up or down"),
        ("[[pairs]]\nage = { up_to = 30 }", "two columns"),
        ("[columns.debt]\n[scale]\npoints_to_double = 0", "line 3: scale.points_to_double must"),
        ("format = 2", "upgrade weka_hnb"),
        ("", "names no column"),
    ],
)
def test_a_fault_in_the_settings_gets_its_place(text, complaint, tmp_path):
    (tmp_path / "card.toml").write_text(text)
    with pytest.raises(InputError, match=complaint):
        train(PAST[:200], settings=tmp_path / "card.toml")


@pytest.mark.parametrize("learner", [None, "hnb", "scorecard"])
def test_recalibrating_is_logistic_regression_on_the_score(learner, card, tmp_path):
    model = train(PAST, learner=learner) if learner else card
    recent = credit_files(4000, 2)
    recent = recent[(recent.outcome == "bad") | (recent.index % 3 == 0)]
    recent.to_csv(tmp_path / "recent.csv", index=False)
    model.save(tmp_path / "old.hnb")
    invoke("recalibrate", tmp_path / "old.hnb", tmp_path / "recent.csv", "-o", tmp_path / "new.hnb")
    old, new = (ranked(each, recent) for each in (model, Model.load(tmp_path / "new.hnb")))
    peer = LogisticRegression(C=1e9, tol=1e-9).fit(old[["score"]], old.outcome == "bad")
    np.testing.assert_allclose(new.p_bad, peer.predict_proba(old[["score"]])[:, 1], atol=0.002)
    assert list(new["rank"]) == list(old["rank"])
    assert learner or list(new.points) == list(old.points)


def test_recalibrating_needs_classes_and_an_order_that_holds(card):
    with pytest.raises(InputError, match="it takes 5 rows"):
        card.recalibrate(PAST.drop(columns="outcome"))
    with pytest.raises(InputError, match="no likelier"):
        card.recalibrate(PAST.assign(outcome=PAST.outcome.map({"good": "bad", "bad": "good"})))


def test_codes_and_markers_hold_in_reasons_and_drift():
    assert re.search("'bureau' often holds 9998.*special=", " ".join(train(PAST).warnings))
    model = train(PAST, monotone={"bureau": "down"}, pairs=0, **OPTIONS)
    assert not model.warnings
    effects = model.tables().query("column == 'bureau'").set_index("band").effect
    assert effects["code 9999"] > 1.5 > -1 > effects["code 9998"]
    assert effects[:-3].is_monotonic_decreasing
    new = credit_files(1000, 3)
    ranking = model.rank(new)
    assert not ranking.warnings
    assert ranking.to_frame().reason_1.str.startswith("bureau = 9999, a code (+").any()
    blank = new.assign(age=new.age.replace(-1, np.nan))
    assert list(ranked(model, blank).score) == list(ranked(model, new).score)
    assert "'bureau' has shifted" in model.rank(new.assign(bureau=9999)).warnings[0]


@pytest.mark.parametrize(
    "options", [{}, {"pairs": 0}, {"lines": 20, "pairs": 0}, {"learner": "nb"}]
)
def test_a_blank_is_no_better_than_any_answer_if_unknown_is_worst(options):
    model = train(PAST, unknown="worst", **options)
    for column, answers, blank in (("debt", PAST.debt, np.nan), (JOB, PAST[JOB], "astronaut")):
        answers = [*answers.unique(), blank]
        rows = ranked(model, PAST.iloc[[7] * len(answers)].assign(**{column: answers}))
        assert rows.score.iloc[-1] >= rows.score[:-1].max() - 1e-12
        assert not options or rows.score.iloc[-1] == pytest.approx(rows.score[:-1].max())
    assert f"{JOB} unknown, scored as its worst" in str(model.explain(rows.iloc[-1:]))


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 4])
def test_a_wordy_card_of_45_lines_prints_whole_on_one_sheet(classes, tmp_path):
    generator = np.random.default_rng(0)
    codes = generator.integers(16, size=(8000, 8))
    effects = generator.normal(size=(8, 16, classes))
    scores = effects[np.arange(8), codes].sum(axis=1) + generator.gumbel(size=(8000, classes))
    rows = pd.DataFrame(codes).map("regional_office_{}".format).add_prefix("booking_channel_")
    card = train(rows.assign(kind=[f"outcome_{c}" for c in scores.argmax(axis=1)]), lines=45)
    card.explain().save(tmp_path / "card.html")
    chromium(tmp_path / "card.html", f"print-to-pdf={tmp_path / 'card.pdf'}")
    text = subprocess.check_output([program("pdftotext"), "-layout", tmp_path / "card.pdf", "-"])
    (sheet,) = [page for page in text.decode().split("\f") if "Add up the start" in page]
    assert len(re.findall(r"\d\.\d% +[-+]\d\.\d\d", sheet)) == len(card.explain().to_frame()) > 40


def test_a_new_label_meets_a_rule_that_only_names_exceptions(tmp_path):
    generator = np.random.default_rng(0)
    shop = np.where(generator.random(2000) < 0.6, "main", generator.choice(list("abcdef"), 2000))
    age = generator.integers(20, 60, 2000)
    is_late = generator.random(2000) < np.where((shop != "main") & (age > 40), 0.8, 0.2)
    rule = '[[pairs]]\nshop = { not_among = ["main"] }\nage = { above = 40 }\n'
    (tmp_path / "card.toml").write_text(rule)
    past = pd.DataFrame({"shop": shop, "age": age, "late": is_late})
    card = train(past, settings=str(tmp_path / "card.toml"))
    assert "anything but main" in str(card)
    main, rare, new = ranked(card, pd.DataFrame({"shop": ["main", "a", "new"], "age": 50})).points
    assert new == rare > main
