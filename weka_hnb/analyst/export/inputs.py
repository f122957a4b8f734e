"""What the exports must know of a model's columns: their spellings and their names."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal

from weka_hnb.core.arrays import GAP
from weka_hnb.core.notices import warn
from weka_hnb.table.matching import BLANKS, GAP_MARKERS, clean
from weka_hnb.table.schema import Attribute, Schema

TRUTHS = ("true", "false", "yes", "no", "y", "n", "t", "f")
NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]{1,9})?")


def spellings(attribute: Attribute) -> list[str]:
    """``rank`` accepts more spellings of a label than an export can fold, so here are the usual."""
    texts = [*sorted(BLANKS | GAP_MARKERS), *attribute.missing, *TRUTHS, "1", "0", "1.0", "0.0"]
    for label in attribute.labels:
        texts += [label, clean(label), unicodedata.normalize("NFD", clean(label))]
        if NUMBER.fullmatch(clean(label)):  # a column of numbers drops or adds zeros
            number = Decimal(clean(label))
            texts += [f"{number.normalize():f}", *(f"{number:.{places}f}" for places in (1, 2))]
    cases = (str, str.lower, str.upper, str.capitalize)
    return list(dict.fromkeys(case(text) for text in texts for case in cases))


def codes_of(attribute: Attribute, texts: Iterable[str]) -> dict[str, int]:
    """What the encoder that ``rank`` uses makes of each text, if it knows it."""
    texts = [text for text in dict.fromkeys(texts) if "\0" not in text]
    codes = zip(texts, attribute.encode_cells(texts), strict=True)
    return {text: code for text, code in codes if code != GAP}


def input_names(schema: Schema, outputs: Collection[str]) -> list[str]:
    """As in a ranking, a column that has the name of an output gets ``input_`` before it."""
    names, taken = [], {*outputs, *schema.names}
    for name in schema.names:
        new = name
        while (name in outputs or not name) and new in taken:
            new = f"input_{new}"
        if new != name:
            warn(
                f"the input for the column {name!r} is named {new!r}, since an output has its name"
            )
        taken.add(new)
        names.append(new)
    return names
