"""The 36 UCI benchmark sets, in Weka's ARFF versions: where each one is, and how it is checked."""

import csv
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from weka_hnb import downloads
from weka_hnb.downloads import file_hash as file_hash
from weka_hnb.errors import InputError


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
        place, fetch = f"data/{name}", partial(downloads.get, self.url)
        try:
            return downloads.kept(place, self.sha256) or downloads.download(
                place, self.sha256, fetch
            )
        except downloads.DownloadFailed as cause:
            raise InputError(
                f"{name} could not be downloaded ({cause}); fetch {self.url}, "
                f"save it as {name} and name its folder with --data-dir"
            ) from None


@cache
def sources() -> dict[str, Source]:
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8", newline="") as lines:
        return {row["dataset"]: Source(**row) for row in csv.DictReader(lines)}


def name_by_hash(sha256: str) -> str | None:
    return next((name for name, source in sources().items() if source.sha256 == sha256), None)
