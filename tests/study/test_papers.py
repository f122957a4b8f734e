"""The two papers, within the tolerances that stock Weka and small prototypes attain."""

import numpy as np
import pytest

from weka_hnb import compare
from weka_hnb.io.formats import ReadOptions
from weka_hnb.papers.presets import FEATURE_SELECTION, RANKING
from weka_hnb.study.datasets import load_datasets

TOLERANCES = {
    "weka-nb": 0.7,
    "weka-aode": 0.7,
    "hnb": 0.7,
    "sbc": 0.9,
    "boosted-nb": 1.0,
    "tan": 1.4,
}
WITH_OURS_AND_WEKAS = pytest.mark.parametrize(
    "native", [True, pytest.param(False, marks=pytest.mark.stock_weka)]
)


def test_the_36_sets_are_the_papers_and_lose_only_its_three_identifiers(uci):
    datasets = load_datasets(
        [(None, name) for name in RANKING.datasets], ReadOptions(), RANKING.protocol, uci
    )
    for dataset, row in zip(datasets, RANKING.table(1), strict=True):
        read = dataset.summary
        assert (read.catalogue_name, read.rows, read.attributes + 1) == (
            row["dataset"],
            int(row["rows"]),
            int(row["attributes_with_class"]),
        )
    assert {d.summary.name: d.summary.removed for d in datasets if d.summary.removed} == {
        "colic.ORIG": ("Hospital Number",),
        "splice": ("Instance_name",),
        "zoo": ("animal",),
    }


def test_the_monks_problems_give_the_published_accuracy():
    names = ["monks-1", "monks-2", "monks-3"]
    means = compare(names, "weka-nb", paper="feature-selection").means["weka-nb"]
    published = {row["dataset"]: float(row["NB"]) for row in FEATURE_SELECTION.table(2)}
    assert [100 * means[name] for name in names] == pytest.approx(
        [published[n] for n in names], abs=0.15
    )


@pytest.mark.slow
def test_cells_that_the_paper_leaves_out_are_skipped_and_are_no_failure(uci):
    study = compare("primary-tumor", paper="feature-selection", data_dir=uci)
    assert [name for name, means in study.means.items() if None in means.values()] == ["weka-rbf"]
    assert "not run" in str(study)
    assert "This study is incomplete" not in str(study)


@pytest.mark.slow
@WITH_OURS_AND_WEKAS
def test_the_ranking_papers_table_2(uci, native):
    study = compare(learners=list(TOLERANCES), paper="ranking", data_dir=uci, native=native, jobs=2)
    for (learner, tolerance), means in zip(TOLERANCES.items(), study.means.values(), strict=True):
        published = [row for row in RANKING.table(2) if row["learner"] == RANKING.learners[learner]]
        errors = [100 * means[row["dataset"]] - float(row["auc"]) for row in published]
        assert len(errors) == 36
        assert np.abs(errors).mean() <= tolerance, learner
        assert abs(np.mean(errors)) <= 0.5, learner


@pytest.mark.slow
@WITH_OURS_AND_WEKAS
def test_the_feature_selection_papers_table_3(uci, native):
    columns = {ours: theirs for ours, theirs in FEATURE_SELECTION.learners.items() if ":" in ours}
    columns["weka-nb"] = "full"
    means = compare(
        learners=list(columns), paper="feature-selection", data_dir=uci, native=native, jobs=2
    ).means
    errors = [
        100 * means[ours][row["dataset"]] - float(row[theirs])
        for row in FEATURE_SELECTION.table(3)
        for ours, theirs in columns.items()
        if row[theirs]
    ]
    assert len(errors) == 76
    assert (np.abs(errors) <= 0.15).sum() >= 75
