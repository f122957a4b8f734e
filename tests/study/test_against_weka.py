"""A study's probabilities beside those of Weka's own cross-validation."""

import numpy as np
import pytest

from tests.learners.definitions import DEFINITIONS
from tests.study.studies import predictions, read_csv, write_arff
from tests.weka_reference import Weka
from weka_hnb import compare

BAYES = "-W weka.classifiers.bayes.NaiveBayes"
J48 = "weka.classifiers.trees.J48 -C 0.1"
BAGGED_AODE = "weka.classifiers.meta.Bagging -I 2 -W weka.classifiers.bayes.AODE"
# Our learner, then Weka's: whether it is the classic one, its class and its flags.
PEERS = {
    "weka-nb": (False, "bayes.NaiveBayes", ""),
    "nb": (False, "bayes.NaiveBayes", ""),
    "boosted-nb": (False, "meta.AdaBoostM1", BAYES),
    J48: (False, "trees.J48", "-C 0.1"),
    "weka-aode": (True, "bayes.AODE", ""),
    "aode": (True, "bayes.AODE", ""),
    "weka-hnb": (True, "bayes.HNB", ""),
    "hnb:smoothing=weka": (True, "bayes.HNB", ""),
    "weka-nbtree": (True, "trees.NBTree", ""),
    BAGGED_AODE: (True, "meta.Bagging", "-I 2 -W weka.classifiers.bayes.AODE"),
}
REAL_SETS = ["breast-cancer", "iris", "labor"]


def assert_equals_weka(folder, path, learner, peer, filtered=True, seed=1):
    is_classic, name, flags = peer
    weka = Weka(is_classic)
    classifier = weka.make(f"classifiers.{name}", flags)
    expected = weka.cross_validate(classifier, weka.load(path, filtered), seed=seed)
    np.testing.assert_allclose(predictions(folder, path.stem, learner), expected, atol=1e-6, rtol=0)


def study(folder, data, learners, **protocol):
    compare(data, learners, runs=1, out=folder, save_predictions=True, report=False, **protocol)
    return folder


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return write_arff(tmp_path_factory.mktemp("data") / "sample.arff")


@pytest.fixture(scope="module")
def generated_study(tmp_path_factory, sample):
    return study(tmp_path_factory.mktemp("study"), sample, list(PEERS), seed=7, bins=10)


@pytest.fixture(scope="module")
def real_study(tmp_path_factory, uci):
    learners = [*PEERS, "hnb", "tan", "sbc"]
    return study(
        tmp_path_factory.mktemp("study"), REAL_SETS, learners, data_dir=uci, paper="ranking"
    )


@pytest.mark.parametrize("learner", PEERS)
def test_generated_data_give_wekas_probabilities(generated_study, sample, learner):
    assert_equals_weka(generated_study, sample, learner, PEERS[learner], seed=7)


@pytest.mark.slow
@pytest.mark.parametrize("learner", PEERS)
@pytest.mark.parametrize("name", REAL_SETS)
def test_real_data_give_wekas_probabilities(real_study, uci, name, learner):
    assert_equals_weka(real_study, uci / f"{name}.arff", learner, PEERS[learner])


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["hnb", "tan", "sbc"])
@pytest.mark.parametrize("name", REAL_SETS)
def test_real_data_give_the_definitions_probabilities(real_study, uci, name, learner):
    data = Weka().load(uci / f"{name}.arff")
    cells = np.array([list(row.toDoubleArray()) for row in data], int)
    *sizes, k = (int(data.attribute(i).numValues()) for i in range(data.numAttributes()))
    written = read_csv(real_study / "predictions" / f"{name}.csv")
    test = [
        int(row["row"]) - 1 for row in written if (row["learner"], row["fold"]) == (learner, "1")
    ]
    train = np.delete(cells, test, axis=0)
    plain = DEFINITIONS[learner](train[:, :-1].tolist(), train[:, -1].tolist(), sizes, k)
    expected = [plain(row) for row in cells[test, :-1].tolist()]
    np.testing.assert_allclose(
        predictions(real_study, name, learner)[: len(test)], expected, atol=1e-9
    )


def rows_tied_in_a_boosting_round(path, folds):
    """Test rows where rounding decides the vote of one of Weka's rounds; ours takes the first."""
    weka = Weka()
    ensemble = weka.type("classifiers.IteratedSingleClassifierEnhancer").class_
    rounds = ensemble.getDeclaredField("m_Classifiers")
    rounds.setAccessible(True)
    margins = []
    for train, test in weka.folds(weka.load(path), folds):
        booster = weka.make("classifiers.meta.AdaBoostM1", BAYES)
        booster.buildClassifier(train)
        fitted = [member for member in rounds.get(booster) if member.getHeader() is not None]
        for row in test:
            ranked = np.sort([list(member.distributionForInstance(row)) for member in fitted])
            margins.append(min(ranked[:, -1] - ranked[:, -2]))
    return set(np.flatnonzero(np.array(margins) < 1e-12))


@pytest.mark.slow
def test_all_36_sets_give_the_probabilities_of_the_stock_learners(tmp_path, uci):
    pairs = {"nb": "weka-nb", "aode": "weka-aode", "hnb:smoothing=weka": "weka-hnb"}
    pairs["boosted-nb"] = f"weka.classifiers.meta.AdaBoostM1 {BAYES}"
    study(tmp_path, uci, [*pairs, *pairs.values()], folds=2, paper="ranking")
    names = [path.stem for path in uci.glob("*.arff")]
    assert len(names) == 36
    for name in names:
        for ours, stock in pairs.items():
            gaps = abs(predictions(tmp_path, name, ours) - predictions(tmp_path, name, stock))
            differing = set(np.flatnonzero(~(gaps.max(axis=1) <= 1e-6)))
            if differing and ours == "boosted-nb":
                differing -= rows_tied_in_a_boosting_round(uci / f"{name}.arff", folds=2)
            assert not differing, f"{ours} on {name}"


def test_each_ranker_equals_wekas_attribute_selected_classifier(tmp_path, sample):
    evaluators = {
        "ig": "InfoGain",
        "gr": "GainRatio",
        "su": "SymmetricalUncert",
        "cs": "ChiSquared",
        "or": "OneR",
        "rf": "ReliefF",
    }
    searches = {f"weka-nb:select={key}": (key, "-T 0.1", BAYES) for key in evaluators}
    tree = "weka.classifiers.trees.J48"
    searches[f"{tree}:select=or,select_top=2 -U"] = ("or", "-N 2", f"-W {tree} -- -U")
    searches["weka-nb:select=ig,select_threshold=9"] = ("ig", "-T 9", BAYES)
    study(tmp_path, sample, list(searches), paper="feature-selection")
    for learner, (key, search, base) in searches.items():
        flags = (
            f"-E weka.attributeSelection.{evaluators[key]}AttributeEval "
            f'-S "weka.attributeSelection.Ranker {search}" {base}'
        )
        peer = (key == "cs", "meta.AttributeSelectedClassifier", flags)
        assert_equals_weka(tmp_path, sample, learner, peer, filtered=False)


@pytest.mark.parametrize(
    ("protocol", "discretize"),
    [
        ({}, "supervised.attribute.Discretize"),
        ({"native": True}, "supervised.attribute.Discretize"),
        ({"filter_in_fold": True, "bins": 4}, "unsupervised.attribute.Discretize -B 4"),
        ({"filters": "none", "bins": 10}, "unsupervised.attribute.Discretize"),
    ],
)
def test_filters_in_the_fold_equal_wekas_filtered_classifier(
    tmp_path, sample, protocol, discretize
):
    study(tmp_path, sample, "nb", **protocol)
    chain = (
        "weka.filters.MultiFilter -F weka.filters.unsupervised.attribute.ReplaceMissingValues "
        f'-F \\"weka.filters.{discretize}\\"'
    )
    peer = (False, "meta.FilteredClassifier", f'-F "{chain}" {BAYES}')
    assert_equals_weka(tmp_path, sample, "nb", peer, filtered=False)


def test_skipped_gaps_and_row_weights_count_as_in_weka(tmp_path):
    rows = np.random.default_rng(3).choice(["x", "y", "z", "?"], (80, 3), p=[0.4, 0.3, 0.2, 0.1])
    lines = [f"{','.join(row)},{'pq'[n % 2]},{{{1 + n % 3 / 2}}}" for n, row in enumerate(rows)]
    header = [f"@attribute {name} {{x,y,z}}" for name in "abc"]
    path = tmp_path / "weighted.arff"
    path.write_text("\n".join(["@relation r", *header, "@attribute k {p,q}", "@data", *lines, ""]))
    peers = {"nb:missing=skip": PEERS["nb"], "aode:missing=skip": PEERS["aode"]}
    folder = study(tmp_path / "study", path, list(peers), filters="none")
    for learner, peer in peers.items():
        assert_equals_weka(folder, path, learner, peer, filtered=False)
