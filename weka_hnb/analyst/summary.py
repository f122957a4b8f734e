"""A model in words and plots: what it learned from, how good it is, and what speaks for a class."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.render.card import card_section, chances_section
from weka_hnb.render.document import Document, Entry, Grid, Heading, Section, plain_grid, printable
from weka_hnb.scoring.card import Card, card_of
from weka_hnb.scoring.model import TrainedModel, default_positive
from weka_hnb.scoring.shapes import Average, Tree
from weka_hnb.scoring.strengths import parents, strongest, strongest_columns, subset
from weka_hnb.scoring.terms import Term
from weka_hnb.table.binning import binning_rule
from weka_hnb.table.labels import POOLED

if TYPE_CHECKING:
    from weka_hnb.render.figures import Illustration

EVIDENCE, PAIRS, STRUCTURE = "What speaks for the class", "Pairs", "What the learner found"
LENGTH, TESTED = "What its length costs", "On rows that it had not seen"
_NO_BETTER = "The model is no better than chance, as far as these rows can show."
_BRIEF_FACTS = ("Class", "Directions", "Recalibrated", "Left out")
_MOST_NAMED = 3
_STRONGEST_SHOWN = 5
_MOST_PANELS, _MOST_MAPS = 12, 6
_MOST_COLUMNS, _MOST_LISTED = 200, 12
_MOST_PAIRS_SHOWN = 12
_FAIR_AUC = 0.7  # above it, an interval that reaches 0.5 rather tells of few rows or groups
_LEAST_EFFECT = 0.005  # any less would be shown as 0.00
_GAP_RULES = {
    "impute": "a missing or unseen value counts as the training mode or mean",
    "skip": "a missing or unseen value gives no evidence",
}
_GAPS_AS_VALUES = "a gap counts as it did in training; one never seen there has no effect"


def model_document(
    model: TrainedModel, positive: int, most_columns: int = _MOST_COLUMNS
) -> Document:
    name = printable(model.schema.class_name)
    if card := card_of(model, positive):
        title, sections = f"A card for {name}", [card_section(card), chances_section(card)]
        if card.lines and (cost := _cost_of(card)):
            sections.append(Section(LENGTH, [], cost))
    else:
        title = f"How {model.learner.name} predicts {name}"
        sections = [_columns(model, positive, most_columns), *_pairs(model, positive)]
        sections += _structure(model)
    tested = {} if "recalibrated" in model.provenance else model.estimate or {}

    def plots() -> list["Illustration"]:
        own = _quality_by_lines(card) if card else illustrations(model, positive)
        return own + _calibration(tested)

    sections += _cutoffs(tested)
    return Document(
        title, facts(model), [], sections, quality(model), illustrate=plots, plots_first=not card
    )


def brief_document(model: TrainedModel) -> Document:
    """What ``train`` prints: the top of the model's page."""
    page = model_document(model, default_positive(model), _STRONGEST_SHOWN)
    lines, top = list(page.summary), page.sections[0]
    trained = f"Trained {model.learner.name} on {_rows(model)} rows"
    lines.insert(lines[0] == _NO_BETTER, f"{trained}; predictors: {len(model.schema.names):,}.")
    if top.title == EVIDENCE:
        top = Section("", [replace(top.tables[0], notes=())])
    lines += [line for each in page.sections if each.title == LENGTH for line in each.remarks]
    shown = [fact for fact in page.facts if fact[0] in _BRIEF_FACTS]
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


def _cutoffs(estimate: Mapping[str, Any]) -> list[Section]:
    if "cutoffs" not in estimate:
        return []
    label, rates = repr(estimate["positive"]), ("sensitivity", "specificity", "precision")
    rows = [
        [f"{100 * cutoff['threshold']:g}%", *(f"{cutoff[rate]:.1%}" for rate in rates)]
        for cutoff in estimate["cutoffs"]
    ]
    note = (
        f"Sensitivity is the share of {label} that is flagged, specificity the share of the rest "
        f"that is not, and precision the share of the flagged that is {label}."
    )
    cutoffs = plain_grid("Cut-offs", ["flag from a chance of", *rates], rows, note)
    remark = "Each row was scored by a model that was trained in the same way, but without it."
    return [Section(TESTED, [cutoffs] if rows else [], [remark])]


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
    return "; ".join(f"{_some(names)}: {why}" for why, names in by_reason.items())


def _some(texts: list[str]) -> str:
    more = f", and {len(texts) - _MOST_LISTED:,} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(texts[:_MOST_LISTED]) + more


def _directions(model: TrainedModel, positive: int) -> str:
    if model.fitted.scorecard is None:
        return ""
    signs = model.fitted.scorecard.directions * (1 if positive == 1 else -1)
    named = zip(model.schema.names, signs, strict=True)
    return ", ".join(f"{name} {'up' if sign > 0 else 'down'}" for name, sign in named if sign)


def _cost_of(card: Card) -> list[str]:
    estimate = card.model.estimate or {}
    return [
        f"The card has {len(card.lines)} lines, an AUC of {estimate['auc']:.3f} and a log loss of "
        f"{estimate['log_loss']:.3f}. On the same folds, the full scorecard has {full['auc']:.3f} "
        f"and {full['log_loss']:.3f}."
        for full in estimate.get("compared", ())[:1]
    ]


def _quality_by_lines(card: Card) -> list["Illustration"]:
    from weka_hnb.render.figures import Illustration
    from weka_hnb.render.term_plots import lines_figure

    estimate = card.model.estimate or {}
    if len(compared := estimate.get("compared", ())) < 2:
        return []
    figure = lines_figure(estimate | {"lines": len(card.lines)}, compared[1:], compared[0])
    caption = (
        "All are judged on the same folds. The other sizes come from a quicker search, so a card "
        "trained for such a size may do a little better."
    )
    return [Illustration("lines", LENGTH, "Quality against lines", caption, figure)]


def facts(model: TrainedModel) -> list[tuple[str, str]]:
    schema, history, options = model.schema, model.provenance, model.learner.options
    predictors = f"{len(schema.attributes):,}"
    binned = sum(attribute.kind != "nominal" for attribute in schema.attributes)
    if binned and "binning" in options:
        binning, bins = binning_rule(options["binning"], options["bins"])
        kind = f"{bins} {binning} " if binning in ("equal-width", "quantile") else ""
        predictors += f", of which {binned:,} cut into {kind}bins"
    if model.pairs and not model.fitted.card:
        predictors += f", and {len(model.pairs):,} of their pairs"
    gaps = _GAPS_AS_VALUES if model.fitted.scorecard else _GAP_RULES.get(options.get("missing", ""))
    if model.fitted.card:
        gaps = "the card says where they go"
    if model.fitted.worst_for is not None:
        gaps = "a gap or an unseen label is scored as its column's worst"
    shares = zip(schema.class_labels, model.class_weights / model.class_weights.sum(), strict=True)
    classes = _some([f"{label!r} {share:.1%}" for label, share in shares])
    pooled = [attribute.name for attribute in schema.attributes if POOLED in attribute.labels]
    trained = f"on {_rows(model)} rows of {history['source']}, {history['trained'][:10]}"
    found = {
        "Learner": str(model.learner),
        "Trained": trained,
        "Class": f"{schema.class_name} ({classes})",
        "Predictors": predictors,
        "Directions": _directions(model, default_positive(model)),
        "Gaps": gaps,
        "Rare labels": pooled and f"pooled in {_some(pooled)}, where a new label scores as they do",
        "Markers": ", ".join(f"{marker!r} is a gap" for marker in schema.missing),
        "Recalibrated": (done := history.get("recalibrated"))
        and "on {rows:,} rows of {source}".format(**done),
        "Left out": _left_out(model),
    }
    return [(name, fact) for name, fact in found.items() if fact]


def _columns(model: TrainedModel, positive: int, most: int) -> Section:
    ranked, label = strongest_columns(model, positive), repr(model.schema.class_labels[positive])
    headline = f"In this model, no column by itself says anything about {label}."
    if ranked[0][1] >= _LEAST_EFFECT:
        headline = f"In this model, {ranked[0][0].name} says most about {label}."
    shown = [(term.pooled(model.solid_rows), strength) for term, strength in ranked[:most]]
    pairs = ", plus half the strength of each of its pairs" if model.pairs else ""
    if model.value_weights is None:
        note = (
            f"Strength is the mean size of a column's effect, over its values{pairs}. This model "
            "does not record how many rows each value had; train it again to see that."
        )
    else:
        note = (
            f"Strength is the mean size of a column's effect, over the training rows{pairs}. "
            f"What is named had at least {model.solid_rows:.3g} of them: smaller bins are joined "
            "to their neighbours, and the effect is then their mean."
        )
    title = "Columns, strongest first"
    if len(ranked) > most:
        title = f"Strongest columns, {most} of {len(ranked):,}"
    table = _strengths(title, "column", shown, model, positive, [note])
    return Section(EVIDENCE, [table], [headline, *_meaning(model, label)])


def _meaning(model: TrainedModel, label: str) -> list[str]:
    """What the effects on the page are, which depends on how the model scores."""
    is_plain = model.terms is not None and model.fitted.structure.parents is None
    doubling = "+0.69 doubles the odds, and -0.69 halves them."
    if is_plain and len(model.schema.class_labels) == 2:
        typical = ", against a typical case" if model.fitted.scorecard else ""
        return [
            f"A value's effect is what it adds to a row's score, the log-odds of {label}{typical}: "
            f"{doubling}"
        ]
    remarks = [
        f"A value's effect is how far it moves the log-odds of {label} when nothing else is known "
        f"of a row: {doubling}"
    ]
    if not model.fitted.is_additive:
        remarks.append("It is that of the naive Bayes model that this learner starts from.")
    elif not is_plain:
        remarks.append("In a whole row, what it adds also depends on the other columns.")
    if model.fitted.structure.exponents is not None:
        remarks.append(
            "This learner weighs the columns together, so one that repeats another may count "
            "for little, or even in reverse."
        )
    return remarks


def _strengths(
    title: str,
    heading: str,
    terms: list[tuple[Term, float]],
    model: TrainedModel,
    positive: int,
    notes: list[str],
) -> Grid:
    label = repr(model.schema.class_labels[positive])
    rows = [
        [term.name, f"{strength:.2f}", *_extremes(term, positive, model.solid_rows)]
        for term, strength in terms
    ]
    headings = [heading, "strength", f"most for {label}", "most against"]
    return plain_grid(title, headings, rows, " ".join(notes))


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
    notes = [f"Only cells with at least {model.solid_rows:.3g} training rows are named."]
    if len(pairs) > len(shown):
        notes.append(f"The model has {len(pairs) - len(shown):,} weaker pairs too.")
    remark = "A pair's table holds what two columns say together, beyond what each says alone."
    return [
        Section(
            PAIRS,
            [_strengths("Pairs, strongest first", "pair", shown, model, positive, notes)],
            [remark],
        )
    ]


def _structure(model: TrainedModel) -> list[Section]:
    found, form = model.fitted.structure, model.fitted.form
    tables, remarks = [], []
    if found.parent_weights is not None:
        tables.append(_hidden_parents(model, found.parent_weights))
        remarks.append(
            "Columns that repeat each other should not count twice. So each column is judged given "
            "the class and a hidden parent, which mixes the other columns."
        )
    elif found.parents is not None:
        note = "Each column is judged given the class and its parents."
        tables.append(_families("Parents", "depends on", parents(model), note))
    elif found.subset is not None:
        chosen = ", ".join(subset(model)) or "none"
        remarks.append(f"Only columns that raised training accuracy are used. In order: {chosen}.")
    elif found.round_errors is not None and model.fitted.is_additive:
        remarks.append("Boosting found no second round, so this is naive Bayes.")
    elif found.round_errors is not None and found.round_votes is not None:
        rounds = enumerate(zip(found.round_errors, found.round_votes, strict=True), 1)
        rows = [[str(at), f"{error:.1%}", f"{vote:.2f}"] for at, (error, vote) in rounds]
        note = (
            "Each round is naive Bayes, with more weight on the rows that the last one got wrong."
        )
        tables.append(
            plain_grid("Boosting rounds", ["round", "weighted error", "vote"], rows, note)
        )
    elif isinstance(form, Tree):
        names = ", ".join(dict.fromkeys(model.schema.names[at] for at in form.splits))
        remarks.append(
            f"The tree has {len(form.splits):,} splits, and naive Bayes at each leaf. From the "
            f"root on, it splits by {names}."
        )
    elif isinstance(form, Average):
        remarks.append(
            "Each column in turn is the parent of all the others, and the results are averaged."
        )
    return [Section(STRUCTURE, tables, remarks)] if tables or remarks else []


def _hidden_parents(model: TrainedModel, weights: Floats) -> Grid:
    names, heaviest = model.schema.names, np.argsort(-weights, stable=True)[:, :_MOST_NAMED]
    families = {
        name: [f"{names[at]} ({own[at]:.0%})" for at in places if own[at] > 0]
        for name, own, places in zip(names, weights, heaviest, strict=True)
    }
    note = "A parent's weight is its share of the column's mutual information, given the class."
    if model.learner.options.get("weights") == "learned":
        note = "The weights were fitted to predict the class."
    return _families("Hidden parents", "leans most on", families, note)


def _families(title: str, heading: str, families: Mapping[str, list[str]], note: str) -> Grid:
    rows = [
        [Entry(name), Entry(", ".join(family) or "the class alone")]
        for name, family in families.items()
    ]
    return Grid(title, [Heading("column", "name"), Heading(heading, "prose")], rows, notes=[note])


def illustrations(
    model: TrainedModel, positive: int, columns: Collection[str] | None = None
) -> list["Illustration"]:
    """Those of numbers, labels, pairs and parents that the model has.

    They show the strongest columns, or else those named and the pairs that they are in.
    """
    from weka_hnb.render import term_plots as plots  # brings in matplotlib
    from weka_hnb.render.figures import Illustration

    names = model.schema.names
    for name in columns or ():
        if name not in names:
            raise InputError(f"the model has no column {name!r}; {suggest(name, names)}")
    chosen = [
        term
        for term, _ in strongest_columns(model, positive)
        if not columns or term.name in columns
    ]
    most, label = len(columns or ()) or _MOST_PANELS, model.schema.class_labels[positive]
    drawn = []
    if numbers := [term for term in chosen if term.axes[0].is_scale][:most]:
        figure, caption = plots.numbers_figure(model, numbers, positive), _of_numbers(model, label)
        drawn.append(Illustration("numbers", EVIDENCE, "The strongest numbers", caption, figure))
    if labels := [term for term in chosen if not term.axes[0].is_scale][:most]:
        figure = plots.labels_figure(model, labels, positive)
        caption = _of_labels(model, label, plots.MOST_LABELS_SHOWN)
        drawn.append(Illustration("labels", EVIDENCE, "The strongest labels", caption, figure))
    pairs = [
        pair
        for pair in strongest(model.pairs, positive)
        if not columns or any(names[at] in columns for at in pair.columns)
    ]
    if pairs:
        caption = (
            f"Orange speaks for {label!r} and blue against, on top of each column's own effect. "
            "A dot marks a cell with no training rows. A column shows at most "
            f"{plots.MOST_GROUPS_SHOWN} labels."
        )
        figure = plots.pairs_figure(pairs[:_MOST_MAPS], positive)
        drawn.append(Illustration("pairs", PAIRS, "The strongest pairs", caption, figure))
    weights = model.fitted.structure.parent_weights
    if weights is not None and not columns:
        caption = "Each row shows how one column's hidden parent mixes the other columns."
        figure = plots.parent_weights_figure(names, weights)
        drawn.append(Illustration("parents", STRUCTURE, "Hidden-parent weights", caption, figure))
    return drawn


def _of_numbers(model: TrainedModel, label: str) -> str:
    caption = (
        f"Each step is one bin: above the line it speaks for {label!r}, and below it against. "
        "Bins are drawn equally wide."
    )
    if model.columns[0].errors is not None:
        caption += " The grey band is a 95% interval."
    if model.value_weights is None:
        return caption
    caption += (
        " Under each curve are the training rows of each bin in grey, and in green the share of "
        f"them that were {label!r}, with small bins taken together."
    )
    few = f"fewer than {model.solid_rows:.3g} rows"
    if model.fitted.scorecard:
        return f"{caption} What is pale has {few}."
    return f"{caption} What is dotted or pale has {few}, and may run off the scale."


def _of_labels(model: TrainedModel, label: str, most: int) -> str:
    caption = (
        f"A bar to the right speaks for {label!r}, and one to the left against. A column shows at "
        f"most {most} labels."
    )
    if model.value_weights is None:
        return caption
    caption += (
        " They are its commonest, and in brackets are their training rows and the share of those "
        f"that were {label!r}. A pale bar has fewer than {model.solid_rows:.3g} rows"
    )
    return f"{caption}." if model.fitted.scorecard else f"{caption}, and may run off the scale."
