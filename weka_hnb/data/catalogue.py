"""The 36 UCI benchmark sets, in Weka's ARFF versions: where each one is, and how it is checked."""

import csv
import hashlib
import logging
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from weka_hnb.errors import InputError
from weka_hnb.files import cache_folder


@dataclass(frozen=True)
class Source:
    dataset: str
    sha256: str
    url: str

    def locate(self, data_dir: Path | None = None) -> Path:
        """The file from ``data_dir``, else from the cache, else by a checked download."""
        name = f"{self.dataset}.arff"
        if data_dir is not None and (data_dir / name).is_file():
            return data_dir / name
        cached = cache_folder() / "data" / name
        if not (cached.is_file() and file_hash(cached) == self.sha256):
            self._download(cached)
        return cached

    def _download(self, target: Path) -> None:
        import pooch

        logging.getLogger(__name__).info("downloading %s", target.name)
        pooch.get_logger().setLevel(logging.ERROR)
        supply = f"fetch {self.url}, save it as {target.name} and name its folder with --data-dir"
        try:
            pooch.retrieve(self.url, f"sha256:{self.sha256}", target.name, target.parent)
        except OSError as error:
            raise InputError(f"{target.name} could not be downloaded; {supply}") from error
        except ValueError as error:
            raise InputError(f"{target.name} came with the wrong checksum; {supply}") from error


@cache
def sources() -> dict[str, Source]:
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8", newline="") as lines:
        return {row["dataset"]: Source(**row) for row in csv.DictReader(lines)}


def name_by_hash(sha256: str) -> str | None:
    return next((name for name, source in sources().items() if source.sha256 == sha256), None)


def file_hash(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
