from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from weka_hnb.render.figures import Illustration, svg_text
from weka_hnb.study.report.plots import (
    Curve,
    Pairing,
    Reliability,
    calibration_figure,
    critical_difference_figure,
    curves_figure,
    scatter_figure,
    timing_figure,
)


def texts(figure):
    root = ElementTree.fromstring(svg_text(figure))
    return [element.text for element in root.iterfind(".//{*}text")]


def test_labels_are_never_read_as_mathtext_or_markup():
    labels = [r"$\nonsense$", "<b> & 日本"]
    figure = timing_figure(labels, np.array([2.0, 0.0]), np.array([0.5, 0.1]))
    assert {*labels, "0.1", "1"} <= set(texts(figure))
    assert Illustration("", "", "", "", figure).pdf.startswith(b"%PDF")


def test_drawing_is_repeatable_and_keeps_out_of_the_users_settings():
    def drawn():
        return svg_text(timing_figure(["a"], np.array([2.0]), np.array([0.5])))

    plain = drawn()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert drawn() == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_timing_puts_the_quickest_first():
    (axes,) = timing_figure(["slow", "quick"], np.array([9.0, 1]), np.array([3.0, 2])).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["quick", "slow"]
    assert [line.get_xdata().tolist() for line in axes.lines] == [[1, 9], [2, 3]]


@pytest.mark.parametrize("critical_difference", [0.9, 4.0])
def test_critical_difference_diagram_joins_groups_and_fits_its_labels(critical_difference):
    labels, ranks = ["weka-nb:select=ig,select_top=10", "b", "c"], np.array([2.8, 1.2, 2.0])
    figure = critical_difference_figure(labels, ranks, critical_difference, [[1, 2]])
    (bar,) = [line for line in figure.axes[0].lines if line.get_linewidth() > 2]

    assert bar.get_xdata() == pytest.approx([1.2, 2.0], abs=0.05)
    assert {f"{labels[0]} (2.80)", "b (1.20)", "c (2.00)"} <= set(texts(figure))
    for text in figure.axes[0].texts:
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())


def test_scatter_has_the_baseline_across_and_sorts_points_by_outcome():
    pairing = Pairing("b", np.array([60.0, 70, 80]), np.array([65.0, 70, 75]), np.array([1, 0, -1]))
    (axes,) = scatter_figure([pairing], "a", "AUC").axes
    points = {dots.get_label(): dots.get_offsets().tolist() for dots in axes.collections}
    assert points == {"win": [[60, 65]], "tie": [[70, 70]], "loss": [[80, 75]]}
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("a", "b")


def test_calibration_puts_each_share_over_its_bin():
    confidence, accuracy, share = np.array([[0.52, 1.0], [0.4, 0.9], [0.25, 0.75]])
    (axes,) = calibration_figure([Reliability("a", confidence, accuracy, share)], bins=10).axes
    bars = [(bar.get_center()[0], bar.get_height()) for bar in axes.patches]
    np.testing.assert_allclose(bars, [(0.55, 0.25), (0.95, 0.75)])
    assert axes.lines[-1].get_xydata().tolist() == [[0.52, 0.4], [1.0, 0.9]]


def test_sweep_orders_points_by_attributes_kept():
    curve = Curve("_mine", np.array([8.0, 2, 4]), np.array([80.0, 70, 90]), level=78.0)
    figure = curves_figure({"vote": [curve]}, "kept", "AUC")
    line, reference = figure.axes[0].lines
    assert line.get_xydata().tolist() == [[2, 70], [4, 90], [8, 80]]
    assert set(reference.get_ydata()) == {78}
    assert {"vote", "_mine"} <= set(texts(figure))
