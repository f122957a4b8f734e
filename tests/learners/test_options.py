from dataclasses import dataclass, field
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weka_hnb.core.errors import InputError
from weka_hnb.core.options import split_options
from weka_hnb.learners.naive_bayes import NaiveBayesLearner
from weka_hnb.registry import LEARNERS, make_learner, parse_learner, with_options


@dataclass(frozen=True)
class Typed(NaiveBayesLearner):
    flag: bool = True
    most: "int | None" = 3
    shift: float = 0.0
    text: str = "a"
    mode: Literal["1", 2] = 2
    cuts: dict[str, tuple[float, ...]] = field(default_factory=dict)


NUMBERS = st.floats(allow_nan=False)


@given(
    flag=st.booleans(),
    most=st.none() | st.integers(-9, 9),
    shift=NUMBERS,
    text=st.text() | st.sampled_from(["1", "True", "a,b=c", '"', "[1]", " x", "none"]),
    mode=st.sampled_from(["1", 2]),
    cuts=st.dictionaries(st.text(), st.lists(NUMBERS, max_size=2), max_size=2),
)
def test_a_learners_text_parses_back(**options):
    learner = Typed(**options)
    again = with_options(Typed, split_options(str(learner))[1])
    assert (again, hash(again)) == (learner, hash(learner))


def test_text_holds_only_what_differs_from_the_defaults():
    assert all(str(parse_learner(name)) == name for name in LEARNERS)
    learner = make_learner("scorecard", {"cuts": {"a,b": [1, 2.5]}, "pairs": 0})
    assert str(learner) == 'scorecard:pairs=0,cuts={"a,b":[1,2.5]}'
    assert with_options(Typed, split_options("x: flag = false, most=none")[1]) == Typed(False, None)


PIECES = [*'=,:{}[]" -1e', "pairs", "cuts", "monotone", "None", "9" * 5000, "٣", "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_learner_or_one_line(options):
    try:
        outcome = str(parse_learner(f"scorecard:{options}"))
    except InputError as error:
        outcome = str(error)
    assert "\n" not in outcome


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("hbn", "unknown learner 'hbn'"),
        ("hnb:smothing=weka", "did you mean 'smoothing'"),
        ("hnb:smoothing=none", "must be laplace or weka"),
        ("hnb:weka", "key=value"),
        ("hnb:bins=3,", "key=value"),
        ("hnb:missing=skip,missing=skip", "twice"),
        ("boosted-nb:rounds=0", "at least 1"),
        ("boosted-nb:rounds=2.5", "whole number"),
        ("kdb:k=True", "whole number"),
        ("scorecard:pairs=-1", "at least 0 or None"),
        ("scorecard:monotone={age:1}", "as JSON"),
        ('scorecard:monotone={"age":true}', "each to -1 or 0 or 1"),
        ('scorecard:cuts={"age":"25"}', "each to a list, each entry a number"),
        ("scorecard:cuts=" + "[" * 100_000, "a mapping"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_options_are_named(text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_learner(text)
