"""From a model, and perhaps a file of new rows, to an explanation."""

import logging
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_hnb.analysis.outputs import check_output
from weka_hnb.analysis.row_text import RowAccount, row_accounts, rows_text
from weka_hnb.analysis.scored import FileScorer, best_rows
from weka_hnb.analysis.summary import model_document
from weka_hnb.analysis.wording import Wording
from weka_hnb.core.arrays import Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_text
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.render.terminal import to_text
from weka_hnb.scoring.file import read_model
from weka_hnb.scoring.model import positive_class
from weka_hnb.scoring.reasons import evidence, strongest_rivals
from weka_hnb.scoring.tables import Terms
from weka_hnb.table.matching import PADDING, find_column, find_name

log = logging.getLogger(__name__)

_DEFAULT_TOP = 100


def explain(
    model_path: Path,
    path: Path | None = None,
    *,
    output: Path | None = None,
    positive: str | None = None,
    top: int | None = None,
    rows: Collection[int] = (),
    where: Sequence[str] = (),
    reading: ReadOptions | None = None,
) -> str:
    """The explanation in words. With ``output``, its page is written too."""
    reading = reading or ReadOptions()
    if path is None and (top or rows or where or reading != ReadOptions()):
        raise InputError(
            "--top, --row, --where and the flags for reading apply to a FILE of rows; give one"
        )
    if output is not None:
        check_output(output, model_path, *([path] if path else []))
        if output.suffix.lower() not in (".html", ".htm"):
            raise InputError(
                f"{output}: an explanation is written as a page; end the name in .html"
            )
    model = read_model(model_path)
    terms, chosen = Terms(model), positive_class(model, positive)
    if path is None:
        heading, accounts = "", []
        text = to_text(model_document(terms, chosen))
    else:
        heading, file = f"Rows of {path.name}, best first", NewRows(path, model.schema, reading)
        accounts = _accounts(FileScorer(terms, chosen, file), _Choice(file, rows, where), top)
        text = rows_text(accounts)
    if output is None:
        return text
    from weka_hnb.analysis.page import explanation_page  # brings in matplotlib

    write_text(output, explanation_page(terms, chosen, heading, accounts))
    return f"{text}\n\nSaved {output}."


class _Choice:
    """The rows that ``--row`` and ``--where`` ask for: one of the values in each column named."""

    def __init__(self, file: NewRows, numbers: Collection[int], conditions: Sequence[str]) -> None:
        self.numbers, self.found = numbers, 0
        self.values: dict[str, list[str]] = {}
        for condition in conditions:
            # A name may hold an equals sign too.
            signs = [at for at, letter in enumerate(condition) if letter == "="]
            if not signs:
                raise InputError(f"--where {condition!r}: write it as COLUMN=VALUE")
            named = (at for at in signs if find_name(condition[:at].strip(), file.names))
            sign = next(named, signs[0])
            name = find_column(file.source, "--where", condition[:sign].strip(), file.names)
            self.values.setdefault(name, []).append(condition[sign + 1 :])

    def __call__(self, numbers: Ints, cells: pl.DataFrame) -> NDArray[np.bool_]:
        kept = np.isin(numbers, list(self.numbers)) | (not self.numbers)
        for name, values in self.values.items():
            wanted = _loosely(pl.Series(values)).to_list()
            kept &= _loosely(cells.get_column(name)).is_in(wanted).to_numpy()
        self.found += int(kept.sum())
        return kept


def _loosely(cells: pl.Series) -> pl.Series:
    """Alike for A17 and a17, and for 1001 and the 1001.0 that pandas writes beside gaps."""
    text = cells.cast(pl.String).fill_null("").str.strip_chars(PADDING).str.normalize("NFKC")
    return text.str.to_lowercase().str.replace(r"^([+-]?\d+)\.0+$", "${1}")


def _accounts(scorer: FileScorer, choice: _Choice, top: int | None) -> list[RowAccount]:
    model, source = scorer.model, scorer.file.source
    best = best_rows(scorer.batches(choice), top or len(choice.numbers) or _DEFAULT_TOP)
    if max(choice.numbers, default=0) > scorer.rows:
        raise InputError(f"--row {max(choice.numbers)}: {source} has only {scorer.rows:,} rows")
    if best is None:
        wanted = (f"{n} = {' or '.join(map(repr, v))}" for n, v in choice.values.items())
        among = " that --row names" if choice.numbers else ""
        raise InputError(f"{source}: no row{among} has {' and '.join(wanted)}; check --where")
    if len(best) < choice.found and not top:
        log.info(
            "these are the best %s of %s rows; see --top, --row and --where",
            len(best),
            f"{choice.found:,}",
        )
    found_by = [(name, best.cells[name].cast(pl.String).fill_null("")) for name in choice.values]
    titles = [f"Row {number}" for number in best.numbers]
    for row in range(len(best) if found_by else 0):
        titles[row] += f" ({', '.join(f'{name} = {cells[row]}' for name, cells in found_by)})"
    if not scorer.addends:
        log.info("%s combines several models, so its scores have no reasons", model.learner.name)
        return row_accounts(model, scorer.positive, titles, best.log_scores)
    rivals = strongest_rivals(best.log_scores, scorer.positive)
    sizes = evidence(scorer.addends.terms(best.codes), scorer.positive, rivals)
    wording = partial(Wording(scorer).of, best)
    return row_accounts(model, scorer.positive, titles, best.log_scores, sizes, wording)
