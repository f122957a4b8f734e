from collections import deque

import numpy as np
import pandas as pd

from weka_hnb.io.formats import ReadOptions
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.datasets import load_datasets
from weka_hnb.study.entrants import Conditions, entrants_of
from weka_hnb.study.execution.schedule import Backlog, Schedule


def backlogs(learner, *sizes):
    (entrant,) = entrants_of(learner, None, Conditions(Protocol(filters="none")))
    for rows in sizes:
        frame = pd.DataFrame({"a": np.arange(rows) % 3, "class": ["no", "yes"] * (rows // 2)})
        (dataset,) = load_datasets([(None, frame)], ReadOptions(), Protocol(folds=2))
        yield Backlog(f"{learner} {rows}", dataset, entrant, deque((1, n) for n in range(10)))


def test_each_learner_is_timed_and_then_the_cheapest_folds_go_first_in_batches():
    schedule = Schedule([*backlogs("sbc", 40, 10), *backlogs("nb", 20, 10)])
    seconds_a_row, batches = {"sbc": 0.007, "nb": 0.0001}, []
    for backlog, folds in iter(schedule.next_batch, None):
        batches.append((backlog.key, len(folds)))
        schedule.measure(backlog, seconds_a_row[backlog.entrant.label] * len(backlog.dataset.table))
    assert batches == [
        *[("sbc 10", 1), ("sbc 10", 1), ("nb 10", 1), ("nb 10", 1)],  # a first fold is not timed
        *[("nb 10", 8), ("nb 20", 10), ("sbc 10", 4), ("sbc 10", 4)],
        *[("sbc 40", 1)] * 10,
    ]
    assert schedule.seconds_left() == 0


def test_a_learner_whose_first_fold_has_not_ended_waits_for_the_others():
    schedule = Schedule([*backlogs("sbc", 10), *backlogs("nb", 10)])
    slow, quick = (schedule.next_batch()[0] for _ in range(2))
    schedule.measure(quick, 1.0)
    assert [schedule.next_batch()[0] for _ in range(10)] == [quick] * 9 + [slow]
