"""The report's files in a study folder. Files of other names are never touched."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from weka_hnb.errors import InputError
from weka_hnb.files import write_text

RESULTS = "results.csv"
PAGE, LATEX, MARKDOWN, ARFF = "report.html", "tables.tex", "tables.md", "results.arff"
PLOTS = "plots"
PLOT_NAMES = ("scatter", "critical-difference", "attributes", "calibration", "timing")
_PLOT_SUFFIXES = (".svg", ".pdf")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be made a folder ({error.strerror or error}); choose another place"
        ) from error


def write_results(folder: Path, text: str) -> bool:
    """Write results.csv, and tell whether it took the place of different results."""
    path = folder / RESULTS
    changed = path.is_file() and path.read_bytes() != text.encode()
    write_text(path, text)
    return changed


def remove_plots(folder: Path, names: Iterable[str]) -> None:
    plots = folder / PLOTS
    if not plots.is_dir():
        return
    for name in names:
        for suffix in _PLOT_SUFFIXES:
            (plots / f"{name}{suffix}").unlink(missing_ok=True)
    with suppress(OSError):  # it still holds plots, or the user's own files
        plots.rmdir()


def remove_report(folder: Path) -> None:
    for name in (PAGE, LATEX, MARKDOWN, ARFF):
        (folder / name).unlink(missing_ok=True)
    remove_plots(folder, PLOT_NAMES)
