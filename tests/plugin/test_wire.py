import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weka_hnb.plugin import wire

VALUES = st.recursive(
    st.text(max_size=5)
    | st.lists(st.integers(-(2**31), 2**31 - 1), max_size=3).map(lambda x: np.array(x, np.int64))
    | st.lists(st.floats(), max_size=3).map(np.array),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


def written(value):
    stream = io.BytesIO()
    wire.write(stream, value)
    return stream.getvalue()


def read(content):
    return wire.read(io.BufferedReader(io.BytesIO(content)))


@settings(max_examples=100)
@given(VALUES, st.integers(0))
def test_values_survive_and_a_short_stream_is_noticed(value, place):
    content = bytearray(written(value))
    np.testing.assert_equal(read(content), value)
    with pytest.raises(EOFError):
        read(content[: place % len(content)])


def test_long_arrays_cross_the_wire_in_c_order():
    table = np.random.default_rng(1).random((1500, 1500)).T
    assert np.array_equal(read(written(table)).reshape(table.shape), table)
