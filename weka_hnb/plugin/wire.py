"""The bytes that pass between Java and the worker, and that Weka's model files hold.

A value is a tag, a 32-bit length and that many items. Numbers are big-endian.

    S  bytes of UTF-8        I  32-bit integers      D  64-bit floats
    L  values                T  pairs of a key, which is an S, and a value

Arrays are flat, in C order. Their shapes follow from the attributes' sizes.
"""

import struct
from typing import IO, Any

import numpy as np

# Raise it, here and in Worker.java, with any change to the messages or to the scoring form.
PROTOCOL = 4
# Java skips all that comes before this, and reads the protocol after it. It never changes.
_GREETING = b"weka_hnb protocol\0"

_HEAD = struct.Struct(">ci")
_ARRAYS: dict[bytes, np.dtype[Any]] = {b"I": np.dtype(">i4"), b"D": np.dtype(">f8")}
_PIECE = 1 << 16


def greet(stream: IO[bytes]) -> None:
    stream.write(_GREETING + PROTOCOL.to_bytes(4, "big"))
    stream.flush()


def write(stream: IO[bytes], value: Any) -> None:
    if isinstance(value, str):
        encoded = value.encode(errors="replace")
        stream.write(_HEAD.pack(b"S", len(encoded)) + encoded)
    elif isinstance(value, np.ndarray):
        tag = b"D" if value.dtype.kind == "f" else b"I"
        flat = value.ravel()
        stream.write(_HEAD.pack(tag, len(flat)))
        # In pieces, so that a large table is never held twice.
        for first in range(0, len(flat), _PIECE):
            stream.write(flat[first : first + _PIECE].astype(_ARRAYS[tag]).data)
    elif isinstance(value, list):
        stream.write(_HEAD.pack(b"L", len(value)))
        for item in value:
            write(stream, item)
    else:
        stream.write(_HEAD.pack(b"T", len(value)))
        for key, item in value.items():
            write(stream, key)
            write(stream, item)


def read(stream: IO[bytes]) -> Any:
    """The next value from Java. Raises EOFError if the stream ends first."""
    tag, length = _HEAD.unpack(_exactly(stream, _HEAD.size))
    if tag == b"S":
        return _exactly(stream, length).decode()
    if tag == b"L":
        return [read(stream) for _ in range(length)]
    if tag == b"T":
        return {read(stream): read(stream) for _ in range(length)}
    return np.frombuffer(_exactly(stream, length * _ARRAYS[tag].itemsize), _ARRAYS[tag])


def _exactly(stream: IO[bytes], count: int) -> bytes:
    if len(content := stream.read(count)) < count:
        raise EOFError
    return content
