import runpy
from pathlib import Path

import pytest

from tests.test_tutorial import (
    DOCS,
    assert_commands_print_what_is_shown,
    assert_python_examples_hold,
)


@pytest.mark.slow
def test_the_guide_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(DOCS / "examples/genes.py"))
    assert_commands_print_what_is_shown("selection.md")
    assert_python_examples_hold("selection.md")
    assert Path("curves/plots/attributes.pdf").is_file()
