"""Writing files so that nothing is lost, and the place for downloads."""

import errno
import gzip
import os
import re
import shutil
import signal
import stat
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import warn

# Text that a spreadsheet would run. A plain signed number such as -3 is not.
FORMULA_START = r"^[=+\-@\t\r]"
HARMLESS = r"^[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$|^[+-]$"

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_unfinished: set[Path] = set()  # the scratch files of all threads


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path whose content takes the place of ``path``'s once the block succeeds.

    A link stays a link and a file keeps its mode. A pipe or a device is written to.
    """
    with unwinding_on_signals(), _explained(path):
        writer = _poured if is_stream(path) else _swapped
        with writer(path) as scratch:
            yield scratch


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, moved to where no ``print``, library or child can reach them."""
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def make_folder(folder: Path) -> None:
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)


def check_writable(path: Path) -> None:
    """Refuse now, before the long work, what ``replacing`` would refuse after it."""
    with _explained(path):
        before, target = _status(path), Path(os.path.realpath(path))
        if before and stat.S_ISDIR(before.st_mode):
            raise InputError(f"{path}: this is a folder; name a file")
        if is_stream(path):
            return
        if not target.parent.is_dir():
            folder = target.parent if path.is_symlink() else path.parent
            raise InputError(f"{path}: the folder {folder} does not exist; create it first")
        with _scratch_beside(target) as scratch:
            scratch.touch()
        if before:
            target.open("r+b").close()
            if sys.platform == "win32":
                target.rename(target)  # refused while any program has the file open
    locks = (f"~${target.name}", f".~lock.{target.name}#")  # Excel's and LibreOffice's
    if before and any(os.path.lexists(target.with_name(lock)) for lock in locks):
        warn(f"{path} seems to be open in a spreadsheet; saving it there would undo this output")


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_stream(path: Path) -> bool:
    """Whether it is written to and not replaced: a pipe, a device or our own output."""
    if (status := _status(path)) is None:
        return False
    return not stat.S_ISREG(status.st_mode) or _own_descriptor(status) is not None


def _own_descriptor(status: os.stat_result) -> int | None:
    """1 or 2 for our own output, as /dev/stdout is: a file behind it may hold more than ours."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def start_flushing(file: Any) -> None:
    """Have the disk take what is written so far, so that the end of a long file need not wait."""
    with suppress(AttributeError, OSError):  # such as on Windows, or in memory
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def _swapped(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    before = _status(target)
    if before and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    with _scratch_beside(target, path.suffix) as scratch:
        if before:
            scratch.touch(0o600)  # a private file's new content is never open to others
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        if before and sys.platform != "win32":
            for owner, group in ((-1, before.st_gid), (before.st_uid, -1)):
                with suppress(OSError):
                    os.chown(scratch, owner, group)
            with suppress(OSError):  # some drives have no modes
                scratch.chmod(stat.S_IMODE(before.st_mode))
        scratch.replace(target)


@contextmanager
def _poured(path: Path) -> Iterator[Path]:
    # Through a file, since some writers seek, and a reader should get all or nothing.
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, f"output{path.suffix}")
        yield scratch
        sys.stdout.flush()
        own = _own_descriptor(path.stat())
        with scratch.open("rb") as content, open(own or path, "wb", closefd=not own) as stream:
            shutil.copyfileobj(content, stream)


@contextmanager
def _scratch_beside(target: Path, suffix: str = "") -> Iterator[Path]:
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}.part{suffix}")
    _unfinished.add(scratch)
    try:
        yield scratch
    finally:
        with suppress(OSError):
            scratch.unlink()
        _unfinished.discard(scratch)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "check the folder, its permissions and the free space"
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113
            remedy = "close it if it is open in Excel or another program, and check its permissions"
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}); {remedy}"
        ) from error


def remove_unfinished() -> None:
    """For a process that is about to end without waiting for its threads."""
    for scratch in list(_unfinished):
        with suppress(OSError):
            scratch.unlink()


class _Signalled(BaseException):
    """Not a SystemExit, which is caught where it may be a learner's."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP still end the process, but only after the block has cleaned up.

    A signal that the program handles or ignores is left alone.
    """
    in_main = threading.current_thread() is threading.main_thread()
    taken = [
        number for number in _ENDINGS if in_main and signal.getsignal(number) == signal.SIG_DFL
    ]
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one does not wait
        received.append(number)
        raise _Signalled

    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            remove_unfinished()
            signal.raise_signal(received[0])
            sys.exit(128 + received[0])  # a container's first process outlives its own signal


def spreadsheet_text(text: str) -> str:
    """``text`` as a CSV cell that no spreadsheet runs as a formula."""
    runs = re.match(FORMULA_START, text) and not re.fullmatch(HARMLESS, text)
    return f"'{text}" if runs else text


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("WEKA_HNB_CACHE") or platformdirs.user_cache_dir("weka_hnb"))


def unpacking(path: Path, mode: str, **options: Any) -> Any:
    """The open file, unpacked as it is read if its name ends in .gz."""
    return (gzip.open if path.suffix.lower() == ".gz" else open)(path, mode, **options)
