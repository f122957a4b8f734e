from dataclasses import replace

import numpy as np
import pytest

from tests.weka_reference import Weka
from weka_hnb.table.table import Column, Table
from weka_hnb.weka import filters, lookup
from weka_hnb.weka.instances import Folds, load_arff
from weka_hnb.weka.schemes import StockTrial


@pytest.mark.parametrize("name", ["labor", "iris", "vote"])
def test_filtered_tables_have_wekas_values_and_labels(uci, name):
    raw, theirs = load_arff(uci / f"{name}.arff"), Weka().load(uci / f"{name}.arff")
    (ours,) = filters.discretize(10, raw)
    for i, (before, after) in enumerate(zip(raw.columns, ours.columns, strict=True)):
        attribute = theirs.attribute(i)
        assert after.name == attribute.name()
        assert list(after.labels) == [attribute.value(n) for n in range(attribute.numValues())]
        assert after.values.tolist() == list(theirs.attributeToDoubleArray(i))
        assert after.ordered == (before.kind == "numeric")


@pytest.mark.parametrize("bins", [3, None])
def test_bins_too_narrow_for_range_labels_and_a_class_in_front(bins):
    classes = Column("class", "nominal", np.repeat([0, 1, 2, 3], 20), tuple("abcd"))
    table = Table("tiny", (classes, Column("x", "numeric", classes.values * 1e-9)), "class")
    train, test = filters.discretize(bins, table, table.take(np.array([0, 79])))
    assert train.names == ["class", "x"]
    assert test.column("x").values.tolist() == [0, len(set(train.column("x").labels)) - 1]
    assert len(train.column("x").labels) > 1


def test_weka_sees_the_names_of_attributes(uci):
    iris = load_arff(uci / "iris.arff")
    iris = replace(iris, columns=(iris.target, *iris.attributes), class_name=iris.target.name)
    flags = (
        '-F "weka.filters.unsupervised.attribute.RemoveByName -E petal.*" '
        "-W weka.classifiers.bayes.NaiveBayes"
    )
    classifier = lookup.find("weka.classifiers.meta.FilteredClassifier", flags)
    folds, ours = Folds(iris.target.values, 3, 10), []
    for train, test in zip(folds.train(1), folds.test(1), strict=True):
        trial = StockTrial(classifier, iris.take(train), iris.take(test))
        trial.fit()
        ours.append(trial.predict())
    weka = Weka()
    theirs = weka.cross_validate(
        weka.make("classifiers.meta.FilteredClassifier", flags),
        weka.load(uci / "iris.arff", filtered=False),
    )
    np.testing.assert_array_equal(np.concatenate(ours), theirs)
    right = theirs.argmax(axis=1) == iris.target.values[np.concatenate(folds.test(1))]
    assert right.mean() == pytest.approx(0.7933, abs=1e-4)
