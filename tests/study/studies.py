"""Small data files, and reading what a study wrote."""

import csv

import numpy as np

from tests import commands


def write_arff(path, seed=0, rows=90, relation="sample"):
    """Three classes, two nominal and two numeric attributes, and a few gaps."""
    random = np.random.default_rng(seed)
    lines = [
        f"@relation {relation}",
        "@attribute colour {red,green,blue}",
        "@attribute width numeric",
        "@attribute shape {round,flat}",
        "@attribute height numeric",
        "@attribute kind {a,b,c}",
        "@data",
    ]
    for kind in random.integers(3, size=rows):
        width = random.normal(kind, 1)
        cells = [
            ["red", "green", "blue"][kind if random.random() < 0.5 else random.integers(3)],
            f"{width:.3f}",
            "round" if random.random() < 0.3 + 0.2 * kind else "flat",
            f"{random.normal(width, 0.7):.3f}",
        ]
        cells = ["?" if random.random() < 0.05 else cell for cell in cells]
        lines.append(",".join([*cells, "abc"[kind]]))
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def experiment(*args, **options):
    return commands.run(*args, module="weka_hnb.experiment", **options)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def figures(rows):
    """Rows of results without their times."""
    return [{key: value for key, value in row.items() if "seconds" not in key} for row in rows]


def predictions(folder, dataset, learner):
    rows = read_csv(folder / "predictions" / f"{dataset}.csv")
    rows = [row for row in rows if row["learner"] == learner]
    return np.array([[float(row[key]) for key in row if key.startswith("p_")] for row in rows])
