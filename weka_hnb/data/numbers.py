"""Numbers as people and spreadsheets spell them."""

from typing import Literal

import polars as pl

DecimalMark = Literal[".", ","]

LEADING_ZERO = r"^[+-]?0[0-9]"
# Either a decimal fraction or thousands, by the habits of the writer.
ONE_MARK_THREE_DIGITS = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$"

_CURRENCY = r"(?:(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|kr\.?|zł)"
# A cheap test that spares words and identifiers the full treatment.
_MAYBE_NUMBER = rf"^{_CURRENCY}?[^A-Za-z]*[0-9０-９][^A-Za-z]*(?:[eE][+-]?[0-9]+|{_CURRENCY})?$"


def plain_numbers(cells: pl.Series) -> pl.Series:
    """The cells that are finite numbers as a program writes them, with null elsewhere."""
    values = cells.cast(pl.Float64, strict=False)
    finite = values.is_finite()
    return values if finite.all() else values.set(~finite.fill_null(True), None)


def parse_numbers(cells: pl.Series, mark: DecimalMark) -> pl.Series:
    """Trimmed cells as float64, with null for those that are no number.

    A number may have thousands separators, a currency, a percent sign or an accountant's minus.
    """
    values = plain_numbers(cells) if mark == "." else _grouped_numbers(cells, mark)
    if not values.has_nulls():
        return values
    rest = (values.is_null() & cells.str.contains(_MAYBE_NUMBER)).arg_true()
    if not len(rest):
        return values
    text = (
        cells.gather(rest)
        .str.normalize("NFKC")
        .str.replace("[−–]", "-")
        .str.replace(rf"^([+(-]?) ?{_CURRENCY} ?| ?{_CURRENCY}(\)?)$", "${1}${2}")
        .str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
    )
    percent = text.str.ends_with("%")
    # By the exponent, since 1.1 / 100 is not the float that is typed as 0.011.
    text = text.zip_with(~percent, text.str.strip_chars_end(" %") + "e-2")
    return values.scatter(rest, _grouped_numbers(text, mark))


def _grouped_numbers(text: pl.Series, mark: DecimalMark) -> pl.Series:
    point, group = (r"\.", "[, '’]") if mark == "." else (",", "[. '’]")
    thousands = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    lakhs = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    digits = rf"(?:{thousands}|{lakhs}|[0-9]+)(?:{point}[0-9]*)?|{point}[0-9]+"
    well_formed = text.str.contains(rf"^[+-]?(?:{digits})(?:[eE][+-]?[0-9]+)?$").fill_null(False)
    plain = text.str.replace_all(group, "").str.replace(mark, ".", literal=True)
    return plain_numbers(plain).set(~well_formed, None)
