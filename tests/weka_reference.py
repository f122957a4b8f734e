"""Weka doing a whole job by itself, from the ARFF file on, with none of our bridge in between."""

from functools import cache

import jpype
import numpy as np

from weka_hnb.weka import jars, jvm


@cache
def classic_loader():
    jvm.start()
    url = jpype.JClass("java.io.File")(str(jars.CLASSIC.find())).toURI().toURL()
    platform = jpype.JClass("java.lang.ClassLoader").getPlatformClassLoader()
    return jpype.JClass("java.net.URLClassLoader")([url], platform)


class Weka:
    def __init__(self, is_classic=False):
        jvm.start()
        self._loader = classic_loader() if is_classic else None
        self._is_classic = is_classic

    def type(self, name):
        if not self._is_classic:
            return jpype.JClass(f"weka.{name}")
        return jpype.JClass(self._loader.loadClass(f"weka.{name}"))

    def make(self, name, flags=""):
        made = self.type(name)()
        if flags:
            made.setOptions(self.type("core.Utils").splitOptions(flags))
        return made

    def load(self, path, filtered=True):
        text = jpype.JClass("java.io.StringReader")(path.read_text(encoding="utf-8"))
        data = self.type("core.Instances")(text)
        data.setClassIndex(data.numAttributes() - 1)
        for name in ("ReplaceMissingValues", "Discretize") if filtered else ():
            step = self.make(f"filters.unsupervised.attribute.{name}")
            step.setInputFormat(data)
            data = self.type("filters.Filter").useFilter(data, step)
        return data

    def folds(self, data, count, seed=1):
        random = jpype.JClass("java.util.Random")(seed)
        data.randomize(random)
        data.stratify(count)
        return [(data.trainCV(count, n, random), data.testCV(count, n)) for n in range(count)]

    def cross_validate(self, classifier, data, folds=10, seed=1):
        """The probabilities of all test rows, fold after fold."""
        evaluation = self.type("classifiers.Evaluation")(data)
        random = jpype.JClass("java.util.Random")(seed)
        evaluation.crossValidateModel(classifier, data, folds, random, jpype.JObject[0])
        predictions = evaluation.predictions()
        rows = predictions.toArray()
        return np.array([list(prediction.distribution()) for prediction in rows])
