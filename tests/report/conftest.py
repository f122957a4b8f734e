import pytest


@pytest.fixture
def no_plots(monkeypatch):
    """They take seconds, and other tests look at them."""
    monkeypatch.setattr("weka_hnb.study.report.plots.study_plots", lambda _: [])
