"""Downloads: tried again after a failure, checked against a pinned SHA-256, and kept."""

import hashlib
import logging
import os
from pathlib import Path

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import cache_folder, write_bytes
from weka_hnb.core.notices import note

_TRIES = 3


class DownloadFailed(InputError):
    """The message is the cause alone; the caller knows the remedy."""


def kept(name: str, sha256: str) -> Path | None:
    """The file in the cache, if it is there and whole."""
    path = cache_folder() / name
    return path if os.access(path, os.R_OK) and file_hash(path) == sha256 else None


def keep(name: str, content: bytes) -> Path:
    path = cache_folder() / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path.parent}: cannot be made ({error.strerror}); "
            "name another folder for the cache in WEKA_HNB_CACHE"
        ) from None
    write_bytes(path, content)
    return path


def fetch(name: str, sha256: str, url: str) -> Path:
    """The file from the cache, which gets it from ``url`` if it lacks it."""
    if path := kept(name, sha256):
        return path
    import pooch

    note(f"downloading {Path(name).name}, once")
    pooch.get_logger().setLevel(logging.ERROR)
    store = pooch.Pooch(cache_folder(), "", {name: sha256}, {name: url}, retry_if_failed=_TRIES - 1)
    try:
        return Path(store.fetch(name))
    except (OSError, ValueError) as error:
        raise DownloadFailed(_cause(error)) from None


def _cause(error: BaseException) -> str:
    if (response := getattr(error, "response", None)) is not None:
        advice = ", so try again in some minutes" if response.status_code == 429 else ""
        return f"the server answered {response.status_code} {response.reason}{advice}"
    if not isinstance(error, OSError):
        return "it came with the wrong checksum"
    # The first of a chain, such as "Connection refused", tells the cause; the others only wrap it.
    while isinstance(inner := error.__cause__ or error.__context__, Exception):
        error = inner
    return str(error)


def file_hash(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
