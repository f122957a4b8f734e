"""The CSV rows of a ranking: scores, reasons, and the file's own cells."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from weka_hnb.arrays import GAP, Codes, Floats, Ints, first_best, probabilities
from weka_hnb.data.columns import cells_in
from weka_hnb.data.layout import PADDING
from weka_hnb.files import FORMULA_START, HARMLESS, spreadsheet_text
from weka_hnb.model.model import Model
from weka_hnb.model.reasons import evidence, log_odds, strongest_rivals

_MOST_REASONS = 3
_TERMS_AT_ONCE = 2_000_000


class RankingRows:
    """``in_file`` maps the model's column names to ``file_names``."""

    def __init__(
        self, model: Model, positive: int, file_names: Sequence[str], in_file: Mapping[str, str]
    ) -> None:
        self._model, self._positive = model, positive
        self._predictors = [in_file[name] for name in model.schema.names]
        self._reasons = min(_MOST_REASONS, len(self._predictors)) if model.fitted.is_additive else 0
        names = [
            *("rank", "row", "score", "predicted"),
            *(f"p_{label}" for label in model.schema.class_labels),
            *(f"reason_{number + 1}" for number in range(self._reasons)),
        ]
        ours, taken = set(names), {*names, *file_names}
        for name in file_names:
            if name in ours:
                while name in taken:
                    name = f"input_{name}"
                taken.add(name)
            names.append(name)
        (self.header,) = _csv_lines([pl.Series([spreadsheet_text(name)]) for name in names])

    def score(self, codes: Codes) -> tuple[Floats, Floats]:
        """The log scores, and each attribute's evidence, from one pass over the model's tables."""
        fitted = self._model.fitted
        if not self._reasons:
            return fitted.log_scores(codes), np.empty((len(codes), 0))
        scores, weights = np.empty((len(codes), len(fitted.log_prior))), np.empty(codes.shape)
        step = max(1, _TERMS_AT_ONCE // (codes.shape[1] * scores.shape[1]))
        for block in (slice(first, first + step) for first in range(0, len(codes), step)):
            terms = fitted.terms(codes[block])
            scores[block] = fitted.log_prior + np.einsum("rac->rc", terms)
            rivals = strongest_rivals(scores[block], self._positive)
            weights[block] = evidence(terms, self._positive, rivals)
        return scores, weights

    def lines(
        self, rows: Ints, codes: Codes, scores: Floats, weights: Floats, cells: pl.DataFrame
    ) -> list[str]:
        """Everything but the rank, which only sorting can give."""
        labels = pl.Series(self._model.schema.class_labels, dtype=pl.String)
        return _csv_lines(
            [
                pl.Series(rows),
                pl.Series(log_odds(scores, self._positive)),
                labels.gather(first_best(scores)),
                *map(pl.Series, probabilities(scores).T),
                *self._reason_columns(codes, weights, cells),
                *cells,
            ]
        )

    def _reason_columns(
        self, codes: Codes, weights: Floats, cells: pl.DataFrame
    ) -> list[pl.Series]:
        if not self._reasons:
            return []
        rows = np.arange(len(codes))
        strengths = np.abs(weights)
        names = pl.Series(self._predictors, dtype=pl.String)
        all_cells = pl.concat([cells_in(cells, name).cast(pl.String) for name in self._predictors])
        columns = []
        for _ in range(self._reasons):
            strongest = strengths.argmax(axis=1)
            parts = pl.DataFrame(
                {
                    "name": names.gather(strongest),
                    "cell": all_cells.gather(strongest * len(rows) + rows),
                    "known": codes[rows, strongest] != GAP,
                    "hundredths": np.rint(100 * weights[rows, strongest]).astype(np.int64),
                }
            )
            columns.append(parts.select(_reason()).to_series())
            strengths[rows, strongest] = -1
        return columns


def _reason() -> pl.Expr:
    """Such as ``packing = crate (+1.20)``, or null where the evidence rounds to nothing."""
    size = pl.col("hundredths").abs()
    value = pl.format("= {}", pl.col("cell").str.strip_chars(PADDING))
    text = pl.format(
        "{} {} ({}{}.{})",
        "name",
        pl.when("known").then(value).otherwise(pl.lit("unknown")),
        pl.when(pl.col("hundredths") < 0).then(pl.lit("-")).otherwise(pl.lit("+")),
        size // 100,
        (size % 100).cast(pl.String).str.zfill(2),
    )
    return pl.when(size > 0).then(text)


def _csv_lines(columns: Sequence[pl.Series]) -> list[str]:
    frame = pl.DataFrame([_inert(column.alias(str(at))) for at, column in enumerate(columns)])
    pieces = frame.write_csv(include_header=False).split("\n")[:-1]
    if len(pieces) == frame.height:
        return pieces
    lines: list[str] = []
    in_quotes = False
    for piece in pieces:  # some cell holds a line break
        lines.append(lines.pop() + "\n" + piece if in_quotes else piece)
        in_quotes ^= piece.count('"') % 2 == 1
    return lines


def _inert(cells: pl.Series) -> pl.Series:
    """Text that no spreadsheet runs as a formula, with null for an empty cell."""
    if cells.dtype != pl.String:
        return cells
    texts = cells.unique()
    suspects = texts.filter(texts.str.contains(FORMULA_START))
    if len(suspects) and len(formulas := suspects.filter(~suspects.str.contains(HARMLESS))):
        cells = cells.replace(formulas, "'" + formulas)
    return cells.set((cells == "").fill_null(False), None) if texts.min() == "" else cells
