"""A model in words and plots: what it learned from, how good it is, and what speaks for a class."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from weka_hnb.core.errors import first_of, one_of
from weka_hnb.render.card import card_section, chances_section
from weka_hnb.render.document import (
    Document,
    Grid,
    Heading,
    Section,
    grid,
    plain_grid,
    printable,
)
from weka_hnb.scoring.card import Card, card_of
from weka_hnb.scoring.model import TrainedModel, default_positive
from weka_hnb.scoring.shapes import Tree
from weka_hnb.scoring.strengths import (
    heaviest_parents,
    parents,
    strongest,
    strongest_columns,
    subset,
)
from weka_hnb.scoring.terms import Term

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration

EVIDENCE, PAIRS, STRUCTURE = "What speaks for the class", "Pairs", "What the learner found"
TESTED = "On rows that it had not seen"
_NO_BETTER = "The model is no better than chance, as far as these rows can show."
_BRIEF_FACTS = ("Class", "Directions", "Recalibrated", "Left out")
_BRIEF = 5  # columns
_MOST_PANELS, _MOST_MAPS = 12, 6
_MOST_COLUMNS = 200
_MOST_PAIRS_SHOWN = 12
_FAIR_AUC = 0.7  # above it, an interval that reaches 0.5 rather tells of few rows or groups
_LEAST_EFFECT = 0.005  # any less would be shown as 0.00
_GAP_RULES = {
    "impute": "a missing or unseen value counts as the mode or mean, or as any pooled labels do",
    "skip": "a missing or unseen value gives no evidence",
}
_GAPS_AS_VALUES = "a gap counts as it did in training; one never seen there has no effect"


def model_document(model: TrainedModel, positive: int) -> Document:
    name = printable(model.schema.class_name)
    if card := card_of(model, positive):
        title, sections = f"A card for {name}", [card_section(card), chances_section(card)]
    else:
        title = f"How {model.learner.name} predicts {name}"
        sections = [_columns(model, positive, _MOST_COLUMNS), *_pairs(model, positive)]
        sections += _structure(model)
    tested = {} if "recalibrated" in model.provenance else model.estimate or {}
    if tested:
        sections.append(_cutoffs(tested))

    def plots() -> list["Illustration"]:
        own = _quality_by_lines(card, tested) if card else illustrations(model, positive)
        return own + _calibration(tested)

    summary = quality(model) + _cost_of(card)
    return Document(title, facts(model), [], sections, summary, illustrate=plots, plots_first=True)


def brief_document(model: TrainedModel) -> Document:
    """What ``train`` prints: the top of the model's page."""
    positive = default_positive(model)
    card = card_of(model, positive)
    top = card_section(card) if card else Section("", _columns(model, positive, _BRIEF).tables)
    lines = quality(model) + _cost_of(card)
    trained = f"Trained {model.learner.name} on {_rows(model)} rows"
    lines.insert(lines[0] == _NO_BETTER, f"{trained}; predictors: {len(model.schema.names):,}.")
    shown = [fact for fact in facts(model) if fact[0] in _BRIEF_FACTS]
    return Document(lines[0], shown, [], [top], lines[1:])


def quality(model: TrainedModel) -> list[str]:
    """Short lines, so that a terminal wraps no figure away from its name."""
    if not (estimate := model.estimate):
        lack = model.provenance.get("why_no_estimate", "evaluate measures it on new rows")
        return [f"No estimate of quality: {lack}."]
    (low, high), latest = estimate["auc_interval"], estimate["latest_auc"]
    return [
        *([_NO_BETTER] if low <= 0.5 and estimate["auc"] < _FAIR_AUC else []),
        f"Quality, by {estimate['method']}:",
        f"  AUC {estimate['auc']:.3f} for {estimate['positive']!r} "
        f"(95% interval {low:.3f} to {high:.3f}; 0.5 by chance)",
        *([] if latest is None else [f"  AUC {latest:.3f} in the latest period alone"]),
        f"  accuracy {estimate['accuracy']:.1%} "
        f"({estimate['majority_share']:.1%} by naming the commonest class)",
    ]


def _cutoffs(estimate: Mapping[str, Any]) -> Section:
    label, rates = repr(estimate["positive"]), ("sensitivity", "specificity", "precision")
    rows = [
        [f"{100 * cutoff['threshold']:g}%", *(f"{cutoff[rate]:.1%}" for rate in rates)]
        for cutoff in estimate.get("cutoffs", ())
    ]
    note = (
        f"Sensitivity is the share of {label} that is flagged, specificity the share of the rest "
        f"that is not, and precision the share of the flagged that is {label}."
    )
    cutoffs = plain_grid("Cut-offs", ["flag from a chance of", *rates], rows, note)
    remark = "Each row was scored by a model that was trained in the same way, but without it."
    return Section(TESTED, [cutoffs] if rows else [], [remark])


def _calibration(estimate: Mapping[str, Any]) -> list["Illustration"]:
    from weka_hnb.analyst.assessment_plots import calibration, drawn

    if "tenths" not in estimate:
        return []
    figure = drawn(TESTED, calibration, estimate["tenths"], estimate["positive"])
    return [replace(figure, title="Calibration")]


def _rows(model: TrainedModel) -> str:
    rows, of = model.provenance["rows"], model.provenance.get("sampled_from")
    return f"a sample of {rows:,} of {of:,}" if of else f"{rows:,}"


def _left_out(model: TrainedModel) -> str:
    by_reason = defaultdict(list)
    for name, why in model.schema.left_out.items():
        by_reason[why].append(name)
    return "; ".join(f"{first_of(names)}: {why}" for why, names in by_reason.items())


def _directions(model: TrainedModel, positive: int) -> str:
    if model.fitted.scorecard is None:
        return ""
    signs = model.fitted.scorecard.directions * (1 if positive == 1 else -1)
    named = zip(model.schema.names, signs, strict=True)
    return ", ".join(f"{name} {'up' if sign > 0 else 'down'}" for name, sign in named if sign)


def _cost_of(card: Card | None) -> list[str]:
    if not (card and card.lines and (estimate := card.model.estimate)):
        return []
    return [
        f"The card has {len(card.lines)} lines, an AUC of {estimate['auc']:.3f} and a log loss of "
        f"{estimate['log_loss']:.3f}. On the same folds, the full scorecard has {full['auc']:.3f} "
        f"and {full['log_loss']:.3f}."
        for full in estimate.get("compared", ())[:1]
    ]


def _quality_by_lines(card: Card, estimate: dict[str, Any]) -> list["Illustration"]:
    from weka_hnb.render.figures import Illustration
    from weka_hnb.render.term_plots import lines_figure

    if len(compared := estimate.get("compared", ())) < 2:
        return []
    figure = lines_figure(estimate | {"lines": len(card.lines)}, compared[1:], compared[0])
    caption = (
        "All are judged on the same folds. The other sizes come from a quicker search, so a card "
        "trained for such a size may do a little better."
    )
    return [Illustration("lines", TESTED, "Quality against lines", caption, figure)]


def facts(model: TrainedModel) -> list[tuple[str, str]]:
    schema, history, options = model.schema, model.provenance, model.learner.options
    gaps = _GAPS_AS_VALUES if model.fitted.scorecard else _GAP_RULES.get(options.get("missing", ""))
    if model.fitted.worst_for is not None:
        gaps = "a gap or an unseen label is scored as its column's worst"
    shares = zip(schema.class_labels, model.class_weights / model.class_weights.sum(), strict=True)
    classes = first_of([f"{label!r} {share:.1%}" for label, share in shares])
    trained = f"on {_rows(model)} rows of {history['source']}, {history['trained'][:10]}"
    found = {
        "Learner": str(model.learner),
        "Trained": trained,
        "Class": f"{schema.class_name} ({classes})",
        "Predictors": f"{len(schema.names):,}",
        "Directions": _directions(model, default_positive(model)),
        "Gaps": not model.fitted.card and gaps,  # a card has them in its lines
        "Markers": ", ".join(f"{marker!r} is a gap" for marker in schema.missing),
        "Recalibrated": (done := history.get("recalibrated"))
        and "on {rows:,} rows of {source}".format(**done),
        "Left out": _left_out(model),
    }
    return [(name, fact) for name, fact in found.items() if fact]


def _columns(model: TrainedModel, positive: int, most: int) -> Section:
    ranked = strongest_columns(model, positive)
    label = repr(model.schema.class_labels[positive])
    shown = [(term.pooled(model.solid_rows), strength) for term, strength in ranked[:most]]
    table = _strengths("column", shown, len(ranked), model, positive)
    remarks = [
        f"A value's effect is how far it moves the log-odds of {label}: +0.69 doubles the odds, "
        "and -0.69 halves them. Strength is the mean size of a column's effects, plus half that "
        "of each of its pairs. Bins of few rows are joined to their neighbours."
    ]
    if not model.fitted.is_additive:
        remarks.append("Effects are those of the naive Bayes model that this learner starts from.")
    elif model.terms is None or model.fitted.structure.parents is not None:
        remarks.append("In a whole row, what a value adds also depends on the other columns.")
    if model.fitted.structure.exponents is not None:
        remarks.append(
            "This learner weighs the columns together, so one that repeats another may count "
            "for little, or even in reverse."
        )
    return Section(EVIDENCE, [table], remarks)


def _strengths(
    heading: str, terms: list[tuple[Term, float]], among: int, model: TrainedModel, positive: int
) -> Grid:
    rows = [
        [term.name, f"{strength:.2f}", *_extremes(term, positive, model.solid_rows)]
        for term, strength in terms
    ]
    label = model.schema.class_labels[positive]
    headings = [heading, "strength", f"most for {label!r}", "most against"]
    return plain_grid(f"Strongest {heading}s, {len(rows):,} of {among:,}", headings, rows)


def _extremes(term: Term, positive: int, least_rows: float) -> Iterator[str]:
    """The cells that speak most for the class and most against it, among those with enough rows."""
    effects = np.where(term.rows >= least_rows, term.effects(positive), 0)
    for sign in (1, -1):
        places = np.unravel_index(np.argmax(sign * effects), effects.shape)
        name = " & ".join(bands.names[at] for bands, at in zip(term.axes, places, strict=True))
        yield f"{name} ({effects[places]:+.2f})" if sign * effects[places] >= _LEAST_EFFECT else ""


def _pairs(model: TrainedModel, positive: int) -> list[Section]:
    if not (pairs := strongest(model.pairs, positive)):
        return []
    shown = [(pair, pair.strengths[positive]) for pair in pairs[:_MOST_PAIRS_SHOWN]]
    remark = "A pair's table holds what two columns say together, beyond what each says alone."
    return [Section(PAIRS, [_strengths("pair", shown, len(pairs), model, positive)], [remark])]


def _structure(model: TrainedModel) -> list[Section]:
    found, names, tables = model.fitted.structure, model.schema.names, []
    if found.parent_weights is not None:
        tables = [_families("Hidden parents", "leans most on", heaviest_parents(model, ".0%"))]
        remark = (
            "Columns that repeat each other should not count twice. So each column is judged given "
            "the class and a hidden parent, which mixes the other columns."
        )
    elif found.parents is not None:
        tables = [_families("Parents", "depends on", parents(model))]
        remark = "Each column is judged given the class and its parents."
    elif found.subset is not None:
        chosen = ", ".join(subset(model)) or "none"
        remark = f"Only columns that raised training accuracy are used. In order: {chosen}."
    elif found.round_votes is not None:
        remark = (
            "Each round is naive Bayes, with more weight on the rows that the last one got wrong. "
            f"The rounds' votes are {', '.join(f'{vote:.2f}' for vote in found.round_votes)}."
        )
    elif isinstance(tree := model.fitted.form, Tree):
        remark = (
            f"The tree has {len(tree.splits):,} splits, and naive Bayes at each leaf. From the "
            f"root on, it splits by {', '.join(dict.fromkeys(names[at] for at in tree.splits))}."
        )
    else:
        return []
    return [Section(STRUCTURE, tables, [remark])]


def _families(title: str, heading: str, families: Mapping[str, list[str]]) -> Grid:
    rows = ([name, ", ".join(family) or "the class alone"] for name, family in families.items())
    return grid(title, [Heading("column", "name"), Heading(heading, "prose")], rows)


def illustrations(
    model: TrainedModel, positive: int, columns: Collection[str] = ()
) -> list["Illustration"]:
    """Those of numbers, labels, pairs and parents that the model has.

    They show the strongest columns, or else those named and the pairs that they are in.
    """
    from weka_hnb.render import term_plots as plots  # brings in matplotlib
    from weka_hnb.render.figures import Illustration

    names = model.schema.names
    for name in columns:
        one_of(names, name, "column")
    wanted = set(columns or names)
    most = len(columns) or _MOST_PANELS
    chosen = [term for term, _ in strongest_columns(model, positive) if term.name in wanted]
    label, drawn = repr(model.schema.class_labels[positive]), []
    pale = "What is pale has few rows, and may run off the scale."
    if numbers := [term for term in chosen if term.axes[0].is_scale][:most]:
        caption = (
            f"Each step is one bin: above the line it speaks for {label}, and below it against. "
            "Any grey band is a 95% interval. Under a curve are each bin's training rows in grey, "
            f"and in green the share of them that were {label}. {pale}"
        )
        figure = plots.numbers_figure(model, numbers, positive)
        drawn.append(Illustration("numbers", EVIDENCE, "The strongest numbers", caption, figure))
    if labels := [term for term in chosen if not term.axes[0].is_scale][:most]:
        caption = (
            f"A bar to the right speaks for {label}. A column shows its commonest labels, with "
            f"their training rows and the share of those that were {label}. {pale}"
        )
        figure = plots.labels_figure(model, labels, positive)
        drawn.append(Illustration("labels", EVIDENCE, "The strongest labels", caption, figure))
    pairs = [
        pair
        for pair in strongest(model.pairs, positive)
        if any(names[at] in wanted for at in pair.columns)
    ]
    if pairs:
        caption = (
            f"Orange speaks for {label} and blue against, on top of each column's own effect. "
            "A dot marks a cell with no training rows."
        )
        figure = plots.pairs_figure(pairs[:_MOST_MAPS], positive)
        drawn.append(Illustration("pairs", PAIRS, "The strongest pairs", caption, figure))
    weights = model.fitted.structure.parent_weights
    if weights is not None and not columns:
        caption = "Each row shows how one column's hidden parent mixes the other columns."
        figure = plots.parent_weights_figure(names, weights)
        drawn.append(Illustration("parents", STRUCTURE, "Hidden-parent weights", caption, figure))
    return drawn
