"""Joining the chunks of a column, each of which has labels of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weka_hnb.table.table import Column


def join(parts: Sequence[Column]) -> Column:
    first = parts[0]
    if len(parts) == 1:
        return first
    if not first.has_labels:
        return replace(first, values=np.concatenate([part.values for part in parts]))
    labels = sorted({label for part in parts for label in part.labels})
    position = {label: code for code, label in enumerate(labels)}
    code_type = np.min_scalar_type(-1 - len(labels))
    # A gap, being -1, picks the last entry.
    recoded = [
        np.array([*(position[label] for label in part.labels), -1], code_type)[part.values]
        for part in parts
    ]
    return replace(first, values=np.concatenate(recoded), labels=labels)


def join_chunks(chunks: Sequence[Sequence[Column]]) -> tuple[Column, ...]:
    return tuple(join(parts) for parts in zip(*chunks, strict=True))
