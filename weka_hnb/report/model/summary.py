"""A model in words: what it was trained on, what speaks for a class, and what it found."""

from operator import attrgetter

from weka_hnb.forms import Average
from weka_hnb.learners.learner import BayesLearner
from weka_hnb.learners.tuned import TunedHNB
from weka_hnb.model import structure
from weka_hnb.model.effects import Profile
from weka_hnb.model.model import Model
from weka_hnb.report.document import Cell, Column, Document, Section, Table, printable

EVIDENCE, STRUCTURE = "What speaks for the class", "What the learner found"
_COLUMN = Column("column", "name")
_MOST_NAMED = 3
_MOST_CLASSES_SHOWN = 12
_LEAST_EVIDENCE = 0.005  # any less would be shown as 0.00
_GAP_RULES = {
    "impute": "a missing or unseen value counts as the training mode or mean",
    "skip": "a missing or unseen value gives no evidence",
}


def model_document(model: Model, positive: int, profiles: list[Profile]) -> Document:
    sections = [_evidence(model, positive, profiles), *_structure(model)]
    title = f"How {model.learner.name} predicts {printable(model.schema.class_name)}"
    return Document(title, facts(model), warnings=[], sections=sections, protocol="", versions="")


def class_shares(model: Model) -> str:
    """The class, with each label's share of the training rows."""
    schema, shares = model.schema, model.class_weights / model.class_weights.sum()
    classes = [
        f"{label!r} {share:.1%}" for label, share in zip(schema.class_labels, shares, strict=True)
    ]
    if len(classes) > _MOST_CLASSES_SHOWN:
        classes[_MOST_CLASSES_SHOWN:] = [f"and {len(classes) - _MOST_CLASSES_SHOWN:,} more"]
    return f"{schema.class_name} ({', '.join(classes)})"


def facts(model: Model) -> list[tuple[str, str]]:
    schema, history = model.schema, model.provenance
    binned = sum(attribute.kind != "nominal" for attribute in schema.attributes)
    learner, cut, gaps = model.learner, "", []
    if isinstance(learner, BayesLearner):
        bins = "" if learner.binning == "mdl" else f"{learner.bins} "
        cut = f", of which {binned:,} cut into {bins}{learner.binning} bins" if binned else ""
        gaps = [("Gaps", _GAP_RULES[learner.missing])]
    left_out = "; ".join(f"{name} ({why})" for name, why in schema.left_out.items())
    return [
        ("Learner", str(model.learner)),
        (
            "Trained",
            f"on {history['rows']:,} rows of {history['source']}, {history['trained'][:10]}",
        ),
        ("Class", class_shares(model)),
        ("Predictors", f"{len(schema.attributes):,}{cut}"),
        *gaps,
        *([("Left out", left_out)] if left_out else []),
    ]


def _evidence(model: Model, positive: int, profiles: list[Profile]) -> Section:
    label = repr(model.schema.class_labels[positive])
    remarks = [f"In this model, no column by itself says anything about {label}."]
    if profiles[0].strength >= _LEAST_EVIDENCE:
        remarks = [f"In this model, {profiles[0].name} says most about {label}."]
    remarks.append(
        f"A value's evidence is how far it moves the log-odds of {label} when nothing else is "
        "known of a row: +0.69 doubles the odds, and -0.69 halves them."
    )
    if not model.fitted.is_additive:
        remarks.append("It is that of the naive Bayes model that this learner starts from.")
    elif isinstance(model.learner, TunedHNB):
        remarks.append(
            "This learner weighs the columns together, so one that repeats another may count "
            "for little, or even in reverse."
        )
    rows = [
        [Cell(each.name), Cell(f"{each.strength:.2f}"), _extreme(each, 1), _extreme(each, -1)]
        for each in profiles
    ]
    columns = [
        _COLUMN,
        Column("strength"),
        Column(f"most for {label}"),
        Column("most against"),
    ]
    over = "its values" if model.value_weights is None else "the training rows"
    note = f"Strength is the mean size of a column's evidence, over {over}."
    return Section(
        EVIDENCE, [Table("Columns, strongest first", columns, rows, notes=[note])], remarks
    )


def _extreme(profile: Profile, sign: int) -> Cell:
    values = [value for value in profile.values if sign * value.evidence >= _LEAST_EVIDENCE]
    if not values:
        return Cell()
    value = (max if sign > 0 else min)(values, key=attrgetter("evidence"))
    return Cell(f"{value.text} ({value.evidence:+.2f})")


def _structure(model: Model) -> list[Section]:
    found = model.fitted.structure
    if "parent_weights" in found:
        return [_hidden_parents(model)]
    if "parents" in found:
        return [_parents(model)]
    if "subset" in found:
        chosen = ", ".join(structure.subset(model)) or "none"
        remark = f"Only columns that raised training accuracy are used. In order: {chosen}."
        return [Section(STRUCTURE, [], [remark])]
    if "round_errors" in found:
        return [_rounds(model)]
    if isinstance(model.fitted.form, Average):
        remark = (
            "Each column in turn is the parent of all the others, and the results are averaged."
        )
        return [Section(STRUCTURE, [], [remark])]
    return []


def _hidden_parents(model: Model) -> Section:
    def heaviest(weights: dict[str, float]) -> str:
        first = list(weights.items())[:_MOST_NAMED]
        return ", ".join(f"{name} ({weight:.0%})" for name, weight in first if weight > 0)

    rows = [
        [Cell(name), Cell(heaviest(weights) or "the class alone")]
        for name, weights in structure.parent_weights(model).items()
    ]
    remark = (
        "Columns that repeat each other should not count twice. So each column is judged given "
        "the class and a hidden parent, which mixes the other columns."
    )
    note = "A parent's weight is its share of the column's mutual information, given the class."
    table = Table("Hidden parents", [_COLUMN, Column("leans most on", "prose")], rows, notes=[note])
    return Section(STRUCTURE, [table], [remark])


def _parents(model: Model) -> Section:
    rows = [
        [Cell(name), Cell(", ".join(parents) or "the class alone")]
        for name, parents in structure.parents(model).items()
    ]
    note = "Each column is judged given the class and its parents."
    table = Table("Parents", [_COLUMN, Column("depends on", "prose")], rows, notes=[note])
    return Section(STRUCTURE, [table])


def _rounds(model: Model) -> Section:
    if model.fitted.is_additive:
        return Section(STRUCTURE, [], ["Boosting found no second round, so this is naive Bayes."])
    found = model.fitted.structure
    rounds = enumerate(zip(found["round_errors"], found["round_votes"], strict=True), 1)
    rows = [
        [Cell(str(at)), Cell(f"{error:.1%}"), Cell(f"{vote:.2f}")] for at, (error, vote) in rounds
    ]
    columns = [Column("round", "name"), Column("weighted error"), Column("vote")]
    note = "Each round is naive Bayes, with more weight on the rows that the last one got wrong."
    return Section(STRUCTURE, [Table("Boosting rounds", columns, rows, notes=[note])])
