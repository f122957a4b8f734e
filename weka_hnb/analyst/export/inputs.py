"""What the exports must know of a model: its tables, its labels' spellings and its inputs."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal

from weka_hnb.core.arrays import GAP
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, warn
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.terms import Term
from weka_hnb.table.matching import BLANKS, GAP_MARKERS, clean
from weka_hnb.table.schema import Attribute, Schema

TRUTHS = ("true", "false", "yes", "no", "y", "n", "t", "f")
NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]{1,9})?")

MOST_NUMBERS = 1_000_000


def lookup_tables(model: TrainedModel) -> list[Term]:
    """The terms that say anything about the class."""
    if model.terms is None:
        raise InputError(
            f"{model.learner.name} is not made of lookup tables, so it can be exported "
            f"only as ONNX; end the name in .onnx, or train with {argument('learner', 'scorecard')}"
        )
    terms = [term for term in model.terms if (term.log_values != term.log_values[..., :1]).any()]
    if (numbers := sum(term.log_values[..., 1:].size for term in terms)) > MOST_NUMBERS:
        raise InputError(
            f"the export would hold {numbers:,} numbers, past the limit of {MOST_NUMBERS:,}; "
            "train with fewer pairs, parents or labels"
        )
    return terms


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
