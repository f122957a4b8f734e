"""A model as Weka's output pane shows it. Java keeps this text with the model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.render.card import card_section
from weka_hnb.render.document import Document
from weka_hnb.render.terminal import to_text
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.shapes import Tree
from weka_hnb.scoring.terms import Term

_WIDEST_CARD = 10_000  # Weka's window scrolls
_PARENTS_SHOWN = 3
_ADD_UP = "Add up the start and a row's entry from each table."
_FACTORS = (
    "\nEach value's factor for each class, when no other attribute is known."
    "\nFor naive Bayes, that is P(value | class)."
)
_MOST_ENTRIES = 20_000  # in all the tables of several attributes


def model_text(model: TrainedModel, positive: int, decimals: int) -> str:
    fitted, classes = model.fitted, model.schema.class_labels
    lines = [f"Learner:    {model.learner}", f"Class:      {model.schema.class_name}"]
    if fitted.worst_for is not None:
        lines.append("A gap or a label that training never saw is scored as its attribute's worst.")
    if card := card_of(model, positive):
        lines += ["", to_text(Document("", [], [], [card_section(card)]), _WIDEST_CARD)]
        return "\n".join(lines) + "\n"

    digits = f".{decimals}f"
    if not fitted.scorecard:
        lines += _structure(model, digits)
        lines.append(_FACTORS)
        entries = _Entries("Prior", classes, np.exp, digits)
    elif len(classes) == 2:
        lines.append(f"\n{_ADD_UP} The sum is the log odds of '{classes[1]}'.")
        entries = _Entries("Start", ["Log odds"], np.diff, f"+z{digits}")
    else:
        lines.append(f"\n{_ADD_UP} The probabilities are the softmax of the sums.")
        entries = _Entries("Start", classes, np.asarray, f"+z{digits}")
    if any(bands.is_scale for bands in model.bands):
        lines.append("A range such as '1 to 2' holds 2, but not 1.")
    lines += ["", *entries.of_columns(model)]
    lines += entries.of_grids(term for term in model.terms or () if len(term.axes) > 1)
    return "\n".join(lines) + "\n"


def code_names(bands: Bands) -> list[str]:
    """True of any number, since Weka does not know that a column holds whole ones."""
    return bands.named(whole=False)[:-1]


def _structure(model: TrainedModel, digits: str) -> Iterator[str]:
    found, names = model.fitted.structure, model.schema.names

    def arrows(parents: Iterable[list[str]]) -> Iterator[str]:
        width = max(map(len, names))
        for name, listed in zip(names, parents, strict=True):
            yield f"  {name:{width}}  <-  {', '.join(listed) or '(none)'}"

    def strongest(weights: Floats) -> list[str]:
        parents = np.argsort(-weights, stable=True)[:_PARENTS_SHOWN]
        return [f"{names[j]} ({weights[j]:{digits}})" for j in parents if weights[j] > 0]

    if found.parent_weights is not None:
        yield "\nEach attribute's strongest hidden parents, with their weights:\n"
        yield from arrows(map(strongest, found.parent_weights))
    if found.parents is not None:
        yield "\nEach attribute's parents, besides the class:\n"
        yield from arrows([names[j] for j in row if j >= 0] for row in found.parents)
    if found.subset is not None:
        yield f"\nAttributes chosen, in order ({len(found.subset)} in all):\n"
        yield from (f"{place:4}. {names[i]}" for place, i in enumerate(found.subset, 1))
    if found.round_errors is not None and found.round_votes is not None:
        yield "\nBoosting rounds; with fewer than two, this is plain naive Bayes:\n"
        yield "  Round  Weighted error      Vote"
        for at, vote in enumerate(found.round_votes):
            yield f"{at + 1:7} {100 * found.round_errors[at]:13{digits}} % {vote:9{digits}}"
    if isinstance(tree := model.fitted.form, Tree):
        yield "\nEach leaf is a naive Bayes, shown by its commonest class and that class's prior:\n"
        yield from _branches(model, tree, digits)
        yield "\nA value with no branch is scored by the naive Bayes of its node."
    elif model.learner.name == "nbtree":
        yield "\nNo split errs clearly less, so the tree is one leaf: plain naive Bayes."


def _branches(model: TrainedModel, tree: Tree, digits: str) -> Iterator[str]:
    """Depth first, as Weka prints its trees."""
    values, priors = list(map(code_names, model.bands)), probabilities(tree.log_priors)
    waiting = [(0, "", "")]
    while waiting:
        node, indent, test = waiting.pop()
        if node < 0:
            best = priors[~node].argmax()
            yield f"{test}: {model.schema.class_labels[best]} ({priors[~node, best]:{digits}})"
            continue
        if test:
            yield test
        split, end = tree.splits[node], tree.ends[node]
        *branches, otherwise = tree.branches[end - tree.sizes[split] - 1 : end].tolist()
        name = model.schema.attributes[split].name
        waiting += [
            (branch, f"{indent}|   ", f"{indent}{name} = {value}")
            for value, branch in zip(values[split], branches, strict=False)
            if branch != otherwise
        ][::-1]


@dataclass(frozen=True)
class _Entries:
    """How the log values of a model's tables are shown."""

    start: str
    heads: Sequence[str]  # of what ``shown`` leaves of the last axis
    shown: Callable[[Floats], Floats]
    digits: str

    def of_columns(self, model: TrainedModel) -> Iterator[str]:
        lines = [["", "Rows", *self.heads]]
        lines.append([self.start, "", *self._written(self.shown(model.fitted.log_prior))])
        for term in model.columns:
            lines += [[""], [term.name]]
            for at, name in enumerate(code_names(term.axes[0])):
                entries = self._written(self.shown(term.log_values[at]))
                lines.append([f"  {name}", f"{term.rows[at]:.0f}", *entries])
        return _aligned(lines)

    def of_grids(self, terms: Iterable[Term]) -> Iterator[str]:
        """A table of several attributes has its last across, and a line for each class and rest."""
        entries = 0
        for term in terms:
            *down, across = term.axes
            values = self.shown(term.log_values[(slice(-1),) * len(term.axes)])
            names = ", ".join(bands.attribute.name for bands in down)
            title = f"\n{names} (down) with {across.attribute.name} (across)"
            entries += values.size
            if entries > _MOST_ENTRIES:
                yield f"{title}: not shown, for length"
                continue
            starts = [f"  {head}: " for head in self.heads] if len(self.heads) > 1 else ["  "]
            rows = np.moveaxis(values, -1, 0).reshape(-1, values.shape[-2])
            lines = [["", *code_names(across)]]
            for at, (start, *given) in enumerate(product(starts, *map(code_names, down))):
                lines.append([start + ", ".join(given), *self._written(rows[at])])
            yield title
            yield from _aligned(lines)

    def _written(self, numbers: Floats) -> list[str]:
        return [format(number, self.digits) for number in numbers.tolist()]


def _aligned(lines: list[list[str]]) -> Iterator[str]:
    """The first text of a line stands to the left and the others to the right. Titles run on."""
    full = [line for line in lines if len(line) > 1]
    first, *others = (max(map(len, column)) for column in zip(*full, strict=False))
    for name, *texts in lines:
        yield "  ".join([name.ljust(first), *map(str.rjust, texts, others)]).rstrip()
