"""Progress through a long file, as an occasional notice."""

import logging
import time

log = logging.getLogger(__name__)

SECONDS_BETWEEN_NOTICES = 5.0


class Progress:
    def __init__(self, activity: str, total: int | None) -> None:
        self.rows = 0
        self._activity = activity
        self._total = total
        self._last_notice = time.monotonic()

    def advance(self, rows: int) -> None:
        self.rows += rows
        if time.monotonic() - self._last_notice >= SECONDS_BETWEEN_NOTICES:
            self._last_notice = time.monotonic()
            of_total = f" of {self._total:,}" if self._total else ""
            log.info("%s, %s%s rows", self._activity, f"{self.rows:,}", of_total)
