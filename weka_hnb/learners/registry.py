"""The native learners by name. The study, the estimators and the Weka plugin all start here."""

from dataclasses import fields
from typing import Any

from weka_hnb.errors import InputError, suggest
from weka_hnb.learners.aode import AODE
from weka_hnb.learners.boosted import BoostedNB
from weka_hnb.learners.hnb import HNB
from weka_hnb.learners.kdb import KDB
from weka_hnb.learners.learner import Learner
from weka_hnb.learners.naive_bayes import NaiveBayes
from weka_hnb.learners.sbc import SBC
from weka_hnb.learners.tan import TAN
from weka_hnb.learners.tuned import TunedHNB
from weka_hnb.options import split_options

LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner
    for learner in (
        TunedHNB,
        HNB,
        NaiveBayes,
        TAN,
        SBC,
        BoostedNB,
        AODE,
        KDB,
    )
}


def make_learner(name: str, options: dict[str, Any]) -> Learner:
    if name not in LEARNERS:
        raise InputError(f"unknown learner {name!r}; {suggest(name, LEARNERS)}")
    known = [option.name for option in fields(LEARNERS[name])]
    for key in options:
        if key not in known:
            raise InputError(f"{name} has no option {key!r}; {suggest(key, known)}")
    return LEARNERS[name](**options)


def parse_learner(text: str) -> Learner:
    """A learner from text such as ``hnb:smoothing=weka``."""
    return make_learner(*split_options(text))
