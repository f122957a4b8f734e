"""Reasons in words, such as ``late payments = 1, in 1 to 2`` or ``debt ratio missing``."""

import numpy as np
import polars as pl

from weka_hnb.arrays import GAP, Floats, Ints
from weka_hnb.model.bands import MISSING, UNKNOWN, Bands
from weka_hnb.ranking.scored import FileScorer, ScoredRows
from weka_hnb.table.matching import PADDING


class Wording:
    """A column's part of a reason is a head, the cell as typed if it is known, and a tail."""

    def __init__(self, scorer: FileScorer) -> None:
        assert scorer.addends
        attributes, tables = scorer.model.schema.attributes, scorer.addends.tables
        self._names = [scorer.file.in_file[attribute.name] for attribute in attributes]
        alone = [(Bands.of(*each),) for each in enumerate(attributes)]
        axes = [table.axes for table in tables] if tables else alone
        heads, tails, starts = [], [], {}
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

    def of(self, scored: ScoredRows, rows: Ints, addends: Ints) -> pl.Series:
        """For each of these rows, the words for the addend beside it."""
        cells = pl.concat(
            [scored.cells.get_column(name).cast(pl.String).alias("") for name in self._names]
        )
        text = self._part(scored, cells, rows, addends, 0)
        if len(pairs := np.flatnonzero(self._is_pair[addends])):
            second = " & " + self._part(scored, cells, rows[pairs], addends[pairs], 1)
            text = text.scatter(pairs, text.gather(pairs) + second)
        return text

    def with_evidence(self, scored: ScoredRows) -> list[pl.Series]:
        """A column for each reason, with null where its evidence rounds to nothing."""
        rows, count = scored.reasons.shape
        words = self.of(scored, np.tile(np.arange(rows), count), scored.reasons.T.ravel())
        text = words + _in_brackets(scored.evidence.T.ravel())
        return [text.slice(at * rows, rows) for at in range(count)]

    def _part(
        self, scored: ScoredRows, cells: pl.Series, rows: Ints, addends: Ints, side: int
    ) -> pl.Series:
        columns = self._columns[addends, side]
        codes = scored.codes[rows, columns].astype(np.int64) - GAP
        at = self._starts[addends, side] + 2 * codes + scored.fractions[rows, columns]
        parts = {
            "head": self._heads.gather(at),
            "cell": cells.gather(columns * len(scored) + rows).str.strip_chars(PADDING),
            "known": self._quotes_cell[at],
            "tail": self._tails.gather(at),
        }
        text = pl.concat_str("head", pl.when("known").then("cell"), "tail", ignore_nulls=True)
        return pl.DataFrame(parts).select(text).to_series()


def _tails(bands: Bands) -> list[str]:
    """For each code from GAP on, the band's name for a whole number and then for a fraction."""
    bins, tails = len(bands.attribute.cuts) + 1, ["", ""]
    names = bands.names, bands.named(whole=False)
    for code, band in enumerate(bands.groups.tolist()):
        # A band of one value is named by the value itself.
        tails += [f", in {each[band]}" * (code < bins and " " in each[band]) for each in names]
    return tails


def _in_brackets(evidence: Floats) -> pl.Series:
    hundredths = pl.Series(np.rint(100 * evidence).astype(np.int64))
    distinct = hundredths.unique().sort().to_numpy()
    texts = [f" ({each / 100:+.2f})" if each else None for each in distinct.tolist()]
    return hundredths.replace_strict(distinct, texts, return_dtype=pl.String)
