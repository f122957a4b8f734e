"""Generated customers, with columns of every type that depend on the class and on each other."""

import numpy as np
import pandas as pd

from weka_hnb import AODE, HNB, KDB, SBC, TAN, BoostedNB, NaiveBayes, NBTree, TunedHNB

ESTIMATORS = [HNB, TunedHNB, NaiveBayes, TAN, KDB, SBC, BoostedNB, AODE, NBTree]
ADDITIVE = [HNB, TunedHNB, NaiveBayes, TAN, KDB, SBC]
INCREMENTAL = [HNB, NaiveBayes, TAN, AODE]


def cases(seed, rows=200, gaps=0.0, labels=("stays", "leaves")):
    random = np.random.default_rng(seed)
    shares = 0.5 ** np.arange(len(labels))
    classes = random.choice(len(labels), rows, p=shares / shares.sum())
    tier = np.where(random.random(rows) < 0.6, classes % 3, random.integers(3, size=rows))
    X = pd.DataFrame(
        {
            "plan": np.array(["basic", "plus", "pro"])[tier],
            "age": (random.normal(45, 9, rows) - 10 * classes).round(),
            "fee": (10 + 8 * tier + random.normal(0, 2, rows)).round(1),
            "autopay": random.random(rows) < 0.7 - 0.3 * (classes > 0),
            "region": random.choice(["east", "north", "south", "west"], rows),
        }
    )
    if gaps:
        X = X.astype({"autopay": "boolean"}).mask(random.random(X.shape) < gaps)
    return X, pd.Series(np.array([*labels])[classes], name="outcome")
