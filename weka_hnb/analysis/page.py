"""A model's figures, and the self-contained page that holds them."""

from collections.abc import Collection, Sequence

from weka_hnb.analysis.row_text import RowAccount
from weka_hnb.analysis.summary import EVIDENCE, PAIRS, STRUCTURE, model_document
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.render.figures import Illustration
from weka_hnb.render.pages import render
from weka_hnb.render.term_plots import (
    MOST_GROUPS_SHOWN,
    MOST_LABELS_SHOWN,
    labels_figure,
    numbers_figure,
    pairs_figure,
    parent_weights_figure,
)
from weka_hnb.scoring.tables import Terms, strongest_first

_MOST_PANELS = 12
_MOST_MAPS = 6


def explanation_page(
    terms: Terms,
    positive: int,
    heading: str = "",
    accounts: Sequence[RowAccount] = (),
) -> str:
    """The rows, if there are any, under ``heading``; then the model."""
    reach = max((abs(size) for account in accounts for _, size in account.steps), default=0)
    return render(
        "explanation.html",
        document=model_document(terms, positive),
        illustrations=illustrations(terms, positive),
        heading=heading,
        accounts=accounts,
        reach=reach or 1,
    )


def illustrations(
    terms: Terms, positive: int, columns: Collection[str] | None = None
) -> list[Illustration]:
    """Those of numbers, labels, pairs and parents that the model has.

    They show the strongest columns, or else those named and the pairs that they are in.
    """
    model, names = terms.model, terms.model.schema.names
    for name in columns or ():
        if name not in names:
            raise InputError(f"the model has no column {name!r}; {suggest(name, names)}")
    chosen = [
        terms.columns[at]
        for at in strongest_first(terms.strengths(positive))
        if not columns or names[at] in columns
    ]
    most, label = len(columns or ()) or _MOST_PANELS, model.schema.class_labels[positive]
    counted = model.value_weights is not None
    noisy = counted and not terms.is_scorecard
    thin = f"fewer than {terms.solid_rows:.3g} rows" + ", and may run off the scale" * noisy
    drawn = []
    if numbers := [term for term in chosen if term.axes[0].is_scale][:most]:
        caption = (
            f"Each step is one bin: above the line it speaks for {label!r}, and below it against. "
            "Bins are drawn equally wide."
            + f" Under each curve are the training rows of each bin in grey, and in green the "
            f"share of them that were {label!r}, with small bins taken together."
            * counted
            + f" What is {'dotted or ' * noisy}pale has {thin}." * counted
        )
        figure = numbers_figure(terms, numbers, positive)
        drawn.append(Illustration("numbers", EVIDENCE, "The strongest numbers", caption, figure))
    if labels := [term for term in chosen if not term.axes[0].is_scale][:most]:
        caption = (
            f"A bar to the right speaks for {label!r}, and one to the left against. A column "
            f"shows at most {MOST_LABELS_SHOWN} labels."
            + f" They are its commonest, and in brackets are their training rows and the share "
            f"of those that were {label!r}." * counted + f" A pale bar has {thin}." * counted
        )
        figure = labels_figure(terms, labels, positive)
        drawn.append(Illustration("labels", EVIDENCE, "The strongest labels", caption, figure))
    pairs = [
        pair
        for pair in terms.strongest_pairs(positive)
        if not columns or any(names[at] in columns for at in pair.columns)
    ]
    if pairs:
        caption = (
            f"Orange speaks for {label!r} and blue against, on top of each column's own effect. "
            "A dot marks a cell with no training rows. A column shows at most "
            f"{MOST_GROUPS_SHOWN} labels."
        )
        figure = pairs_figure(pairs[:_MOST_MAPS], positive)
        drawn.append(Illustration("pairs", PAIRS, "The strongest pairs", caption, figure))
    weights = model.fitted.structure.get("parent_weights")
    if weights is not None and not terms.is_scorecard and not columns:
        caption = "Each row shows how one column's hidden parent mixes the other columns."
        figure = parent_weights_figure(names, weights)
        drawn.append(Illustration("parents", STRUCTURE, "Hidden-parent weights", caption, figure))
    return drawn
