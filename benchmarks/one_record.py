"""Scoring one record of 30 columns: a loaded scorecard beside LightGBM on a one-row frame."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from benchmarks.measure import best_calls
from weka_hnb import Scorecard, load_model, save_model

ROWS, COLUMNS, RECORDS = 10_000, 30, 100


def invented(words: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Amounts and words, with gaps, and a class that depends on some pairs of them."""
    random = np.random.default_rng(0)
    hidden = random.normal(size=(ROWS, COLUMNS))
    odds = hidden[:, ::3].sum(axis=1) + (hidden[:, :8] * hidden[:, -8:]).sum(axis=1)
    frame = pd.DataFrame(np.exp(hidden).round(2)).add_prefix("column ")
    for name in frame.columns[:words]:
        frame[name] = pd.qcut(frame[name], 6, labels=list("abcdef")).cat.as_unordered()
    return frame.mask(random.random(frame.shape) < 0.02), random.logistic(size=ROWS) < odds


def microseconds(words: int) -> list[float]:
    X, y = invented(words)
    with tempfile.TemporaryDirectory() as folder:
        save_model(Scorecard().fit(X, y), Path(folder, "card.hnb"))
        ours = load_model(Path(folder, "card.hnb"))
    peer = LGBMClassifier(verbose=-1, n_jobs=1).fit(X, y)  # threads only slow one row down
    records, frames = X[:RECORDS].to_dict("records"), [X[i : i + 1] for i in range(RECORDS)]
    alone = np.vstack([ours.predict_proba(record) for record in records])
    np.testing.assert_array_equal(alone, ours.predict_proba(X[:RECORDS]))
    seconds = best_calls(
        10,
        lambda: [peer.predict_proba(frame) for frame in frames],
        lambda: [ours.predict_proba(record) for record in records],
    )
    return [1e6 * each / RECORDS for each in seconds]


def main() -> None:
    print(f"{'columns':24}{'LightGBM us':>12}{'ours us':>9}{'ratio':>7}")
    for words in (COLUMNS // 2, 0):
        peer, ours = microseconds(words)
        columns = f"{COLUMNS - words} amounts, {words} words"
        print(f"{columns:24}{peer:12.0f}{ours:9.1f}{peer / ours:7.0f}")


if __name__ == "__main__":
    main()
