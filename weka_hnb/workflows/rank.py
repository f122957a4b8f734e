"""From a model and a file of new rows to a ranking."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import GAP, Floats
from weka_hnb.data.formats import FORMATS
from weka_hnb.data.new_rows import NewRows
from weka_hnb.data.progress import Progress
from weka_hnb.errors import InputError
from weka_hnb.files import replacing
from weka_hnb.kernels.threads import one_ahead
from weka_hnb.model.file import read_model
from weka_hnb.model.model import Model
from weka_hnb.model.reasons import log_odds
from weka_hnb.workflows.outputs import check_output
from weka_hnb.workflows.quality import LIFT_PERCENT, auc, lift
from weka_hnb.workflows.ranking_rows import RankingRows
from weka_hnb.workflows.scoring import UnseenLabels, positive_class
from weka_hnb.workflows.sorted_lines import SortedLines, sorted_lines

log = logging.getLogger(__name__)

_NOT_CSV = (*(suffix for suffix in FORMATS if suffix != ".csv"), ".xls")


def rank(
    model_path: Path,
    path: Path,
    output: Path | None,
    positive: str | None = None,
    top: int | None = None,
    encoding: str | None = None,
) -> None:
    """Write the ranking to ``output``, or else to standard output."""
    if output is not None:
        check_output(output, model_path, path)
        if output.name.lower().endswith(_NOT_CSV):
            raise InputError(f"{output}: a ranking is written as CSV; end the name in .csv")
    model = read_model(model_path)
    ranker = _Ranker(model, positive_class(model, positive), NewRows(path, model.schema, encoding))
    with sorted_lines() as lines:
        ranker.score(lines, top)
        with _opened(output) as out:
            out.write(f"{ranker.header}\n".encode())
            total = min(top or ranker.rows, ranker.rows)
            _write_ranked(out, lines, total)
    for line in ranker.quality():
        if output is None:  # standard output is taken, and must stay plain CSV
            log.info("%s", line)
        else:
            print(line)
    if output is not None:
        print(f"Saved {output}, with {total:,} of {ranker.rows:,} rows.")


class _Ranker:
    """Scores the chunks, and keeps what the summary needs: nine bytes a row with a true class."""

    def __init__(self, model: Model, positive: int, new_rows: NewRows) -> None:
        self._model, self._positive, self._new_rows = model, positive, new_rows
        self._ranking = RankingRows(model, positive, new_rows.names, new_rows.in_file)
        self._unseen = UnseenLabels()
        self._known_odds: list[Floats] = []
        self._known_hits: list[NDArray[np.bool_]] = []
        self.header = self._ranking.header
        self.rows = 0

    def score(self, lines: SortedLines, top: int | None) -> None:
        schema = self._model.schema
        best = np.empty(0)
        for table, cells in one_ahead(self._new_rows.chunks("scoring")):
            codes = schema.encode(table, self._unseen.note)
            scores, weights = self._ranking.score(codes)
            odds = log_odds(scores, self._positive)
            kept = np.arange(len(odds))
            if top is not None:  # only a row that is among the best so far needs its reasons
                best = np.sort(np.append(best, odds))[-top:]
                kept = np.flatnonzero(odds >= best[0])
            if len(kept):
                chosen = cells if len(kept) == len(odds) else cells[kept]
                text = self._ranking.lines(
                    self.rows + 1 + kept, codes[kept], scores[kept], weights[kept], chosen
                )
                lines.add(odds[kept].tolist(), text)
            classes = schema.encode_classes(table, self._unseen.note) if table.class_name else None
            if classes is not None:
                self._known_odds.append(odds[classes != GAP])
                self._known_hits.append(classes[classes != GAP] == self._positive)
            self.rows += len(odds)
        self._unseen.warn(self._new_rows.source)

    def quality(self) -> list[str]:
        if not any(map(len, self._known_odds)):
            return []
        odds, hits = np.concatenate(self._known_odds), np.concatenate(self._known_hits)
        self._known_odds.clear()
        label = self._model.schema.class_labels[self._positive]
        if hits.all() or not hits.any():
            return [f"No AUC or lift: the true classes must include {label!r} and another."]
        best_rows = -(-len(odds) * LIFT_PERCENT // 100)
        return [
            f"AUC {auc(odds, hits):.3f} for {label!r}, on the {len(odds):,} rows with a class.",
            f"Lift {lift(odds, hits, best_rows):.2f} in the top {LIFT_PERCENT}% of them, "
            f"where {hits.mean():.1%} of all are {label!r}.",
        ]


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(output) as scratch, scratch.open("wb") as out:
            yield out


def _write_ranked(out: BinaryIO, lines: SortedLines, total: int) -> None:
    progress = Progress("writing", total)
    for batch in lines.best_first(total):
        ranked = enumerate(batch, progress.rows + 1)
        out.write(b"".join([b"%d,%b\n" % (place, line) for place, (line,) in ranked]))
        progress.advance(len(batch))
