"""Several studies of the same folds as one."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import warn
from weka_hnb.study.frame import PLACE
from weka_hnb.study.result import Design, LearnerSummary
from weka_hnb.study.store import read_study

_Study = tuple[Design, pl.DataFrame]
_ROUNDING = 1e-9


def merged(first: Path, *others: Path) -> _Study:
    """The first study's choices hold. What no study was to run shows as not run."""
    whole = read_study(first)
    for folder in others:
        study = read_study(folder)
        if difference := _difference(whole[0], study[0]):
            raise InputError(
                f"{folder}: cannot be merged with {first}, since their {difference}; run both on "
                "the same data, with the same flags"
            )
        namesakes = _namesakes(whole, study)
        if not all(dataset.content_hash for dataset in whole[0].datasets + study[0].datasets):
            _require_same_reading(folder, first, namesakes)
        whole = _joined(whole, _renamed(study, namesakes, whole[0], folder))
    return whole


def _difference(ours: Design, theirs: Design) -> str | None:
    for what, one, other in [
        ("folds", ours.protocol.describe_folds(), theirs.protocol.describe_folds()),
        ("filters", ours.protocol.describe_filters(), theirs.protocol.describe_filters()),
    ]:
        if one != other:
            return f"{what} differ ({other}, against {one})"
    known = {dataset.name: dataset for dataset in ours.datasets}
    common = [(known[each.name], each) for each in theirs.datasets if each.name in known]
    if not common and {s.name for s in ours.learners} != {s.name for s in theirs.learners}:
        return "data differ"
    for mine, yours in common:
        # Releases before 2.0 did not record how a file was read.
        is_known = mine.content_hash and yours.content_hash
        if mine != (yours if is_known else replace(yours, content_hash=mine.content_hash)):
            return f"data, the way it was read, or its folds differ on {mine.name}"
    for name, lower in theirs.own_metrics.items():
        if ours.own_metrics.get(name, lower) != lower:
            return f"metrics called {name} differ"
    return None


def _require_same_reading(folder: Path, first: Path, namesakes: set[str]) -> None:
    """An earlier release did not record it, so only a learner that both studies have can tell."""
    doubt = f"{folder} or {first} is from an earlier release, and may have read the data otherwise"
    if namesakes:
        raise InputError(
            f"{doubt}, for {min(namesakes)} differs between them; give each study's command again, "
            "which records its reading and computes nothing"
        )
    warn(f"{doubt}; giving its command again records its reading and computes nothing")


def _family(learner: LearnerSummary) -> str:
    return learner.step.family if learner.step else learner.name


def _namesakes(ours: _Study, theirs: _Study) -> set[str]:
    """The families that both have, but describe otherwise or have other figures for."""
    both = ours[1].join(theirs[1], on=PLACE)
    unequal = both.filter((pl.col("log_loss") - pl.col("log_loss_right")).abs() > _ROUNDING)
    names = set(unequal["learner"])
    known = {s.name: (s.typed, s.filters) for s in ours[0].learners}
    return {
        _family(each)
        for each in theirs[0].learners
        if each.name in names or known.get(each.name) not in (None, (each.typed, each.filters))
    }


def _renamed(study: _Study, families: set[str], beside: Design, folder: Path) -> _Study:
    design, folds = study
    taken = {learner.name for learner in (*beside.learners, *design.learners)}
    suffix = f" ({folder.resolve().name})"
    while any(learner.name + suffix in taken for learner in design.learners):
        suffix += "'"
    for name in sorted(families):
        warn(f"{name} is another learner in {folder}, so it is called {name}{suffix}")

    def renamed(learner: LearnerSummary) -> LearnerSummary:
        if _family(learner) not in families:
            return learner
        step = learner.step and learner.step._replace(family=_family(learner) + suffix)
        return replace(learner, name=learner.name + suffix, base=learner.base + suffix, step=step)

    names = {learner.name: renamed(learner).name for learner in design.learners}
    design = replace(
        design,
        learners=tuple(map(renamed, design.learners)),
        keys={(dataset, names[name]): key for (dataset, name), key in design.keys.items()},
        failures={(dataset, names[name]): why for (dataset, name), why in design.failures.items()},
    )
    return design, folds.with_columns(pl.col("learner").replace(names))


def _joined(ours: _Study, theirs: _Study) -> _Study:
    one, other = ours[0], theirs[0]
    folds = pl.concat([ours[1], theirs[1]], how="diagonal")
    # Of a fold that both have, either may hold figures that the other was stored without.
    folds = folds.group_by(PLACE).agg(pl.all().drop_nulls().first())
    versions = dict(one.versions)
    for name, version in other.versions.items():
        if version not in versions.setdefault(name, version).split(" / "):
            versions[name] += f" / {version}"
    design = replace(
        one,
        datasets=tuple({each.name: each for each in one.datasets + other.datasets}.values()),
        learners=tuple({each.name: each for each in one.learners + other.learners}.values()),
        keys={**one.keys, **other.keys},
        failures={**other.failures, **one.failures},
        versions=versions,
        own_metrics={**one.own_metrics, **other.own_metrics},
        on_failure=one.on_failure or other.on_failure,
        damaged=one.damaged or other.damaged,
    )
    return design, folds
