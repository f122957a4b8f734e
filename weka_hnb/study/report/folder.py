"""The files of a study folder. Each replaces only its own earlier self, as every output does."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from weka_hnb.compat.studies import set_old_report_aside
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import make_folder, replacing
from weka_hnb.core.notices import argument
from weka_hnb.io.outputs import Kind, check_output

RESULTS, SELECTED, PREDICTIONS, PAGE = "results.csv", "selected.csv", "predictions", "report.html"
_PLOTS = (
    *("folds", "scatter", "critical-difference", "learning-curves", "sweeps"),
    *("attributes", "bias-variance", "calibration", "timing"),
)
REPORT = (
    *(PAGE, "tables.tex", "tables.md", "results.arff"),
    *(f"plots/{name}.{kind}" for name in _PLOTS for kind in ("svg", "pdf")),
)
# A column that the user added ends the likeness, but for one in the place of a metric of their own.
_HEADERS = (
    rb"^dataset,learner,run,fold,n_train,n_test,accuracy,[^\n]*"
    rb"(_seconds|,pr_auc(,\w+)?)(,train_size)?(,chosen)?(,failed)?\n"
    rb"|^learner,run,fold,row,actual,p_|^dataset,learner,run,fold,rank,column\n"
)
_SEAL = rb"weka_hnb keeps this file"
_KINDS = {
    ".csv": Kind("a study's table", _HEADERS),
    ".pdf": Kind("a plot", rb"/Creator \(weka_hnb\)"),
    **dict.fromkeys([".tex", ".arff"], Kind("a report", _SEAL, "% {}")),
    **dict.fromkeys([".html", ".md", ".svg"], Kind("a report", _SEAL, "<!-- {} -->")),
}


@dataclass(frozen=True)
class StudyFolder:
    """Files are named by their path inside the folder, with forward slashes."""

    path: Path
    inputs: tuple[Path, ...] = ()
    force: bool = False

    def check(self, names: Iterable[str]) -> None:
        """Refuse now if writing these would lose anything."""
        set_old_report_aside(self.path, REPORT)
        for file in map(self.path.joinpath, names):
            if file.parent.is_dir():
                check_output(file, _KINDS[file.suffix], self.inputs, self.force)
            elif os.path.lexists(file.parent):
                raise InputError(
                    f"{file.parent}: is no folder; move it, or name another with {argument('out')}"
                )

    def write(self, name: str, content: str | bytes) -> None:
        kind = _KINDS[Path(name).suffix]
        if isinstance(content, str):
            content = (kind.sealed(content) if kind.comment else content).encode()
        with self.writing(name) as scratch:
            scratch.write_bytes(content)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        make_folder((self.path / name).parent)
        with replacing(self.path / name) as scratch:
            yield scratch

    def remove(self, names: Iterable[str]) -> None:
        """Remove those of these files that are as a study left them."""
        for file in filter(Path.is_file, map(self.path.joinpath, names)):
            with suppress(InputError):
                check_output(file, _KINDS[file.suffix], self.inputs)
                file.unlink()
