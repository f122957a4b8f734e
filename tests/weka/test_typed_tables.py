from dataclasses import replace

import numpy as np
import pytest

from tests.weka_reference import Weka
from weka_hnb.study.cuts import Cutter
from weka_hnb.table.table import Column, Table
from weka_hnb.weka import filters, lookup
from weka_hnb.weka.instances import Folds, load_arff
from weka_hnb.weka.schemes import StockTrial


def filtered(table, bins):
    cutter = Cutter(table)
    return cutter.by_weka(np.arange(len(table)), cutter.changing, bins).applied(table)


@pytest.mark.parametrize("name", ["labor", "iris", "vote"])
def test_filtered_tables_have_wekas_values_and_labels(uci, name):
    raw, theirs = load_arff(uci / f"{name}.arff"), Weka().load(uci / f"{name}.arff")
    ours = filtered(raw, 10)
    for i, (before, after) in enumerate(zip(raw.columns, ours.columns, strict=True)):
        attribute = theirs.attribute(i)
        assert after.name == attribute.name()
        assert list(after.labels) == [attribute.value(n) for n in range(attribute.numValues())]
        assert after.values.tolist() == list(theirs.attributeToDoubleArray(i))
        assert after.ordered == (before.kind == "numeric")


@pytest.mark.parametrize("bins", [4, None])
def test_bins_too_narrow_for_range_labels_and_a_class_in_front(bins):
    classes = Column("class", "nominal", np.repeat([0, 1, 2, 3], 20), tuple("abcd"))
    table = Table("tiny", (classes, Column("x", "numeric", classes.values * 1e-9)), "class")
    binned = filtered(table, bins).column("x")
    assert binned.labels == tuple(f"'B{n}of4'" for n in range(1, 5))
    assert binned.values[[0, 79]].tolist() == [0, 3]


@pytest.mark.parametrize("name", ["labor", "glass", "colic", "anneal"])
def test_our_cuts_and_fills_are_wekas_on_every_fold(uci, name):
    table = load_arff(uci / f"{name}.arff")
    cutter = Cutter(table)
    for rows in Folds(table.target.values, len(table.target.labels), 5).train(1):
        ours, wekas = (
            cutter.natively(rows, cutter.changing),
            cutter.by_weka(rows, cutter.changing, None),
        )
        assert ours.counts.tolist() == wekas.counts.tolist()
        assert ours.counts.any()
        np.testing.assert_allclose(ours.points, wekas.points, rtol=1e-12)
        np.testing.assert_allclose(ours.fills, wekas.fills, rtol=1e-12)


def test_remove_leaves_what_wekas_own_filter_leaves(uci):
    ours = filters.remove(load_arff(uci / "labor.arff"), {"duration", "pension"})
    weka = Weka()
    raw = weka.load(uci / "labor.arff", filtered=False)
    remove = weka.make("filters.unsupervised.attribute.Remove", "-R 1,7")
    remove.setInputFormat(raw)
    theirs = weka.type("filters.Filter").useFilter(raw, remove)
    assert ours.names == [theirs.attribute(i).name() for i in range(theirs.numAttributes())]
    for i, column in enumerate(ours.columns):
        values = np.where(column.gaps, np.nan, column.values)
        np.testing.assert_array_equal(values, list(theirs.attributeToDoubleArray(i)))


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
