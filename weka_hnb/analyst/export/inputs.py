"""What the exports must know of a model: its tables, its labels' spellings and its inputs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any

from weka_hnb.core.arrays import GAP, Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.outputs import unclashed
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.terms import Term
from weka_hnb.table.matching import BLANKS, GAP_MARKERS, LOOKALIKES, PADDING, clean
from weka_hnb.table.schema import Attribute, Schema

TRUTHS = ("true", "false", "yes", "no", "y", "n", "t", "f")
NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]{1,9})?")

MOST_NUMBERS = 1_000_000
# For regular expressions: what is stripped from a label, and what stands for each plain text.
ANY_PADDING = rf"[\s{''.join(each for each in PADDING if not each.isascii())}]"
ODD_CHARACTERS = {
    plain: "".join(odd for odd, same in LOOKALIKES.items() if same == plain)
    for plain in LOOKALIKES.values()
}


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


def lead_of(own: int, rival: int, log_values: Floats) -> Any:
    """What the values add to the log-odds of one class against another."""
    return log_values[..., own] - log_values[..., rival]


def label_codes(attribute: Attribute) -> tuple[dict[str, int], dict[str, int]]:
    """The codes of clean texts as they stand, and of those whose letter case does not matter."""
    labels = list(map(clean, attribute.labels))
    uses = Counter(label.lower() for label in labels)
    exact = [label for label in labels if uses[label.lower()] > 1 or not label.isascii()]
    # Some engines know the case of ASCII letters only.
    texts = _spellings(attribute)
    lowered = [x for text in texts for x in (text.lower(), text.upper().encode().lower().decode())]
    lowered += [text.encode().lower().decode() for text in texts]
    distinct = [text for text in lowered if uses[text.lower()] < 2]
    return _codes_of(attribute, exact), _codes_of(attribute, distinct)


def _spellings(attribute: Attribute) -> list[str]:
    """``rank`` accepts more spellings of a label than an export can fold, so here are the usual."""
    texts = [*sorted(BLANKS | GAP_MARKERS), *attribute.missing, *TRUTHS, "1", "0", "1.0", "0.0"]
    for label in attribute.labels:
        texts += [clean(label), unicodedata.normalize("NFD", clean(label))]
        if NUMBER.fullmatch(clean(label)):  # a column of numbers drops or adds zeros
            number = Decimal(clean(label))
            texts += [f"{number.normalize():f}", *(f"{number:.{places}f}" for places in (1, 2))]
    return texts


def _codes_of(attribute: Attribute, texts: Iterable[str]) -> dict[str, int]:
    """What the encoder that ``rank`` uses makes of each text, if it knows it."""
    texts = [text for text in dict.fromkeys(texts) if "\0" not in text]
    codes = zip(texts, attribute.encode_cells(texts), strict=True)
    return {text: code for text, code in codes if code != GAP}


def input_names(schema: Schema, outputs: Collection[str]) -> list[str]:
    names = unclashed(schema.names, {*outputs, ""})
    for name, new in names.items():
        if new != name:
            warn(
                f"the input for the column {name!r} is named {new!r}, since an output has its name"
            )
    return list(names.values())
