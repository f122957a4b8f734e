"""A report's files in a folder. Only those that we made, as we left them, are ever touched."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import check_writable, replacing, write_text
from weka_hnb.core.notices import argument

RESULTS = "results.csv"
PAGE, LATEX, MARKDOWN, ARFF = "report.html", "tables.tex", "tables.md", "results.arff"
PREDICTIONS = "predictions"
_PLOTS = (
    *("scatter", "critical-difference", "learning-curves", "sweeps"),
    *("attributes", "bias-variance", "calibration", "timing"),
)
REPORT = (
    *(PAGE, LATEX, MARKDOWN, ARFF),
    *(f"plots/{name}.{kind}" for name in _PLOTS for kind in ("svg", "pdf")),
)
_RECORD = ".weka-hnb-files.json"  # the hashes that each of our files may have

# Release 1.0 kept no record, so its files are known by how they begin and end.
_UNRECORDED = {
    RESULTS: rb"dataset,learner,run,fold,n_train,.*,predict_seconds(,rmse,[^\n]*)?\n.*",
    PAGE: rb"\s*<!DOCTYPE html>.*<footer>Made by weka_hnb [^<]*</footer>\n</main>.*",
    LATEX: rb"% Compile this file as it is, or copy its tables.*\\end\{document\}\n",
    MARKDOWN: rb"# \d+ learners? on \d+ data sets?\n.*Versions.*",
    ARFF: rb"%[^@]*@RELATION weka_hnb_results\n.*",
    PREDICTIONS: rb"learner,run,fold,row,actual,p_.*",
}
_ENDS = 4096
_EDITED_AFTER_SECONDS = 60


class StudyFolder:
    """Files are named by their path inside the folder, with forward slashes."""

    def __init__(self, path: Path, without_record: bool = True) -> None:
        """``without_record`` accepts the files of a folder that has no record by their look."""
        self.path = path
        try:
            self._hashes: dict[str, list[str]] = dict(json.loads((path / _RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            names = self._look_like_ours() if without_record else []
            self._hashes = {name: [_hash_of(path / name)] for name in names}

    def check(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse now if writing ``names``, or removing files of ours, would lose anything."""
        names = list(names)
        present = [name for name in (*names, *self._hashes) if (self.path / name).exists()]
        for given in inputs:
            if given.exists() and any(given.samefile(self.path / name) for name in present):
                raise InputError(
                    f"{given}: this is an input, and the study's output would replace it; "
                    f"name another folder with {argument('out')}"
                )
        for name in names:
            path = self.path / name
            if path.parent != self.path and os.path.lexists(path.parent) > path.parent.is_dir():
                path = path.parent
            if not os.path.lexists(path):
                continue
            if not self._is_ours(name):
                how = "was changed after a study wrote it"
                raise InputError(
                    f"{path}: {how if name in self._hashes else 'was not made by a study here'}, "
                    f"and would be lost; move it, or name another folder with {argument('out')}"
                )
            check_writable(path)

    def holds_other(self, name: str, content: bytes) -> bool:
        path = self.path / name
        return path.is_file() and path.read_bytes() != content

    def write(self, contents: Mapping[str, bytes]) -> None:
        self._announce({name: hashlib.sha256(data).hexdigest() for name, data in contents.items()})
        for name, content in contents.items():
            with replacing(self.path / name) as scratch:
                scratch.write_bytes(content)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A scratch path, for a file that is too large to hold in memory."""
        _make_folder((self.path / name).parent)
        with replacing(self.path / name) as scratch:
            yield scratch
            self._announce({name: _hash_of(scratch)})

    def remove(self, names: Iterable[str]) -> None:
        """Remove those of these files that are ours."""
        for path in (self.path / name for name in names if self._is_ours(name)):
            try:
                path.unlink()
            except OSError as error:
                raise InputError(
                    f"{path}: is out of date, and cannot be removed ({error.strerror}); "
                    "close it if it is open, and check its permissions"
                ) from None
            if path.parent != self.path:
                with suppress(OSError):  # it still holds files
                    path.parent.rmdir()

    def _is_ours(self, name: str) -> bool:
        return name in self._hashes and _hash_of(self.path / name) in self._hashes[name]

    def _announce(self, coming: Mapping[str, str]) -> None:
        """Record files before they are written, so that a crash leaves none that is not known."""
        self.check(coming)
        _make_folder(self.path)
        for name, digest in coming.items():
            _make_folder((self.path / name).parent)
            self._hashes[name] = sorted({digest, _hash_of(self.path / name)} - {""})
        write_text(self.path / _RECORD, json.dumps(self._hashes, indent=1))

    def _look_like_ours(self) -> list[str]:
        predictions = (f"{PREDICTIONS}/{path.name}" for path in self.path.glob(f"{PREDICTIONS}/*"))
        names = [
            name
            for name in (RESULTS, PAGE, LATEX, MARKDOWN, ARFF, *predictions)
            if re.fullmatch(_UNRECORDED[name.split("/")[0]], _ends_of(self.path / name), re.DOTALL)
        ]
        if PAGE not in names:
            return names
        # The page was written just after the tables, and holds each plot.
        page = (self.path / PAGE).read_bytes()
        latest = (self.path / PAGE).stat().st_mtime + _EDITED_AFTER_SECONDS
        for plot in _PLOTS:
            svg = self.path / f"plots/{plot}.svg"
            if (
                svg.is_file()
                and b'<figure id="%s">\n%s' % (plot.encode(), svg.read_bytes()) in page
            ):
                names += [f"plots/{plot}.svg", f"plots/{plot}.pdf"]
        paths = {name: self.path / name for name in names if (self.path / name).is_file()}
        return [n for n, path in paths.items() if n not in REPORT or path.stat().st_mtime < latest]


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be made a folder ({error.strerror or error}); choose another place"
        ) from error


def _hash_of(path: Path) -> str:
    """Empty for what is no readable file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _ends_of(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_ENDS)
                file.seek(max(len(start), path.stat().st_size - _ENDS))
                return start + file.read()
    return b""
