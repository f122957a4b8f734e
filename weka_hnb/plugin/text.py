"""A model as Weka's output pane shows it. Java keeps this text with the model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.render.card import card_section
from weka_hnb.render.document import Document
from weka_hnb.render.terminal import to_text
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.card import card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.shapes import Tree
from weka_hnb.scoring.strengths import heaviest_parents, parents
from weka_hnb.scoring.terms import Term

_WIDEST_CARD = 10_000  # Weka's window scrolls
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
        lines.append("A gap or an unseen label is scored as its attribute's worst.")
    if card := card_of(model, positive):
        lines += ["", to_text(Document("", [], [], [card_section(card)]), _WIDEST_CARD)]
        return "\n".join(lines) + "\n"

    if not fitted.scorecard:
        lines += _structure(model, f".{decimals}f")
        lines.append(_FACTORS)
        entries = _Entries("Prior", classes, np.exp, "", decimals)
    elif len(classes) == 2:
        lines.append(f"\n{_ADD_UP} The sum is the log odds of '{classes[1]}'.")
        entries = _Entries("Start", ["Log odds"], np.diff, "+", decimals)
    else:
        lines.append(f"\n{_ADD_UP} The probabilities are the softmax of the sums.")
        entries = _Entries("Start", classes, np.asarray, "+", decimals)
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

    def arrows(families: dict[str, list[str]]) -> Iterator[str]:
        width = max(map(len, names))
        for name, family in families.items():
            yield f"  {name:{width}}  <-  {', '.join(family) or '(none)'}"

    if found.parent_weights is not None:
        yield "\nEach attribute's strongest hidden parents, with their weights:\n"
        yield from arrows(heaviest_parents(model, digits))
    if found.parents is not None:
        yield "\nEach attribute's parents, besides the class:\n"
        yield from arrows(parents(model))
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
    values = list(map(code_names, model.bands))
    priors = probabilities(tree.log_priors)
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
    sign: str
    decimals: int

    def of_columns(self, model: TrainedModel) -> Iterator[str]:
        names = [[f"  {name}" for name in code_names(bands)] for bands in model.bands]
        width = max(map(len, chain([self.start], *names)))
        written, heads = self._columns(self.heads)
        yield f"{'Rows':>{width + 9}}{heads}"
        yield f"{self.start:{width + 9}}{written(*self.shown(model.fitted.log_prior))}"
        for term, bands in zip(model.columns, names, strict=True):
            yield f"\n{term.name}"
            entries = self.shown(term.log_values).tolist()
            for name, rows, row in zip(bands, term.rows, entries, strict=False):
                yield f"{name:{width}} {rows:8.0f}{written(*row)}"

    def of_grids(self, terms: Iterable[Term]) -> Iterator[str]:
        """A table of several attributes has its last across, and a line for each class and rest."""
        room = _MOST_ENTRIES
        starts = [f"  {head}: " for head in self.heads] if len(self.heads) > 1 else ["  "]
        for term in terms:
            *down, across = term.axes
            values = term.log_values[(slice(-1),) * len(term.axes)]
            given = ", ".join(bands.attribute.name for bands in down)
            yield f"\n{given} (down) with {across.attribute.name} (across)"
            room -= values[..., 0].size * len(self.heads)
            if room < 0:
                yield "  not shown, for length"
                continue
            names = [
                start + ", ".join(rest) for start, *rest in product(starts, *map(code_names, down))
            ]
            width = max(map(len, names))
            (written, heads) = self._columns(code_names(across))
            rows = np.moveaxis(self.shown(values), -1, 0).reshape(len(names), -1).tolist()
            yield " " * width + heads
            yield from (
                f"{name:{width}}{written(*row)}" for name, row in zip(names, rows, strict=True)
            )

    def _columns(self, heads: Sequence[str]) -> tuple[Callable[..., str], str]:
        """What writes a line's numbers under these heads, and the line of the heads."""
        heads = [f"  {head:>{self.decimals + 3}}" for head in heads]
        formats = (f"{{:{self.sign}z{len(head)}.{self.decimals}f}}" for head in heads)
        return "".join(formats).format, "".join(heads)
