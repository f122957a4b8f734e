"""The learners' definitions as plain loops, sharing nothing with the package.

Each takes lists of codes, with -1 for a gap that is skipped, and returns a function that gives
one row's class probabilities.
"""

import math
from collections import Counter
from itertools import product


class Frequencies:
    def __init__(self, rows, classes, sizes, k):
        self.sizes, self.k, self.t = list(sizes), k, len(rows)
        self.by_class = Counter(classes)
        self.joint = {}
        for i, j in product(range(len(sizes)), repeat=2):
            self.joint[i, j] = Counter(
                (row[i], row[j], c)
                for row, c in zip(rows, classes, strict=True)
                if row[i] >= 0 and row[j] >= 0
            )

    def prior(self, c):
        return (self.by_class[c] + 1) / (self.t + self.k)

    def alone(self, i, a, c):
        n_c = sum(self.joint[i, i][x, x, c] for x in range(self.sizes[i]))
        return (self.joint[i, i][a, a, c] + 1) / (n_c + self.sizes[i])

    def given(self, i, a, j, b, c, friedman=False):
        n, v = self.joint[i, j][a, b, c], self.sizes[i]
        n_jc = sum(self.joint[i, j][x, b, c] for x in range(v))
        if not friedman:
            return (n + 1) / (n_jc + v)
        n_i = sum(self.joint[i, i][a, a, other] for other in range(self.k))
        return (n + 5 * (n_i + 1) / (self.joint[i, i].total() + v)) / (n_jc + 5)

    def information(self, i, j):
        joint, of_i, of_j, of_c = self.joint[i, j], Counter(), Counter(), Counter()
        for (a, b, c), n in joint.items():
            of_i[a, c] += n
            of_j[b, c] += n
            of_c[c] += n
        return sum(
            n / of_c.total() * math.log(n * of_c[c] / (of_i[a, c] * of_j[b, c]))
            for (a, b, c), n in joint.items()
        )


def _posterior(seen, factor, attributes):
    def predict(row):
        scores = [
            seen.prior(c) * math.prod(factor(row, i, c) for i in attributes if row[i] >= 0)
            for c in range(seen.k)
        ]
        return [score / sum(scores) for score in scores]

    return predict


def nb(rows, classes, sizes, k):
    seen = Frequencies(rows, classes, sizes, k)
    return _posterior(seen, lambda row, i, c: seen.alone(i, row[i], c), range(len(sizes)))


def hnb(rows, classes, sizes, k):
    seen, everyone = Frequencies(rows, classes, sizes, k), range(len(sizes))
    information = {(i, j): seen.information(i, j) for i in everyone for j in everyone}

    def factor(row, i, c):
        parents = [j for j in everyone if j != i and row[j] >= 0]
        total = sum(information[i, j] for j in parents)
        if total < 1e-12:
            return seen.alone(i, row[i], c)
        return sum(information[i, j] / total * seen.given(i, row[i], j, row[j], c) for j in parents)

    return _posterior(seen, factor, everyone)


def tan(rows, classes, sizes, k, friedman=False):
    seen, everyone = Frequencies(rows, classes, sizes, k), range(len(sizes))
    information = {(i, j): seen.information(i, j) for i in everyone for j in everyone}
    parent = {0: None}
    while len(parent) < len(sizes):
        arcs = [(i, j) for i in everyone if i not in parent for j in sorted(parent)]
        most = max(information[arc] for arc in arcs)
        child, chosen = next(arc for arc in arcs if information[arc] > most - 1e-12)
        parent[child] = chosen

    def factor(row, i, c):
        j = parent[i]
        if j is None or row[j] < 0:
            return seen.alone(i, row[i], c)
        return seen.given(i, row[i], j, row[j], c, friedman)

    return _posterior(seen, factor, everyone)


def sbc(rows, classes, sizes, k, least_gain=1):
    seen = Frequencies(rows, classes, sizes, k)

    def on(subset):
        return _posterior(seen, lambda row, i, c: seen.alone(i, row[i], c), subset)

    def right(subset):
        posteriors = map(on(subset), rows)
        best = (next(c for c in range(k) if p[c] > max(p) * (1 - 1e-10)) for p in posteriors)
        return sum(guess == actual for guess, actual in zip(best, classes, strict=True))

    subset = []
    while candidates := [i for i in range(len(sizes)) if i not in subset]:
        chosen = max(candidates, key=lambda i: right([*subset, i]))
        if right([*subset, chosen]) < right(subset) + least_gain:
            break
        subset.append(chosen)
    return on(subset)


def aode(rows, classes, sizes, k):
    seen, naive = Frequencies(rows, classes, sizes, k), nb(rows, classes, sizes, k)

    def member(row, j, c):
        joint = (seen.joint[j, j][row[j], row[j], c] + 1) / (
            seen.joint[j, j].total() + k * sizes[j]
        )
        children = (i for i in range(len(sizes)) if i != j and row[i] >= 0)
        return joint * math.prod(seen.given(i, row[i], j, row[j], c) for i in children)

    def predict(row):
        parents = [j for j, b in enumerate(row) if b >= 0 and any(r[j] == b for r in rows)]
        scores = [sum(member(row, j, c) for j in parents) for c in range(k)]
        return [score / sum(scores) for score in scores] if parents else naive(row)

    return predict


DEFINITIONS = {
    "nb": nb,
    "hnb": hnb,
    "tan": tan,
    "tan:smoothing=friedman": lambda *data: tan(*data, friedman=True),
    "sbc": sbc,
    "sbc:stop=worse": lambda *data: sbc(*data, least_gain=0),
    "aode": aode,
}
