"""What ``rank`` and ``explain`` share: the class to rank by, and word of unseen labels."""

import logging
from collections import defaultdict

from weka_hnb.arrays import GAP
from weka_hnb.errors import InputError, suggest
from weka_hnb.model.model import Model
from weka_hnb.table.schema import match

log = logging.getLogger(__name__)

_MOST_SHOWN = 5


def positive_class(model: Model, given: str | None) -> int:
    name, labels = model.schema.class_name, model.schema.class_labels
    if len(labels) < 2:
        raise InputError("the model knows one class only; train it on two or more")
    if given is None:
        rarest = labels[model.rarest_class]
        log.info("ranking by %s = %r, the rarest class; --positive picks another", name, rarest)
        return model.rarest_class
    (position,) = match([given], labels)
    if position == GAP:
        raise InputError(f"--positive {given!r} is no value of {name!r}; {suggest(given, labels)}")
    return position


class UnseenLabels:
    """Gathers over the chunks of a file, so that each column gets one warning."""

    def __init__(self) -> None:
        self._labels: defaultdict[str, list[str]] = defaultdict(list)

    def note(self, column: str, labels: list[str]) -> None:
        self._labels[column] = sorted({*self._labels[column], *labels})[: _MOST_SHOWN + 1]

    def warn(self, source: str) -> None:
        for column, labels in self._labels.items():
            listed = ", ".join(map(repr, labels[:_MOST_SHOWN]))
            log.warning(
                "%s: column %r has values that were not in training, and are taken as missing: %s",
                source,
                column,
                listed + (", ..." if len(labels) > _MOST_SHOWN else ""),
            )
