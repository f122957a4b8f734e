"""From a model, and perhaps a file of new rows, to an explanation."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weka_hnb.arrays import Codes
from weka_hnb.data.new_rows import NewRows
from weka_hnb.errors import InputError
from weka_hnb.files import write_text
from weka_hnb.model.effects import profiles
from weka_hnb.model.file import read_model
from weka_hnb.model.model import Model
from weka_hnb.model.reasons import log_odds
from weka_hnb.report.formats.terminal import to_text
from weka_hnb.report.model.rows import RowAccount, row_account, rows_text
from weka_hnb.report.model.summary import model_document
from weka_hnb.workflows.outputs import check_output
from weka_hnb.workflows.scoring import UnseenLabels, positive_class

log = logging.getLogger(__name__)

_DEFAULT_TOP = 100


@dataclass(frozen=True, eq=False)
class _Row:
    number: int
    score: float
    codes: Codes
    cells: list[str]


def explain(
    model_path: Path,
    path: Path | None = None,
    *,
    output: Path | None = None,
    positive: str | None = None,
    top: int | None = None,
    rows: Collection[int] = (),
    encoding: str | None = None,
) -> str:
    """The explanation in words. With ``output``, its page is written too."""
    if path is None and (top or rows or encoding):
        raise InputError("--top, --row and --encoding apply to a FILE of rows; give one")
    if output is not None:
        check_output(output, model_path, *([path] if path else []))
        if output.suffix.lower() not in (".html", ".htm"):
            raise InputError(
                f"{output}: an explanation is written as a page; end the name in .html"
            )
    model = read_model(model_path)
    chosen = positive_class(model, positive)
    columns = profiles(model, chosen)
    document = model_document(model, chosen, columns)
    if path is None:
        heading, accounts = "", []
        text = to_text(document)
    else:
        heading = f"Rows of {path.name}, best first"
        accounts = _accounts(model, chosen, NewRows(path, model.schema, encoding), top, rows)
        text = rows_text(accounts)
    if output is None:
        return text
    from weka_hnb.report.model.page import explanation_page  # brings in matplotlib

    write_text(output, explanation_page(model, document, columns, heading, accounts))
    return f"{text}\n\nSaved {output}."


def _accounts(
    model: Model, positive: int, new_rows: NewRows, top: int | None, numbers: Collection[int]
) -> list[RowAccount]:
    best, total = _best_rows(
        model, positive, new_rows, top or len(numbers) or _DEFAULT_TOP, numbers
    )
    if max(numbers, default=0) > total:
        raise InputError(f"--row {max(numbers)}: {new_rows.source} has only {total:,} rows")
    if len(best) < total and not (top or numbers):
        log.info("these are the best %s of %s rows; see --top and --row", len(best), f"{total:,}")
    if not model.fitted.is_additive:
        log.info("%s combines several models, so its scores have no reasons", model.learner.name)
    return [row_account(model, positive, row.number, row.codes, row.cells) for row in best]


def _best_rows(
    model: Model, positive: int, new_rows: NewRows, most: int, numbers: Collection[int]
) -> tuple[list[_Row], int]:
    """The best rows, among ``numbers`` if there are any, and the length of the file."""
    names = [new_rows.in_file[name] for name in model.schema.names]
    unseen = UnseenLabels()
    best: list[_Row] = []
    total = 0
    for table, cells in new_rows.chunks("scoring"):
        places = np.arange(len(table))
        if numbers:
            places = places[np.isin(total + 1 + places, list(numbers))]
        codes = model.schema.encode(table.take(places), unseen.note)
        scores = log_odds(model.fitted.log_scores(codes), positive)
        for at in np.argsort(-scores, stable=True)[:most]:
            typed = cells.row(int(places[at]), named=True)
            texts = [str(typed[name]).strip() for name in names]
            best.append(_Row(total + 1 + int(places[at]), scores[at], codes[[at]], texts))
        best = sorted(best, key=lambda row: -row.score)[:most]
        total += len(table)
    unseen.warn(new_rows.source)
    return best, total
