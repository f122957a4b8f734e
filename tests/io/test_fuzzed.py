"""Seeded properties of the parsers: any text is read or refused, and never by its neighbours."""

from contextlib import suppress
from datetime import UTC, date, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables import contents, read_text
from weka_hnb import InputError
from weka_hnb.io import delimited
from weka_hnb.io.header import HeadRow, find_header
from weka_hnb.table.parsing import parse_dates, parse_numbers

quick = settings(max_examples=40, derandomize=True, deadline=None)
PIECES = [*"0159.,:-/ %$()<eT", "12", "2024", "250", "Jan", "pm", "days", "€", "٣", "１"]
SPELLED = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join)
CELLS = st.sampled_from(["", " ", "a", "b", "kg", "1", "2.5", "NA", "Total", "a Total", "x y"])


@quick
@given(st.lists(SPELLED, min_size=2, max_size=3))
def test_a_cell_is_parsed_alike_alone_and_among_others(texts):
    def parsed(some):
        cells = pl.Series(some)
        return np.c_[parse_numbers(cells).as_spelled(","), *parse_dates(cells)]

    np.testing.assert_array_equal(parsed(texts)[0], parsed(texts[:1])[0])
    assert not np.isinf(parsed(texts)).any()


@quick
@given(st.floats(-1e12, 1e12), st.dates(date(1000, 1, 1)))
def test_what_python_writes_is_read_back(number, day):
    text = f"{number:,.2f}"
    written = [text, f"${text}", text.translate(str.maketrans(".,", ",.")), text.replace(",", " ")]
    assert set(parse_numbers(pl.Series(written)).values) == {float(f"{number:.2f}")}
    dates = pl.Series([day.strftime(form) for form in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y")])
    expected = datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp() * 1000
    assert set(parse_dates(dates).month_first) == {expected}


@settings(quick, max_examples=150)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=8), st.booleans())
def test_a_header_is_found_or_refused(rows, no_header):
    with suppress(InputError):
        head = [HeadRow(f"line {at}", cells) for at, cells in enumerate(rows)]
        header = find_header("t", head, no_header)
        assert header.columns
        assert header.skip <= len(rows)


@quick
@given(st.lists(st.sampled_from([*'a1 ,,"\n', '"x,y"', ",p\n", ",q\n", "a,1,p\n"]), max_size=14))
def test_polars_splits_as_the_csv_module_does(tmp_path_factory, pieces):
    def outcome():
        try:
            return contents(read_text(folder, "u,v,y\n" + "a,1,p\na,2,q\n" * 8 + "".join(pieces)))
        except InputError as error:
            return str(error)

    folder = tmp_path_factory.mktemp("split")
    quickly = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited.DelimitedFile, "_split_regular", lambda *_: None)
        assert outcome() == quickly
