import numpy as np
import pytest
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    ShuffleSplit,
    TimeSeriesSplit,
)

from weka_hnb.core.errors import InputError
from weka_hnb.evaluation.splitters import (
    ByGroup,
    ByTime,
    FixedSplits,
    Stratified,
    are_resampled,
    chosen_splitter,
)
from weka_hnb.table.table import Column, Table


def in_column(table, seed=None):
    return FixedSplits.in_column(table.column("by"), table.source)


def table_with(values):
    if isinstance(values[0], str):
        labels, codes = np.unique(values, return_inverse=True)
        column = Column("by", "nominal", codes, tuple(labels.tolist()))
    else:
        column = Column("by", "numeric", np.array(values, float))
    classes = (np.arange(len(values)) % 4 == 0).astype(np.int32)
    return Table("t", (column, Column("class", "nominal", classes, ("a", "b"))))


def listed(splits):
    return [(train.tolist(), test.tolist()) for train, test in splits]


def test_stratified_folds_share_out_each_class():
    table = table_with(range(100))
    splits = Stratified(5).splits(table, 1)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(100))
    assert [table.target.values[test].sum() for _, test in splits] == [5] * 5
    assert listed(splits) != listed(Stratified(5).splits(table, 2))


@pytest.mark.parametrize("groups", [2, 5, 40])
def test_no_group_is_on_both_sides(groups):
    values = np.random.default_rng(groups).integers(groups, size=200).astype(float)
    values[values == 0] = np.nan
    table, splitter = table_with(values), ByGroup(5, "by")
    splits, named = splitter.splits(table, 3), np.nan_to_num(values)
    assert len(splits) == min(5, groups)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(200))
    assert not any(set(named[train]) & set(named[test]) for train, test in splits)
    assert splitter.repeats(table) == (groups > 5)


@pytest.mark.parametrize("times", [2, 4, 1000])
def test_training_rows_are_all_that_came_before(times):
    values = np.random.default_rng(times).integers(times, size=200).astype(float)
    values[:3] = np.nan
    splits = ByTime(5, "by").splits(table_with(values), 1)
    assert len(splits) == min(5, times - 1)
    for train, test in splits:
        assert train.tolist() == np.flatnonzero(values < values[test].min()).tolist()
    assert sum(map(len, splits[-1])) == 197
    assert not are_resampled(splits)


@pytest.mark.parametrize(
    ("values", "expected", "test"),
    [
        (["train", "Test", "TRAIN"], [([0, 2], [1])], False),
        ([2, 1, 2], [([0, 2], [1]), ([1], [0, 2])], True),
        ([-1, 0, -1], [([0, 2], [1])], False),
    ],
)
def test_given_splits(values, expected, test):
    splitter = in_column(table := table_with(values))
    splits = splitter.splits(table, 1)
    assert (listed(splits), are_resampled(splits)) == (expected, test)


@pytest.mark.parametrize(
    ("splitter", "values", "message"),
    [
        (in_column, ["train", "valid", "test"], "holds 'test', 'train'.*'valid'"),
        (in_column, ["train", "train"], "must hold train and test"),
        (in_column, [0.5, 1], "must hold train and test"),
        (in_column, [1, np.nan, 2], "empty in 1 rows"),
        (ByTime(2, "by").splits, ["May", "June"], "no order in time"),
        (ByTime(2, "by").splits, [1, 1], "fewer than two times"),
        (ByGroup(2, "by").splits, [1, 1], "one group"),
    ],
)
def test_a_column_that_cannot_split_is_refused(splitter, values, message):
    with pytest.raises(InputError, match=message):
        splitter(table_with(values), 1)


def test_one_column_splits():
    assert chosen_splitter(Stratified, 5, group=None, time="day") == ByTime(5, "day")
    with pytest.raises(InputError, match="keep one"):
        chosen_splitter(Stratified, 5, group="shop", time="day")


@pytest.mark.parametrize(
    ("folds", "group", "test"),
    [
        (KFold(3, shuffle=True), None, True),
        (ShuffleSplit(3, train_size=0.5, test_size=0.2), None, True),
        (GroupKFold(3), "by", True),
        (TimeSeriesSplit(3, max_train_size=5), None, False),
        ([([5, 1], [2])], None, False),
    ],
)
def test_folds_from_elsewhere_repeat_and_know_their_test(folds, group, test):
    table = table_with(np.arange(30) // 3)
    first, second = (FixedSplits.of(folds, table, 1, group) for _ in range(2))
    assert listed(first.runs[0]) == listed(second.runs[0])
    assert are_resampled(first.runs[0]) == test


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        ([([0, 1], [1])], "trains on rows that it tests"),
        ([([0], [1])], "on both sides"),
        ([([0], [9])], "from 0 to 3"),
        ([1, 2], "pairs of row numbers"),
        ([], "holds no pair"),
        (PredefinedSplit([0, 0, 1]), "a fold to 3 rows, but there are 4"),
    ],
)
def test_bad_pairs_are_refused(folds, message):
    with pytest.raises(InputError, match=message):
        FixedSplits.of(folds, table_with([1, 1, 2, 2]), 1, "by")


@pytest.mark.parametrize(
    "periods", [["2024/10", "2023/12", "2024/9"], ["2024Q3", "2023Q4", "2024Q1"], ["10", "8", "9"]]
)
def test_periods_written_as_text_are_in_order_of_time(periods):
    assert listed(ByTime(2, "by").splits(table_with(periods), 1)) == [([1], [2]), ([1, 2], [0])]
