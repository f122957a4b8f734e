"""Numbers and dates, as people spell them."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from weka_hnb.table.parsing import parse_dates, parse_numbers

CLEAR = {
    **{"1e3": 1000, ".5": 0.5, "+2": 2, "−3": -3, "3-": -3, "(4.5)": -4.5, "１２": 12},
    **{"1,234.5": 1234.5, "1 234": 1234, "1'234": 1234, "12,34,567": 1234567},
    **{"$5": 5, "-$1,200": -1200, "($7)": -7, "9 €": 9, "USD 8": 8, "1.1%": 0.011, "50 %": 0.5},
    **{"1,5": 1.5, "1.234,5": 1234.5, "1 234,5": 1234.5, "-0,25": -0.25, "1,5E-2": 0.015},
    **{"12,5 %": 0.125, "3,50 €": 3.5, "0,123": 0.123, "1.234.567": 1234567, "(2.5%)": -0.025},
    **{"<40": 40, ">= 1.5": 1.5, "≤0,5": 0.5, "1.250e3": 1250, "1e308": 1e308},
    **{"00:07:27": 447, "36:00:01": 129_601, "1:02.5": 62.5, "-0:00:30": -30, "9:30": 34_200},
    **{"12:05 AM": 300, "1:00:00 p.m.": 46_800, "1 day, 0:00:01": 86_401, "0 days 00:01:00": 60},
    **dict.fromkeys(["1.2.3", "1,2,3", "inf", "NaN", "1e999", "5 kg", "1-2", "A1", "$", "1_0"]),
    **dict.fromkeys(["1:2", "1:60", "13:00 pm", "<=50K", "5%5", "٣", "47²", "1½"]),
    **{"5,- €": 5, "1.200,–": 1200, "CHF 20.--": 20},
}
TWO_WAY = ["1.250", "1,250", "-12,345", "4.500 €", "1,250%"]


def numbers(texts, fraction_marks):
    values = parse_numbers(pl.Series(list(texts))).as_spelled(fraction_marks)
    return [None if np.isnan(value) else value for value in values.tolist()]


@pytest.mark.parametrize("mark", ".,")
def test_clear_numbers_need_no_spelling(mark):
    assert dict(zip(CLEAR, numbers(CLEAR, mark), strict=True)) == CLEAR


def test_the_spelling_settles_one_mark_before_three_digits():
    assert numbers(TWO_WAY, ".") == [1.25, 1250, -12345, 4.5, 12.5]
    assert numbers(TWO_WAY, ",") == [1250, 1.25, -12.345, 4500, 0.0125]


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
    assert parse_dates(cells).day_first.tolist() == [milliseconds] * len(spellings)


def test_what_is_no_date():
    cells = pl.Series(["2023-02-30", "1.2.10", "13/13/2020", "10-20", "12 box 14", "2024"])
    assert np.isnan(parse_dates(cells)).all()
