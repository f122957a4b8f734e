"""What each plot of a study shows."""

from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from scipy import stats

from tests.report.studies import folds, learner, opened, plots, study, with_cells


def drawn(levels, learners=(), **fields):
    """The plots of a study that has these scores, by data set and learner."""
    datasets, names = (dict.fromkeys(side) for side in zip(*levels, strict=True))
    result = study(datasets, learners or names)
    cells = {
        cell: folds(result.protocol, score, **fields.get(cell[1], {}))
        for cell, score in levels.items()
    }
    return plots(opened(with_cells(result, cells)))


def test_labels_are_never_read_as_mathtext_or_markup(tmp_path):
    names = [r"$\nonsense$", "<b> & 日本"]
    opened(study(["d"], names)).save(tmp_path)
    root = ElementTree.parse(tmp_path / "plots/timing.svg")
    assert set(names) <= {element.text for element in root.iterfind(".//{*}text")}
    assert (tmp_path / "plots/timing.pdf").read_bytes().startswith(b"%PDF")


def test_drawing_is_repeatable_and_keeps_out_of_the_users_settings():
    comparison = opened(study(["d"], ["a"]))
    plain = comparison.to_html()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert comparison.to_html() == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_timing_puts_the_quickest_first():
    (axes,) = drawn({("d", "slow"): 0.5, ("d", "quick"): 0.5}, slow={"fit_seconds": 1})[
        "timing"
    ].axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["quick", "slow"]
    np.testing.assert_allclose([bar.get_width() for bar in axes.patches], [0.4, 20, 0.02, 0.02])


@pytest.mark.parametrize(("sets", "joined"), [(3, [[1, 2], [2, 3]]), (12, [])])
def test_critical_difference_diagram_joins_groups_and_fits_its_labels(sets, joined):
    levels = {"weka-nb:select=ig,select_top=10": 0.6, "b": 0.8, "c": 0.7}
    scores = {(f"d{at}", name): level for at in range(sets) for name, level in levels.items()}
    figure = drawn(scores)["critical-difference"]
    (axes,) = figure.axes
    bars = [line.get_xdata() for line in axes.lines if line.get_linewidth() > 2]

    assert np.round(bars).tolist() == joined
    assert {"b (1.00)", "c (2.00)"} <= {text.get_text() for text in axes.texts}
    figure.draw_without_rendering()
    for text in axes.texts:
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())


def test_scatter_has_the_baseline_across_and_sorts_points_by_outcome():
    levels = {"d1": (0.6, 0.65), "d2": (0.7, 0.7), "d3": (0.8, 0.75)}
    scores = {(d, name): pair[at] for d, pair in levels.items() for at, name in enumerate("ab")}
    (axes,) = drawn(scores)["scatter"].axes
    points = {dots.get_label(): dots.get_offsets().round(9).tolist() for dots in axes.collections}
    assert points == {"win": [[60, 65]], "tie": [[70, 70]], "loss": [[80, 75]]}
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("a", "b")


def test_calibration_sets_accuracy_against_confidence():
    (axes,) = drawn({("d", "a"): 0.5})["calibration"].axes
    np.testing.assert_allclose(axes.lines[-1].get_xydata(), [[0.65, 0.5], [0.95, 1]])


def test_a_sweep_of_select_top_is_drawn_by_the_columns_kept():
    tops = {"8": 0.8, "2": 0.7, "4": 0.9}
    steps = [learner(top, base="_mine", select="ig", select_top=int(top)) for top in tops]
    scores = {("vote", name): score for name, score in (tops | {"_mine": 0.78}).items()}
    kept = {top: {"attributes_kept": int(top)} for top in tops}
    figure = drawn(scores, [*steps, "_mine"], **kept)["attributes"]
    line, reference = figure.axes[0].lines
    np.testing.assert_allclose(line.get_xydata(), [[2, 70], [4, 90], [8, 80]])
    np.testing.assert_allclose(reference.get_ydata(), 78)
    assert [text.get_text() for text in figure.legends[0].texts] == ["_mine, ig"]
    assert figure.axes[0].get_xscale() == "log"


def corrected_interval(scores):
    error = np.sqrt((1 / 20 + 1 / 9) * scores.var(ddof=1))
    return stats.t(19, scores.mean(), error).interval(0.95)


def test_a_curve_has_a_band_of_corrected_intervals():
    result = study(["d"], [learner(f"k{k}", sweep=("kdb", "k", k)) for k in range(2)])
    (band,) = plots(opened(result))["sweeps"].axes[0].collections
    corners = band.get_paths()[0].vertices
    expected = corrected_interval(100 * result.scores("d", "k1"))
    np.testing.assert_allclose(np.unique(corners[corners[:, 0] == 1, 1]), expected)


def test_two_data_sets_get_their_folds_drawn_in_place_of_a_scatter():
    result = study(["d1", "d2"], ["a", "b"])
    figures, scores = plots(opened(result)), 100 * result.scores("d2", "b")
    axes = figures["folds"].axes[1]
    assert "scatter" not in figures
    np.testing.assert_allclose(axes.lines[0].get_xdata()[20:], scores)
    np.testing.assert_allclose(
        axes.collections[0].get_segments()[1][:, 0], corrected_interval(scores)
    )
