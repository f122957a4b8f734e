"""Several studies of the same folds as one."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_hnb.core.errors import InputError
from weka_hnb.study.result import DatasetSummary, LearnerSummary, StudyResult

_log = logging.getLogger(__name__)


def merged(studies: Mapping[Path, StudyResult]) -> StudyResult:
    """The first study's choices hold. A cell that no study was to run shows as not run."""
    (first, whole), *others = studies.items()
    for folder, study in others:
        _require_same_folds(whole, study, f"{folder}: cannot be merged with {first}")
        whole = _joined(whole, _with_distinct_names(study, whole, folder))
    return whole


def _require_same_folds(ours: StudyResult, theirs: StudyResult, refusal: str) -> None:
    for what, one, other in (
        ("folds", ours.protocol.describe_folds(), theirs.protocol.describe_folds()),
        ("filters", ours.protocol.describe_filters(), theirs.protocol.describe_filters()),
    ):
        if one != other:
            raise InputError(
                f"{refusal}, since their {what} differ ({other}, against {one}); "
                "run both with the same flags"
            )
    known = {dataset.name: dataset for dataset in ours.datasets}
    common = [dataset for dataset in theirs.datasets if dataset.name in known]
    if not common and {s.name for s in ours.learners} != {s.name for s in theirs.learners}:
        raise InputError(f"{refusal}, since their data differ; run both on the same data sets")
    for dataset in common:
        if part := _difference(dataset, known[dataset.name]):
            raise InputError(
                f"{refusal}, since their {part} differ on {dataset.name}; "
                "run both on the same file, with the same flags"
            )
    for name, lower in theirs.own_metrics.items():
        if ours.own_metrics.get(name, lower) != lower:
            raise InputError(f"{refusal}, since their metrics called {name} differ; rename one")


def _difference(one: DatasetSummary, other: DatasetSummary) -> str | None:
    for what, fields in (
        ("data", ("sha256", "class_name", "class_labels", "rows", "removed")),
        ("folds", ("folds_hash",)),
    ):
        if any(getattr(one, field) != getattr(other, field) for field in fields):
            return what
    # Release 1.0 did not record it.
    return "data" if len({one.content_hash, other.content_hash} - {None}) > 1 else None


def _is_same_learner(name: str, one: StudyResult, other: StudyResult) -> bool:
    """Whether it was described alike, and has the same figures on the folds that both have."""
    described = [
        (s.typed, s.filters) for study in (one, other) for s in study.learners if s.name == name
    ]
    if described[0] != described[-1]:
        return False
    for dataset in one.datasets:
        ours = {(fold.run, fold.fold): fold.metrics for fold in one.folds(dataset.name, name)}
        for fold in other.folds(dataset.name, name):
            stored = ours.get((fold.run, fold.fold), {})
            pairs = [(stored[m], value) for m, value in fold.metrics.items() if m in stored]
            if pairs and not np.allclose(
                np.array(pairs)[:, 0], np.array(pairs)[:, 1], 1e-9, equal_nan=True
            ):
                return False
    return True


def _with_distinct_names(study: StudyResult, whole: StudyResult, folder: Path) -> StudyResult:
    taken = {learner.name for learner in (*whole.learners, *study.learners)}
    families = {s.name: s.curve[0] if s.curve else s.name for s in study.learners}
    differing = {f for name, f in families.items() if not _is_same_learner(name, whole, study)}
    suffix = f" ({folder.resolve().name})"
    while any(name + suffix in taken for name in families):
        suffix += "'"
    for name in sorted(differing):
        _log.warning("%s is another learner in %s, so it is called %s", name, folder, name + suffix)
    names = {name: name + suffix * (family in differing) for name, family in families.items()}

    def renamed(learner: LearnerSummary) -> LearnerSummary:
        if families[learner.name] not in differing:
            return learner
        curve, sweep = learner.curve, learner.sweep
        return replace(
            learner,
            name=names[learner.name],
            base=learner.base + suffix,
            curve=curve and (curve[0] + suffix, curve[1]),
            sweep=sweep and (sweep[0] + suffix, sweep[1], sweep[2]),
        )

    return replace(
        study,
        learners=tuple(map(renamed, study.learners)),
        cells={(d, names[name]): folds for (d, name), folds in study.cells.items()},
        failures={(d, names[name]): reason for (d, name), reason in study.failures.items()},
        skipped=tuple((d, names.get(name, name)) for d, name in study.skipped),
    )


def _joined(one: StudyResult, other: StudyResult) -> StudyResult:
    datasets = {d.name: d for d in (*one.datasets, *other.datasets)}
    learners = {learner.name: learner for learner in (*one.learners, *other.learners)}
    cells = {
        (dataset, name): max(
            (study.folds(dataset, name) for study in (one, other)),
            key=lambda folds: (len(folds), sum(len(fold.metrics) for fold in folds)),
        )
        for dataset in datasets
        for name in learners
    }
    planned = {cell for study in (one, other) for cell in study.cells if cell not in study.skipped}
    versions = dict(one.versions)
    for name, version in other.versions.items():
        versions[name] = " / ".join(
            dict.fromkeys([*versions.get(name, version).split(" / "), version])
        )
    whole = replace(
        one,
        datasets=tuple(datasets.values()),
        learners=tuple(learners.values()),
        cells=cells,
        skipped=tuple(cell for cell in cells if cell not in planned),
        versions=versions,
        own_metrics={**one.own_metrics, **other.own_metrics},
        damaged=one.damaged or other.damaged,
    )
    failures = {**other.failures, **one.failures}
    return replace(
        whole, failures={c: why for c, why in failures.items() if not whole.is_complete(*c)}
    )
