import logging
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from tests.commands import refusal
from tests.estimators.cases import ESTIMATORS, cases
from weka_hnb import AODE, HNB, InputError, Model, NaiveBayes, save_model


def explain(model, rows=None, **options):
    return str(Model.load(model).explain(rows, **options))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def files(tmp_path, caplog):
    """Saves a model and a file of rows, and gives their paths."""
    caplog.set_level(logging.INFO, "weka_hnb")

    def save(estimator, rows):
        save_model(estimator, tmp_path / "m.model")
        rows.to_csv(tmp_path / "rows.csv", index=False)
        return tmp_path / "m.model", tmp_path / "rows.csv"

    return save


def numbers_of_rows(text):
    return [int(number) for number in re.findall(r"^Row (\d+)", text, re.MULTILINE)]


def test_a_model_and_a_row_that_can_be_worked_out_on_paper(files):
    X = pd.DataFrame({"sky": ["grey", "grey", "blue", "blue", "blue", "blue"]})
    fitted = NaiveBayes().fit(X, pd.Series(["wet", "wet", "dry", "dry", "dry", "dry"], name="day"))
    model, rows = files(fitted, X[:1])
    # Grey is 3/4 if wet and 1/6 if dry; blue is 1/4 and 5/6. The prior odds are 3 to 5.
    assert re.search(r"sky +1\.30 +grey \(\+1\.50\) +blue \(-1\.20\)", explain(model))
    assert re.search(r"sky +1\.30 +blue \(\+1\.20\)", explain(model, positive="DRY"))
    assert explain(model, rows).splitlines() == [
        "Row 1: 'wet' has a probability of 73.0% (score +0.99); predicted 'wet'.",
        "    -0.51  before any column is known",
        "    +1.50  sky = grey",
        "    +0.99  in all, the log-odds of 'wet' against 'dry'",
    ]


def test_rows_come_best_first_and_add_up_against_their_rival(files):
    X, y = cases(0, rows=60, labels="abc")
    X = X.join([cases(seed, rows=60)[0].add_suffix(str(seed)) for seed in (1, 2)])
    fitted = HNB().fit(X, y)
    text, logs = explain(*files(fitted, X), positive="c"), fitted.predict_log_proba(X)
    order = np.argsort(-fitted.decision_function(X)[:, 2], stable=True)
    assert numbers_of_rows(text) == list(order + 1)
    for row, account in zip(order, text.split("\n\n"), strict=True):
        *steps, total = (float(line.split()[0]) for line in account.splitlines()[1:])
        assert total == pytest.approx(np.ptp(np.sort(logs[row])[1:]), abs=0.0051)
        assert sum(steps) == pytest.approx(total, abs=0.055)
        assert "the 7 other columns" in account


def test_rows_are_chosen_across_the_parts_of_a_table(files, tmp_path, caplog):
    X, y = cases(0)
    fitted = HNB().fit(X, y)
    model, parts = files(fitted, X)[0], tmp_path / "parts"
    parts.mkdir()
    X[:120].to_parquet(parts / "a.parquet")
    X[120:].to_parquet(parts / "b.parquet")
    order = list(np.argsort(fitted.decision_function(X), stable=True) + 1)
    assert numbers_of_rows(explain(model, parts)) == order[:100]
    assert "the best 100 of 200 rows" in caplog.text
    assert numbers_of_rows(explain(model, parts, top=3)) == order[:3]
    chosen = explain(model, parts, row=150)
    assert numbers_of_rows(chosen) == [150]
    assert f"fee = {X.fee[149]}\n" in chosen
    with pytest.raises(InputError, match=r"row=201: .* has only 200 rows"):
        explain(model, parts, row=[201])


def test_rows_are_found_by_a_columns_value(files):
    X, y = cases(0, rows=30)
    numbers = [None, *range(1001, 1029), 1001]  # pandas writes 1001.0
    model, rows = files(HNB().fit(X, y), X.assign(**{"no.": numbers, "a=b": ["X=1", "y"] * 15}))
    assert sorted(numbers_of_rows(explain(model, rows, where=["no.=1001"]))) == [2, 30]
    assert numbers_of_rows(explain(model, rows, where="no.=")) == [1]
    assert sorted(numbers_of_rows(explain(model, rows, where={"no.": [1002, None]}))) == [1, 3]
    found = explain(model, rows, where=["no.=1002", "NO. = 1003", "a=b=x=1"])
    assert re.findall(r"^Row .*?:", found, re.MULTILINE) == ["Row 3 (no. = 1002.0, a=b = X=1):"]
    for condition, complaint in [
        ("no.=100", "no row has no. = '100'"),
        ("customer=1", "'customer' is no column"),
        ("1001", "write it as COLUMN=VALUE"),
    ]:
        with pytest.raises(InputError, match=complaint):
            explain(model, rows, where=[condition])


@pytest.mark.parametrize("kind", [NaiveBayes, HNB])
def test_no_headline_rests_on_a_handful_of_rows(files, kind):
    job = ["clerk"] * 200 + ["cook"] * 200 + ["diver"] * 4
    y = ["no"] * 190 + ["yes"] * 10 + ["no"] * 170 + ["yes"] * 34
    X = pd.DataFrame({"job": job, "pay": [1] * 200 + [15] * 200 + [100] * 4})
    text = explain(files(kind(bins=10).fit(X, y), X)[0])
    assert re.search(r"job +[\d.]+ +cook \(\+0\.\d\d\) +clerk", text)
    assert re.search(r"pay +[\d.]+ +above 10.9 \(\+0\.\d\d\) +up to 10.9", text)


def test_unseen_values_are_unknown_and_warned_of(files, caplog):
    X, y = cases(0)
    assert "plan unknown" in explain(*files(HNB().fit(X, y), X[:1].assign(plan="gold")))
    assert re.search(r"'plan' has values that were not in training.*'gold'", caplog.text)


def test_a_model_of_several_members_gives_scores_without_reasons(files, caplog):
    X, y = cases(0)
    assert len(explain(*files(AODE().fit(X, y), X[:4])).splitlines()) == 4
    assert "no reasons" in caplog.text


FINDINGS = {
    "HNB": r"fee +plan \(\d+%\)",
    "TunedHNB": r"fee +plan \(\d+%\)",
    "NaiveBayes": r"--\nage +\d",
    "TAN": r"fee +plan\n",
    "KDB": r"age +the class alone",
    "SBC": r"In order: age",
    "BoostedNB": r"votes\s+are\s+\d\.\d\d,",
    "AODE": r"naive\s+Bayes\s+model\s+that",
    "NBTree": r"The tree has \d+ splits, .* it splits by \w+",
}


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_each_learner_says_what_it_found(files, kind):
    X, y = cases(0, rows=1000)
    X = X.assign(age=X.age - 10 * (y == "leaves"))
    assert re.search(FINDINGS[kind.__name__], explain(files(kind(bins=10).fit(X, y), X)[0]))


@pytest.mark.parametrize("kind", [HNB, AODE])
def test_the_page_stands_alone_and_keeps_users_text_as_text(files, tmp_path, kind):
    X, y = cases(0, rows=40, labels=("<i>no", "<u>yes"))
    X = pd.DataFrame({"<script>a</script>": X.plan.replace("pro", r"$\x$ <img>"), "b\x1b": X.age})
    page = tmp_path / "page.html"
    model, rows = files(kind().fit(X, y.rename("</title><em>\x1b")), X)
    assert "\x1b" not in explain(model, rows, output=page) + explain(model)
    parsed = Page(page)
    assert "svg" in parsed.tags
    assert not parsed.tags & {"script", "img", "i", "u", "em"}
    assert all(link.startswith(("#", "data:")) for link in parsed.links)
    assert "<script>a</script>" in parsed.texts
    assert any(text.startswith(r"$\x$ <img>  (") for text in parsed.texts)
    assert sum(text.startswith("Row ") for text in parsed.texts) == 40
    assert ("Hidden-parent weights" in parsed.texts) == (kind is HNB)


def test_requests_that_make_no_sense_are_refused(files, tmp_path):
    X, y = cases(0)
    model, rows = files(HNB().fit(X, y), X)
    assert "not a weka_hnb model" in refusal("explain", rows, model)
    with pytest.raises(InputError, match="apply to rows"):
        explain(model, top=3)
    with pytest.raises(InputError, match=r"end the name in \.html"):
        explain(model, output=tmp_path / "page.pdf")
    with pytest.raises(InputError, match="one class only"):
        explain(*files(HNB().fit(X, ["same"] * len(X)), X))
