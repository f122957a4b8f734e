"""Reasons in words, such as ``late payments = 1, in 1 to 2`` or ``debt ratio missing``."""

import numpy as np
import polars as pl

from weka_hnb.analysis.scored import FileScorer, ScoredRows
from weka_hnb.core.arrays import GAP, Ints
from weka_hnb.scoring.bands import MISSING, UNKNOWN, Bands
from weka_hnb.table.matching import PADDING

_FEW_AMOUNTS = 3000


class Wording:
    """A column's part of a reason is a head, the cell as typed if it is known, and a tail."""

    def __init__(self, scorer: FileScorer) -> None:
        assert scorer.addends
        attributes, tables = scorer.model.schema.attributes, scorer.addends.tables
        self._names = [scorer.file.in_file[attribute.name] for attribute in attributes]
        alone = [(Bands.of(*each),) for each in enumerate(attributes)]
        axes = [table.axes for table in tables] if tables else alone
        heads: list[str] = []
        tails, starts = [], {}
        for bands in dict.fromkeys(bands for each in axes for bands in each):
            starts[bands] = len(heads)
            name, gap = self._names[bands.column], bands.attribute.gap_code
            for code in range(GAP, bands.attribute.size):
                state = UNKNOWN if code == GAP else MISSING if code == gap else "= "
                heads += [f"{name} {state}"] * 2
            tails += _tails(bands) if tables and bands.is_scale else [""] * 2 * len(bands.places)
        self._heads, self._tails = pl.Series(heads), pl.Series(tails)
        self._quotes_cell = self._heads.str.ends_with("= ").to_numpy()
        self._columns = np.array([(each[0].column, each[-1].column) for each in axes])
        self._starts = np.array([(starts[each[0]], starts[each[-1]]) for each in axes])
        self._is_pair = np.array([len(each) == 2 for each in axes])

    def of(self, scored: ScoredRows, rows: Ints, addends: Ints, *after: pl.Series) -> pl.Series:
        """For each of these rows, the words for the addend beside it, and then ``after``."""
        cells = pl.concat(
            [scored.cells.get_column(name).cast(pl.String).alias("") for name in self._names],
            rechunk=True,
        )
        pieces = self._part(scored, cells, rows, addends, 0)
        if len(pairs := np.flatnonzero(self._is_pair[addends])):
            second = _joined(self._part(scored, cells, rows[pairs], addends[pairs], 1))
            pieces.append(second.clear(len(rows)).scatter(pairs, " & " + second))
        return _joined([*pieces, *after])

    def with_evidence(self, scored: ScoredRows) -> list[pl.Series]:
        """A column for each reason, with null where its evidence rounds to nothing."""
        rows, count = scored.reasons.shape
        hundredths = np.rint(100 * scored.evidence.T.ravel()).astype(np.int64)
        text = self.of(
            scored, np.tile(np.arange(rows), count), scored.reasons.T.ravel(), _amounts(hundredths)
        )
        if not hundredths.all():
            text = text.set(pl.Series(hundredths == 0), None)
        return [text.slice(at * rows, rows) for at in range(count)]

    def _part(
        self, scored: ScoredRows, cells: pl.Series, rows: Ints, addends: Ints, side: int
    ) -> list[pl.Series]:
        places = self._columns[:, side].take(addends) * len(scored) + rows
        codes = scored.codes.ravel("F").take(places).astype(np.int64) - GAP
        at = self._starts[:, side].take(addends) + 2 * codes + scored.fractions.ravel("F")[places]
        quoted = pl.Series(places).set(pl.Series(~self._quotes_cell[at]), None)
        cell = cells.gather(quoted).str.strip_chars(PADDING)
        return [self._heads.gather(at), cell, self._tails.gather(at)]


def _joined(pieces: list[pl.Series]) -> pl.Series:
    frame = pl.DataFrame([piece.alias(str(at)) for at, piece in enumerate(pieces)])
    return frame.select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()


def _tails(bands: Bands) -> list[str]:
    """For each code from GAP on, the band's name for a whole number and then for a fraction."""
    bins, tails = len(bands.attribute.cuts) + 1, ["", ""]
    names = bands.names, bands.named(whole=False)
    for code, band in enumerate(bands.groups.tolist()):
        # A band of one value is named by the value itself.
        tails += [f", in {each[band]}" * (code < bins and " " in each[band]) for each in names]
    return tails


def _amounts(hundredths: Ints) -> pl.Series:
    """Each is spelt once, however many rows have it."""
    amounts = np.arange(
        hundredths.min(), min(hundredths.max(), hundredths.min() + _FEW_AMOUNTS) + 1
    )
    places = hundredths - amounts[0]
    if places.max() >= len(amounts):
        amounts, places = np.unique(hundredths, return_inverse=True)
    return pl.Series([f" ({each / 100:+.2f})" for each in amounts.tolist()]).gather(places)
