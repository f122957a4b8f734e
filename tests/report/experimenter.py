"""Weka's own paired testers, set up as the Experimenter's Analyse tab sets them up."""

import jpype

from weka_hnb.weka import jvm


def weka_class(name):
    jvm.start()
    return jpype.JClass(name)


def load(path):
    utf8 = weka_class("java.nio.charset.Charset").forName("UTF-8")
    reader = weka_class("java.io.FileReader")(str(path), utf8)
    try:
        return weka_class("weka.core.Instances")(reader)
    finally:
        reader.close()


def paired_stats(path, column, tester_name):
    """Weka's statistics for each (data set, learner, other learner) of a results file."""
    results = load(path)

    def columns(*names):
        listed = ",".join(str(results.attribute(name).index() + 1) for name in names)
        return weka_class("weka.core.Range")(listed)

    tester = weka_class(f"weka.experiment.{tester_name}")()
    tester.setInstances(results)
    tester.setDatasetKeyColumns(columns("Key_Dataset"))
    tester.setResultsetKeyColumns(
        columns("Key_Scheme", "Key_Scheme_options", "Key_Scheme_version_ID")
    )
    tester.setRunColumn(results.attribute("Key_Run").index())
    tester.setFoldColumn(results.attribute("Key_Fold").index())
    tester.setSignificanceLevel(0.05)

    def key(row, name):
        return str(row.stringValue(results.attribute(name)))

    datasets = {key(row, "Key_Dataset"): row for row in results}
    learners = list(dict.fromkeys(key(row, "Key_Scheme") for row in results))
    assert tester.getNumResultsets() == len(learners)
    compared = results.attribute(column).index()
    return {
        (dataset, first, second): tester.calculateStatistics(row, i, j, compared)
        for dataset, row in datasets.items()
        for i, first in enumerate(learners)
        for j, second in enumerate(learners)
        if i != j
    }
