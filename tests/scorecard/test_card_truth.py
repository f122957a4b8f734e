"""On data whose truth is known, a card says what is there, and no more."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from weka_hnb import InputError, Model, Scorecard, train


def drawn(log_odds, random):
    return np.where(np.asarray(log_odds) + random.logistic(size=len(log_odds)) > 0, "yes", "no")


def additive(rows, seed):
    random = np.random.default_rng([30, seed])
    names = ["a", "b", *(f"noise{at}" for at in range(6))]
    X = pd.DataFrame(random.normal(size=(rows, 8)).round(2), columns=names)
    return X, drawn(X.a + 0.6 * X.b - 1.5, random)


def points(card, rows):
    return list(card.rank(pd.DataFrame(rows)).to_frame().sort_values("row").points)


def under(settings, table, tmp_path, **options):
    (tmp_path / "card.toml").write_text(settings)
    return train(table, settings=tmp_path / "card.toml", **options)


@pytest.mark.slow
def test_an_additive_truth_seldom_gets_a_rule_or_noise_and_more_lines_do_no_harm():
    invents, areas = [], []
    for seed in range(20):
        X, y = additive(9000, seed)
        cards = [Scorecard(lines=lines).fit(X[:3000], y[:3000]) for lines in (45, 20)]
        lines = cards[0].tables()
        invents.append(lines.column_2.notna().any() or set(lines.column) != {"a", "b"})
        areas.append([roc_auc_score(y[3000:], each.decision_function(X[3000:])) for each in cards])
    assert np.mean(invents) <= 0.2
    long, short = np.mean(areas, axis=0)
    assert long >= short - 0.0002


@pytest.mark.parametrize("seed", range(3))
def test_a_straight_effect_rises_band_by_band_between_round_cuts(seed):
    model = Scorecard(lines=45).fit(*additive(3000, seed))
    lines = model.tables()
    for name in "ab":
        assert (np.diff(lines[lines.column == name].points) > 0).all()
        assert all(round(cut * 10, 9) % 1 == 0 for cut in model.cut_points_[name])
    assert lines.rows.min() >= 20


def test_an_effect_that_turns_keeps_its_turn():
    random = np.random.default_rng(0)
    age = pd.DataFrame({"age": random.integers(18, 90, 3000)})
    bands = Scorecard(lines=9).fit(age, drawn(((age.age - 50) / 25) ** 2 - 2, random)).tables()
    assert min(bands.points.iloc[[0, -1]]) > bands.points.min() + 15


@pytest.mark.parametrize("shape", [(400, 30), (100, 600)])
def test_on_noise_the_card_is_empty_and_says_so(shape, tmp_path):
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(50, 10, shape).round(1)).add_prefix("m")
    table["event"] = drawn(np.full(len(table), -1), random)
    train(table, lines=15).save(tmp_path / "card.hnb")
    card = Model.load(tmp_path / "card.hnb")
    assert card.tables().empty
    assert "The card is empty" in str(card)
    assert len(set(points(card, table))) == 1
    assert "The card is empty" in card.explain()._repr_html_()
    card.export(tmp_path / "card.sql", sql="sqlite", table="cases")
    for suffix in ("toml", "xlsx", "pmml", "onnx"):
        card.export(tmp_path / f"card.{suffix}")
    assert train(table, settings=tmp_path / "card.toml").tables().empty


def test_two_patients_give_a_gap_no_points_of_its_own(tmp_path):
    random = np.random.default_rng(2)
    table = pd.DataFrame({"lactate": random.lognormal(size=500).round(1)})
    table["died"] = drawn(1.5 * np.log(table.lactate + 0.1) - 2, random)
    table.loc[:1, ["lactate", "died"]] = np.nan, "yes"
    gap, middle = points(train(table, lines=10), {"lactate": [np.nan, table.lactate.median()]})
    assert gap == middle
    assert under("[columns.lactate]\ncuts = [2]\n", table, tmp_path).tables().rows.min() > 20


def test_cuts_are_round_among_rates_that_are_not():
    random = np.random.default_rng(3)
    rates = pd.DataFrame({"rate": random.choice([6.99, 9.49, 11.96, 11.99, 14.99, 18.24], 4000)})
    model = Scorecard(lines=20).fit(rates, drawn(rates.rate / 3 - 5, random))
    assert len(model.cut_points_["rate"]) >= 3
    assert all(cut % 0.5 == 0 for cut in model.cut_points_["rate"])


GRADES = [
    ["A", "B", "C", "D", "E"],
    ["AAA", "AA", "A+", "A", "BBB", "B-"],
    ["stage I", "stage II", "stage IV", "stage V", "stage IX"],
    ["< 1 year", "1 year", "2 years", "10 years", "10+ years"],
    ["low", "medium", "high"],
]


@pytest.mark.parametrize("grades", GRADES)
@pytest.mark.parametrize("monotone", [None, {"grade": 1}])
def test_grades_stay_in_order_and_take_a_direction(grades, monotone):
    random = np.random.default_rng(4)
    level = random.integers(len(grades), size=1500)
    X = pd.DataFrame({"grade": np.array(grades)[level]})
    model = Scorecard(lines=10, monotone=monotone).fit(X, drawn(level - 2, random))
    assert (np.diff(model.decision_function(pd.DataFrame({"grade": grades}))) >= 0).all()
    assert len(model.tables()) >= 3
    assert model.tables().points.is_monotonic_increasing


def test_letters_that_are_no_grades_are_grouped_by_their_effect():
    random = np.random.default_rng(5)
    X = pd.DataFrame({"region": random.choice(list("ABCDEF"), 3000)})
    y = drawn(2.0 * X.region.isin(list("ACF")) - 1, random)
    scores = Scorecard(lines=2).fit(X, y).decision_function(pd.DataFrame({"region": [*"ABCDEF"]}))
    assert list(scores > 0) == [True, False, True, False, False, True]
    with pytest.raises(InputError, match="no known order"):
        Scorecard(monotone={"region": 1}).fit(X.replace({"A": "north"}), y)


def test_a_line_that_goes_against_its_own_rows_is_named():
    random = np.random.default_rng(6)
    income = random.normal(size=4000)
    table = pd.DataFrame({"income": income, "owner": income + random.normal(size=4000) > 0})
    table["bad"] = drawn(1.0 * table.owner - 2 * income - 2, random)
    assert re.search(r"go against their own\s.*owner", str(train(table, lines=12)), re.S)
    assert "go against" not in str(train(table.drop(columns="income"), lines=12))


@pytest.fixture(scope="module")
def without_gaps():
    random = np.random.default_rng(7)
    home, debt = random.choice(["own", "rent"], 2000, p=[0.7, 0.3]), random.random(2000).round(2)
    risk = (home == "rent") * (1.5 + 2 * (debt > 0.7)) + debt - 3
    outcome = np.where(drawn(risk, random) == "yes", "bad", "good")
    return pd.DataFrame({"home": home, "debt": debt, "outcome": outcome})


def test_settings_for_gaps_hold_where_training_has_none(without_gaps, tmp_path):
    settings = (
        '[columns.home]\ngroups = [["own"], ["rent"]]\njoins = { missing = "rent" }\n[[pairs]]\n'
        'home = { among = ["rent"], missing = true }\ndebt = { above = 0.7, missing = true }\n'
    )
    card = under(settings, without_gaps, tmp_path)
    rows = {"home": ["rent", None, "rent", "rent"], "debt": [0.9, 0.9, None, 0.1]}
    both, *gaps, one = points(card, rows)
    assert gaps == [both, both]
    assert both > one + 30
    assert card.tables().rows.min() > 0
    card.export(tmp_path / "again.toml")
    assert points(train(without_gaps, settings=tmp_path / "again.toml"), rows) == points(card, rows)


@pytest.mark.parametrize(("positive", "direction"), [(None, "up"), ("good", "down")])
def test_settings_speak_of_the_class_ranked_by(positive, direction, without_gaps, tmp_path):
    settings = f'[columns.debt]\ncuts = [0.7]\ndirection = "{direction}"\n[scale]\nbase_odds = 4\n'
    card = under(settings, without_gaps, tmp_path, positive=positive)
    assert len(card.tables()) == 2
    assert f"outcome = {positive or 'bad'} are 4 to 1" in " ".join(str(card).split())


def test_neighbours_of_equal_points_in_settings_become_one_band(without_gaps, tmp_path):
    card = under('[columns.debt]\ncuts = [0.3, 0.7]\ndirection = "down"\n', without_gaps, tmp_path)
    assert card.tables().empty


def test_settings_give_the_same_card_when_a_code_is_also_a_cut(tmp_path):
    random = np.random.default_rng(8)
    X = pd.DataFrame({"late": random.choice([0, 1, 1, 1, 2, 3], 1500)})
    y = drawn(np.array([-2, 0, 3, 2])[X.late], random)
    first = Scorecard(lines=9, special={"late": [2]}, cuts={"late": [0, 2]}).fit(X, y)
    first.model_.export(tmp_path / "card.toml")
    again = Scorecard(settings=tmp_path / "card.toml").fit(X, y)
    gap, commonest = again.decision_function(pd.DataFrame({"late": [np.nan, 1]}))
    assert gap == commonest


def test_settings_keep_to_the_limit_of_lines(without_gaps, tmp_path):
    with pytest.raises(InputError, match="301 lines, and the limit is 300"):
        under(f"[columns.debt]\ncuts = {list(range(300))}\n", without_gaps, tmp_path)
