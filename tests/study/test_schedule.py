from collections import deque

import numpy as np
import pandas as pd

from weka_hnb.io.formats import ReadOptions
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.contenders import contenders_of
from weka_hnb.study.datasets import load_datasets
from weka_hnb.study.execution.schedule import Backlog, Schedule


def cell(learner, rows, folds=1):
    frame = pd.DataFrame({"a": np.arange(rows) % 3, "class": ["no", "yes"] * (rows // 2)})
    (dataset,) = load_datasets([(None, frame)], ReadOptions(), Protocol(folds=2))
    (contender,) = contenders_of(learner, None, Protocol())
    return Backlog(f"{learner} {rows}", dataset, contender, deque((1, n) for n in range(folds)))


def order(*cells):
    schedule = Schedule(list(cells))
    return list(dict.fromkeys(cell.key for cell, _ in iter(lambda: schedule.next_batch(2), None)))


def test_small_and_large_sets_take_turns_while_cells_are_brief():
    cells = [cell("hnb", rows) for rows in (30, 10, 40, 20)]
    assert order(*cells) == ["hnb 10", "hnb 40", "hnb 20", "hnb 30"]


def test_long_cells_wait_and_go_cheapest_first():
    long = [cell("hnb", rows, folds=20_000) for rows in (30, 10, 20)]
    assert order(*long, cell("hnb", 40)) == ["hnb 40", "hnb 10", "hnb 20", "hnb 30"]


def test_other_learners_go_cheapest_first():
    cells = [cell("weka-nb", rows) for rows in (30, 10, 20)]
    assert order(*cells) == ["weka-nb 10", "weka-nb 20", "weka-nb 30"]
