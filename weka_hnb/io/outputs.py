"""The one rule for every output: it replaces only an earlier output of its own kind.

A file is known by its content, so the rule holds when files are moved, copied or checked out.
"""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import check_writable, is_stream
from weka_hnb.core.notices import argument
from weka_hnb.io.formats import FORMATS

_END_BYTES = 4096
_WORKBOOK_PROPERTIES = "docProps/core.xml"


@dataclass(frozen=True)
class Kind:
    """A kind of output, and how to know a file of that kind.

    Text that people edit has a ``comment``. It is sealed with a checksum, and stays once edited.
    """

    title: str
    mark: bytes  # a pattern that the file's two ends, or a workbook's properties, hold
    comment: str = ""  # a line of comment, with {} for its text

    def sealed(self, text: str) -> str:
        checksum = hashlib.sha256(text.encode()).hexdigest()[:16]
        return text + self.comment.format(f"weka_hnb keeps this file if edited: {checksum}") + "\n"

    def objection(self, path: Path) -> str | None:
        """Why an output of this kind may not take the place of that file."""
        if not path.is_file() or is_stream(path) or not path.stat().st_size:
            return None
        if not re.search(self.mark, _telling_bytes(path), re.DOTALL):
            return f"this is not {self.title} as weka_hnb left it"
        if self.comment:
            lines = path.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
            if self.sealed("".join(lines[:-1])) != "".join(lines):
                return "this file may hold edits"
        return None


def _workbook(title: str) -> bytes:
    """A spreadsheet program that saves the file puts its user's name in place of ours."""
    return rb"<dc:title>%s</dc:title>.*<cp:lastModifiedBy>weka_hnb<" % title.encode()


MODEL = Kind("a model", rb"^PK.{28}model\.json")
PAGE = Kind("a page", rb"<footer>Made by weka_hnb ")
RANKING = Kind("a ranking", rb"^rank,row,score,|" + _workbook("Ranking"))
EVALUATION = Kind("an evaluation", rb'^\{\n "class": [^\n]*\n "positive": ')
QUERY = Kind("a query", rb"^SELECT\n.*\) AS (step_\d+|scored);\n$")
POINTS = Kind("a workbook of points", _workbook("Points"))
SETTINGS = Kind("a card's settings", rb"# The choices behind a card", "# {}")
ONNX = Kind("an ONNX model", rb"^\x08.\x12\x08weka_hnb")
PMML = Kind("a PMML model", rb'<Application name="weka_hnb"')
WEKA_PACKAGE = Kind("a Weka package", rb"^PK.{28}weka_hnb\.jar")


def check_output(
    output: str | os.PathLike[str] | None,
    kind: Kind,
    inputs: Iterable[Path] = (),
    force: bool = False,
) -> None:
    """Refuse an output that would lose anything. Call it before the long work, and when saving."""
    if output is None:
        return
    output = Path(output)
    check_writable(output)
    if force:
        return
    for given in inputs:
        _check_input_survives(output, given)
    if objection := kind.objection(output):
        raise InputError(
            f"{output}: {objection}, and would be lost; move it, give another name, or replace it "
            f"with {argument('force', True)}"
        )


def unclashed(names: Sequence[str], ours: set[str]) -> dict[str, str]:
    """Each column's name in an output: one that is like one of ours gets ``input_`` before it."""
    renamed, taken = {}, {*ours, *names}
    for name in names:
        new = name
        while name in ours and new in taken:
            new = f"input_{new}"
        renamed[name] = new
        taken.add(new)
    return renamed


def _telling_bytes(path: Path) -> bytes:
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as workbook:
        return workbook.open(_WORKBOOK_PROPERTIES).read(_END_BYTES)
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(len(start), path.stat().st_size - _END_BYTES))
        return start + file.read()


def _check_input_survives(output: Path, given: Path) -> None:
    parts = filter(_is_part, given.iterdir()) if given.is_dir() else [given]
    if any(path.is_file() and _same(path, output) for path in parts):
        raise InputError(f"{output}: this is an input, and would be lost; give another name")
    target = Path(os.path.realpath(output))
    if any(_is_part(path) and _same(path.parent, given) for path in (output, target)):
        raise InputError(
            f"{output}: it would be read as a part of the input {given} from now on; "
            "give a name outside that folder"
        )


def _is_part(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith(tuple(FORMATS)) and not name.startswith((".", "_", "~"))


def _same(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
