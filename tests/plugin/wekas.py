"""Running Weka as its users do, with a home folder of the test's own."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from weka_hnb.plugin.install import weka_command

EXAMPLE = Path(__file__).parents[2] / "docs/examples/weighted_nb.py"
# Short runs end sooner when Java compiles less.
QUICK_JAVA = "-XX:TieredStopAtLevel=1"


def settings(home, **variables):
    # An empty variable counts as unset, so the recorded Python is the one that trains.
    usual = {"WEKA_HOME": home, "WEKA_HNB_PYTHON": "", "WEKA_HNB_JAVA_OPTIONS": QUICK_JAVA}
    return {name: str(value) for name, value in {**usual, **variables}.items()}


def weka(home, *arguments, jars=(), cwd=None, **variables):
    return subprocess.run(
        weka_command(QUICK_JAVA, "-Djava.awt.headless=true", *map(str, arguments), jars=jars),
        env={**os.environ, **settings(home, **variables)},
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=True,
    )


def probabilities(home, *arguments, **variables):
    """What Weka's command line predicts, to twelve places."""
    output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
    done = weka(home, *arguments, "-classifications", output, **variables)
    rows = [line.split(",") for line in done.stdout.splitlines() if line[:1].isdigit()]
    assert rows, done.stderr
    return np.array([[float(cell.lstrip("*")) for cell in row[4:]] for row in rows])


def write_sample(path: Path, gaps=False):
    """Nominal rows whose columns depend on each other; with ``gaps``, also numbers and weights."""
    generator = np.random.default_rng(1)
    classes = generator.integers(3, size=120)
    shared = classes + generator.normal(0, 0.8, len(classes))
    lines = ["@relation sample"]
    columns = []
    for i, size in enumerate((2, 3, 4, 3, 5)):
        lines.append(f"@attribute a{i} {{{','.join(map(str, range(size)))}}}")
        noisy = shared + generator.normal(0, 0.7, len(classes))
        columns.append(noisy.round().clip(0, size - 1).astype(int).astype(str))
    if gaps:
        lines.append("@attribute amount numeric")
        columns.append((shared + generator.normal(0, 1, len(classes))).round(5).astype(str))
        columns = [np.where(generator.random(len(c)) < 0.2, "?", c) for c in columns]
    lines += ["@attribute class {0,1,2}", "@data"]
    for r, cells in enumerate(zip(*columns, classes.astype(str), strict=True)):
        lines.append(",".join(cells) + (f",{{{0.5 + r % 3}}}" if gaps else ""))
    path.write_text("\n".join(lines) + "\n")
    return path


def sample_frame(path: Path):
    """The predictors, classes and weights of a sample that was written with ``gaps``."""
    rows = path.read_text().partition("@data\n")[2].replace("{", "").replace("}", "")
    cells = pd.read_csv(io.StringIO(rows), header=None, dtype=str, na_values="?").add_prefix("a")
    weights, classes = cells.pop("a7").astype(float), cells.pop("a6")
    return cells.astype({"a5": float}), classes, weights
