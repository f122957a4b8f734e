"""The explanations as self-contained pages."""

from collections.abc import Sequence

from weka_hnb.model.effects import Profile
from weka_hnb.model.model import Model
from weka_hnb.report.document import Document
from weka_hnb.report.figures import Illustration
from weka_hnb.report.model.plots.evidence import MOST_VALUES_SHOWN, evidence_figure
from weka_hnb.report.model.plots.parents import parent_weights_figure
from weka_hnb.report.model.rows import RowAccount
from weka_hnb.report.model.summary import EVIDENCE, STRUCTURE
from weka_hnb.report.pages import render

_MOST_PANELS = 12


def explanation_page(
    model: Model,
    document: Document,
    profiles: Sequence[Profile],
    heading: str = "",
    accounts: Sequence[RowAccount] = (),
) -> str:
    """The rows, if there are any, under ``heading``; then the model."""
    reach = max((abs(size) for account in accounts for _, size in account.steps), default=0)
    return render(
        "explanation.html",
        document=document,
        illustrations=_illustrations(model, profiles),
        heading=heading,
        accounts=accounts,
        reach=reach or 1,
    )


def _illustrations(model: Model, profiles: Sequence[Profile]) -> list[Illustration]:
    counts = "" if model.value_weights is None else " In brackets are its training rows."
    caption = (
        f"The evidence of each value: for the class to the right, against it to the left.{counts} "
        f"A column shows at most {MOST_VALUES_SHOWN} values."
    )
    figure = evidence_figure(profiles[:_MOST_PANELS])
    drawn = [Illustration("evidence", EVIDENCE, "The strongest columns", caption, figure)]
    if (weights := model.fitted.structure.get("parent_weights")) is not None:
        caption = "Each row shows how one column's hidden parent mixes the other columns."
        figure = parent_weights_figure(model.schema.names, weights)
        drawn.append(Illustration("parents", STRUCTURE, "Hidden-parent weights", caption, figure))
    return drawn
