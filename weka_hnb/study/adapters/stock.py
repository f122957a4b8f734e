"""Weka's own classifiers in a study."""

from dataclasses import dataclass

from weka_hnb.bridge import stock
from weka_hnb.bridge.jvm import translated
from weka_hnb.bridge.matrix import Matrix
from weka_hnb.study.adapters.method import Method, Setting, Trial

SHORT_NAMES = {
    "weka-nb": "weka.classifiers.bayes.NaiveBayes",
    "weka-aode": "weka.classifiers.bayes.AODE",
    "weka-hnb": "weka.classifiers.bayes.HNB",
    "weka-nbtree": "weka.classifiers.trees.NBTree",
    "weka-j48": "weka.classifiers.trees.J48",
    "weka-ib1": "weka.classifiers.lazy.IB1",
    "weka-rbf": "weka.classifiers.functions.RBFNetwork",
}


@dataclass(frozen=True)
class Stock(Method):
    classifier: stock.StockClassifier
    weka_version: str

    @property
    def fingerprint(self) -> str:
        return repr(self)

    def guess_seconds(self, matrix: Matrix) -> float:
        is_slow = self.classifier.class_name == SHORT_NAMES["weka-nbtree"]
        return 2e-3 + matrix.values.size * (1e-4 if is_slow else 5e-7)

    def warm_up(self) -> None:
        with translated():
            self.classifier.edition()

    def trial(self, train: Matrix, test: Matrix, setting: Setting) -> Trial:
        return stock.Trial(self.classifier, train, test)
