import runpy

import pytest

from tests.loans import SCRIPT
from tests.test_tutorial import assert_commands_print_what_is_shown, assert_python_examples_hold


@pytest.mark.slow
def test_the_page_on_exports_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(SCRIPT), run_name="__main__")
    assert_commands_print_what_is_shown("export.md")
    assert_python_examples_hold("export.md")
