"""Downloads: tried again after a failure, checked against a pinned SHA-256, and kept."""

import hashlib
import logging
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import cache_folder, replacing

_PAUSES_SECONDS = (1.0, 3.0)
_PATIENCE_SECONDS = 30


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
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def download(name: str, sha256: str, fetch: Callable[[], bytes]) -> Path:
    """Put what ``fetch`` brings in the cache. It raises OSError where another try may help."""
    logging.getLogger(__name__).info("downloading %s, once", Path(name).name)
    unrelated = sys.exception()
    for pause in (0, *_PAUSES_SECONDS):
        time.sleep(pause)
        try:
            content = fetch()
        except OSError as error:
            cause = _cause(error, unrelated)
            continue
        if hashlib.sha256(content).hexdigest() == sha256:
            return keep(name, content)
        cause = "it came with the wrong checksum"
    raise DownloadFailed(f"tried {len(_PAUSES_SECONDS) + 1} times: {cause}")


def get(url: str) -> bytes:
    import requests

    response = requests.get(url, timeout=_PATIENCE_SECONDS)
    if not response.ok:
        may_pass = response.status_code >= 500 or response.status_code in (408, 429)
        answer = f"the server answered {response.status_code} {response.reason}"
        raise OSError(answer) if may_pass else DownloadFailed(answer)
    return response.content


def _cause(error: BaseException, unrelated: BaseException | None) -> str:
    """The first of a chain of errors, such as "Connection refused"; the others only wrap it."""
    while (inner := error.__cause__ or error.__context__) and inner is not unrelated:
        error = inner
    return re.sub(r"^\[\w+ -?\d+\] ", "", str(error)) or type(error).__name__


def file_hash(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
