"""Writing files safely, and the place for downloads."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weka_hnb.errors import InputError

# Text that a spreadsheet would run. A plain signed number such as -3 is not.
FORMULA_START = r"^[=+\-@\t\r]"
HARMLESS = r"^[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$|^[+-]$"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` once the block has succeeded."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}); "
            "check the folder, its permissions and the free space"
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def spreadsheet_text(text: str) -> str:
    """``text`` as a CSV cell that no spreadsheet runs as a formula."""
    runs = re.match(FORMULA_START, text) and not re.match(HARMLESS, text)
    return f"'{text}" if runs else text


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("WEKA_HNB_CACHE") or platformdirs.user_cache_dir("weka_hnb"))
