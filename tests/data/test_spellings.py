"""Numbers and dates, as people spell them."""

from datetime import UTC, datetime

import polars as pl
import pytest

from weka_hnb.data.dates import MAYBE_DATE, parse_dates
from weka_hnb.data.numbers import parse_numbers

WITH_POINT = {
    **{"1e3": 1000, ".5": 0.5, "+2": 2, "−3": -3, "3-": -3, "(4.5)": -4.5, "１２": 12},
    **{"1,234.5": 1234.5, "1 234": 1234, "1'234": 1234, "12,34,567": 1234567},
    **{"$5": 5, "-$1,200": -1200, "($7)": -7, "9 €": 9, "USD 8": 8, "1.1%": 0.011, "50 %": 0.5},
    **dict.fromkeys(["1,23", "0,123", "1.2.3", "inf", "NaN", "5 kg", "1-2", "A1", "$", "1_0"]),
}
WITH_COMMA = {
    **{"1,5": 1.5, "1.234,5": 1234.5, "1 234,5": 1234.5, "-0,25": -0.25, "7": 7, "1,5E-2": 0.015},
    **{"12,5 %": 0.125, "3,50 €": 3.5},
    **dict.fromkeys(["1.5", "1,2,3", "1,234.5"]),
}


@pytest.mark.parametrize(("mark", "expected"), [(".", WITH_POINT), (",", WITH_COMMA)])
def test_numbers(mark, expected):
    values = parse_numbers(pl.Series(list(expected)), mark)
    assert dict(zip(expected, values, strict=True)) == expected


@pytest.mark.parametrize(
    ("moment", "spellings"),
    [
        ((2024, 1, 31), ["2024-01-31", "2024/1/31", "31/01/2024", "31-1-24", "31.1.2024"]),
        ((2024, 1, 31), ["31 Jan 2024", "31-JAN-24", "January 31st, 2024", "2024年1月31日"]),
        ((1999, 9, 5), ["05.09.99", "Sun, 5 Sept 1999", "05SEP1999", "Sep. 5, 1999"]),
        ((2024, 1, 31, 0, 5), ["2024-01-31T00:05:00Z", "31/1/2024 12:05 AM"]),
        ((2024, 1, 31, 14, 0, 30), ["2024-01-31 14:00:30.000", "2024-01-31T10:30:30-03:30"]),
    ],
)
def test_dates(moment, spellings):
    milliseconds = datetime(*moment, tzinfo=UTC).timestamp() * 1000
    cells = pl.Series(spellings)
    assert parse_dates(cells, day_first=True).to_list() == [milliseconds] * len(spellings)
    assert cells.str.contains(MAYBE_DATE).all()


def test_what_is_no_date():
    cells = pl.Series(["2023-02-30", "1.2.10", "13/13/2020", "10-20", "12 box 14", "2024", None])
    assert parse_dates(cells, day_first=True).is_null().all()
