"""With unknown="worst", no blank lowers the risk; and which way a card's points run."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from weka_hnb import InputError, Model, Scorecard, train

COLUMNS = ["debt", "home", "job"]


@cache
def past(classes=2, gaps=False, rows=2500):
    """One pair adds risk and another takes it away. Gaps, if any, are among the good."""
    random = np.random.default_rng(0)
    debt, job = random.random(rows).round(2), random.choice(list("abc"), rows)
    home = random.choice(["own", "rent", "free"], rows)
    rent, free = home == "rent", home == "free"
    risk = (
        2 * debt - 2.5 + rent + (job == "a") * (3 * free - 2.5 * rent) + random.logistic(size=rows)
    )
    outcome = np.where(risk > 0, "bad", "good")
    if classes > 2:
        outcome[(risk < 0) & (debt + (job == "b") + random.normal(0, 0.4, rows) > 1.2)] = "late"
    frame = pd.DataFrame({"debt": debt, "home": home, "job": job, "outcome": outcome})
    for name in COLUMNS if gaps else ():
        frame[name] = frame[name].mask((outcome == "good") & (random.random(rows) < 0.1))
    return frame


def scored(model, rows, **options):
    return model.rank(rows, **options).to_frame().sort_values("row", ignore_index=True)


@pytest.mark.parametrize(("classes", "gaps"), [(2, False), (2, True), (3, True)])
@pytest.mark.parametrize("learner", ["scorecard", "scorecard:lines=20", "nb", "tan", "kdb"])
def test_no_blank_and_no_new_label_lowers_the_risk(learner, classes, gaps, tmp_path):
    table = past(classes, gaps)
    plain = train(table, learner=learner, positive="bad", output=tmp_path / "m.hnb")
    if learner.startswith("scorecard"):
        assert plain.tables().column_2.notna().any()
    answers = [[0.05, 0.5, 0.95, None], ["own", "rent", "free", None], [*"abc", None]]
    rows = pd.MultiIndex.from_product(answers, names=COLUMNS).to_frame(index=False)
    changes = [{name: None} for name in COLUMNS] + [{"home": "boat"}, {"job": "z"}]
    changed = pd.concat([rows, *(rows.assign(**each) for each in changes)])
    odds = scored(plain, changed, unknown="worst").score.to_numpy().reshape(-1, len(rows))
    assert (odds[1:4] >= odds[0] - 1e-9).all()
    for name, of_new_label in zip(COLUMNS[1:], odds[4:], strict=True):
        assert (of_new_label >= odds[0] - 1e-9)[rows[name].notna()].all()
    is_whole = rows.notna().all(axis=1)
    assert odds[0][is_whole] == pytest.approx(scored(plain, rows).score[is_whole])


def test_a_cards_blank_joins_its_lines_and_adds_none(tmp_path):
    plain = train(past(), lines=20, positive="bad")
    train(past(), lines=20, positive="bad", unknown="worst", output=tmp_path / "m.hnb")
    card = Model.load(tmp_path / "m.hnb")
    lines, blank = card.tables(), pd.DataFrame({name: [None] for name in COLUMNS})
    assert lines.points.tolist() == plain.tables().points.tolist()
    bands, rules = lines[lines.column_2.isna()], lines[lines.column_2.notna()]
    with_blank = bands[bands.band.str.contains("missing")]
    assert with_blank.points.tolist() == bands.groupby("column", sort=False).points.max().tolist()
    assert list(rules.band.str.contains("missing|anything")) == list(rules.points > 0)
    assert scored(card, blank).points[0] >= scored(card, past()).points.max()
    assert scored(card, blank, unknown="worst").points[0] == scored(card, blank).points[0]


def test_a_blank_beside_a_tick_is_an_answer():
    ticks = past().assign(flag=np.where(past().debt > 0.7, "x", None))[["flag", "outcome"]]
    rows = pd.DataFrame({"flag": ["x", None]})
    for options in ({"learner": "nb"}, {"lines": 5}):
        ticked, blank = scored(train(ticks, unknown="worst", **options), rows).p_bad
        assert ticked > blank + 0.1


def test_a_learner_that_cannot_keep_the_promise_refuses():
    with pytest.raises(InputError, match="hnb has no value that is worst for every row"):
        train(past(), learner="hnb", unknown="worst")


def test_the_good_outcome_is_refused_as_the_worst():
    for options in ({"unknown": "worst"}, {"higher_is": "safer", "lines": 8}):
        with pytest.raises(InputError, match=r"'good' looks like the good .* higher_is='safer'"):
            train(past(), positive="good", **options)
    coded = past().replace({"outcome": {"good": "0", "bad": "1"}})
    with pytest.raises(InputError, match="higher_is='riskier'"):
        train(coded, learner="nb", positive="0").rank(coded, unknown="worst")
    assert train(coded, learner="nb", positive="0", unknown="worst", higher_is="riskier")


def test_higher_is_safer_turns_the_points_and_nothing_else(tmp_path):
    options = {"lines": 20, "positive": "bad", "base_odds": 0.05, "unknown": "worst"}
    riskier = train(past(), **options)
    train(past(), higher_is="safer", output=tmp_path / "m.hnb", **options)
    safer = Model.load(tmp_path / "m.hnb")
    rows = past(gaps=True)[:300]
    up, down = (scored(each, rows, reasons="for") for each in (riskier, safer))
    assert down.p_bad.tolist() == pytest.approx(up.p_bad.tolist())
    assert (down.points - 600).tolist() == (600 - up.points).tolist()
    assert down.reason_1.fillna("").equals(up.reason_1.fillna("").str.replace("(+", "(-"))
    assert "bad are 1 to 20, and each 20 more halve them" in " ".join(str(safer).split())
    steps = safer.explain(rows[:1]).to_frame()
    assert steps.points.sum() == down.points[0]

    safer.export(tmp_path / "card.toml")
    again = train(past(), settings=tmp_path / "card.toml")
    assert scored(again, past()).points.corr(scored(safer, past()).points) > 0.99
    fitted = Scorecard(lines=8, higher_is="safer").fit(past()[COLUMNS], past().outcome == "bad")
    assert fitted.tables().points.corr(fitted.tables().effect) == pytest.approx(-1)
