"""Printing how well learners did, as Markdown tables."""

from typing import Any

import numpy as np

from weka_hnb.study.report.comparison import Comparison

_LARGEST_GAPS = 6


def means(study: Comparison, metric: str) -> dict[str, Any]:
    if study.failures:
        raise SystemExit(f"some learners failed: {study.failures}")
    return study.using(metric=metric).means


def show_means(title: str, study: Comparison) -> None:
    columns = [means(study, metric) for metric in ("auc", "log_loss", "accuracy")]
    show_heading(title, "learner", "auc", "log loss", "accuracy")
    for learner in columns[0]:
        auc, loss, accuracy = (np.mean([*column[learner].values()]) for column in columns)
        figures = f"{100 * auc:.2f}", f"{loss:.3f}", f"{100 * accuracy:.2f}"
        show_row(learner, *figures)


def show_gaps(study: Comparison, ours: str) -> None:
    losses = [means(study, "log_loss")[learner] for learner in (ours, "boosting")]
    aucs = [means(study, "auc")[learner] for learner in (ours, "boosting")]
    lead = {name: losses[1][name] - loss for name, loss in losses[0].items()}
    behind = sorted((name for name in lead if lead[name] < 0), key=lead.__getitem__)
    title = f"Behind boosting in log loss on {len(behind)} of {len(lead)} sets"
    show_heading(title, "data set", "log loss", "boosting's", "auc", "boosting's")
    for name in behind[:_LARGEST_GAPS]:
        show_row(
            name, *(f"{by[name]:.3f}" for by in losses), *(f"{100 * by[name]:.2f}" for by in aucs)
        )


def show_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    show_row(*columns)
    show_row(*["---"] * len(columns))


def show_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
