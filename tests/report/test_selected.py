"""What a study says of the columns that its selectors kept."""

import numpy as np
import pandas as pd
import pytest

from tests.report.studies import folds, learner, printed, study, table_lines, with_cells
from weka_hnb import compare, load_study

pytestmark = pytest.mark.usefixtures("no_plots")


def table(rows=120, noise=8, seed=0):
    random = np.random.default_rng(seed)
    ill = np.arange(rows) % 2
    columns = {f"noise{at}": random.choice(["a", "b"], rows) for at in range(noise)}
    for name, agreement in {"weak": 0.75, "=strong": 0.95}.items():
        columns[name] = np.where((random.random(rows) < agreement) == ill, "a", "b")
    return pd.DataFrame(columns | {"ill": np.where(ill, "yes", "no")})


def test_selected_csv_lists_each_folds_columns_best_first(tmp_path):
    learners = {"all": "nb", "two": "nb:select=ig,select_top=2", "sbc": "sbc"}
    options = {"runs": 1, "folds": 3, "out": tmp_path, "report": False, "jobs": 1}
    compare({"t": table()}, learners, **options)
    kept = pd.read_csv(tmp_path / "selected.csv")

    assert list(kept.columns) == ["dataset", "learner", "run", "fold", "rank", "column"]
    assert kept[kept.learner == "two"].to_numpy().tolist() == [
        ["t", "two", 1, fold, rank, column]
        for fold in (1, 2, 3)
        for rank, column in [(1, "'=strong"), (2, "weak")]
    ]
    assert set(kept.learner) == {"two", "sbc"}
    assert list(kept[kept.learner == "sbc"].column).count("'=strong") == 3
    lines = table_lines(str(load_study(tmp_path).using(full=True)), "Columns kept")
    assert lines[1] == ["t", "two", "10", "2.0", "1.00", "=strong", "(100%),", "weak", "(100%)"]

    compare({"t": table()}, "nb", **options)
    assert not (tmp_path / "selected.csv").exists()


def test_the_headline_of_a_sweep_finds_nothing_in_noise():
    noise = table(rows=40, noise=300).drop(columns=["weak", "=strong"])
    comparison = compare(
        {"t": noise}, "nb:select=ig,select_top=[1,2,5,10,50]", runs=1, folds=4, jobs=1
    )
    means = [100 * each["t"] for each in comparison.means.values()]
    assert max(means) > means[-1]
    assert f"has AUC {means[-1]:.2f}% on t" in " ".join(str(comparison).split())
    assert table_lines(str(comparison), "AUC (%) by select_top")[1][-5:] == [
        f"{m:.2f}" for m in means
    ]


def test_selectors_are_set_against_classifiers():
    levels = {
        "nb": 0.7,
        "nb:select=ig": 0.8,
        "tan:select=ig": 0.6,
        "tan:select=rf,select_threshold=0.1": 0.9,
    }
    selecting = [
        learner(n, base=n.split(":")[0], select=n.split("=")[1][:2]) for n in list(levels)[1:]
    ]
    result = study(["d"], ["nb", *selecting])
    result = with_cells(result, {("d", n): folds(result.protocol, x) for n, x in levels.items()})
    assert [" ".join(line) for line in table_lines(printed(result), "AUC (%) by selector")] == [
        "selector nb tan",
        "all columns 70.00 not run",
        "ig 80.00 60.00",
        "rf, threshold=0.1 not run 90.00",
    ]


def test_stability_is_nogueiras_index():
    result, random = study(["d"], ["sbc"]), np.random.default_rng(2)
    chosen = random.random((20, 8)) < np.linspace(0.02, 0.98, 8)
    for fold, row in zip(result.cells["d", "sbc"], chosen, strict=True):
        fold["notes"] = {"selected": [f"x{at}" for at in np.flatnonzero(row)]}
    share = chosen.mean()
    index = 1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share))
    line = table_lines(printed(result), "Columns kept")[1]
    assert line[3:7] == [f"{8 * share:.1f}", f"{index:.2f}", "x7", f"({chosen[:, 7].mean():.0%}),"]
