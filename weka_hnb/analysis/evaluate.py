"""From a model and a file of rows that it has not seen to a verdict on the model."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_hnb.analysis.assessment import Outcomes, assess
from weka_hnb.analysis.assessment_text import Findings, findings_document
from weka_hnb.analysis.cutoffs import CutoffGoal, choose_threshold
from weka_hnb.analysis.drift import DriftWatch
from weka_hnb.analysis.outputs import check_output
from weka_hnb.core.arrays import GAP, Codes, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import write_text
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.new_rows import NewRows
from weka_hnb.render.terminal import to_text
from weka_hnb.scoring.file import read_model
from weka_hnb.scoring.model import positive_class
from weka_hnb.table.table import Column

log = logging.getLogger(__name__)

MOST_SEGMENTS = 200


def evaluate(
    model_path: Path,
    path: Path,
    *,
    reading: ReadOptions,
    goal: CutoffGoal,
    positive: str | None = None,
    by: str | None = None,
    output: Path | None = None,
    as_json: bool = False,
) -> str:
    """The findings in words or as JSON. With ``output``, their page is written too."""
    if output is not None:
        check_output(output, model_path, path)
        if output.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{output}: an evaluation is written as a page; end the name in .html")
    findings = _findings(model_path, path, reading, goal, positive, by)
    document = findings_document(findings)
    if as_json:
        text = json.dumps(findings.to_plain(), indent=1, allow_nan=False)
    else:
        text = to_text(replace(document, warnings=[]))  # they went to standard error
    if output is None:
        return text
    from weka_hnb.analysis.assessment_page import findings_page  # brings in matplotlib

    write_text(output, findings_page(findings, document))
    if as_json:
        log.info("saved %s", output)
        return text
    return f"{text}\n\nSaved {output}."


def _findings(
    model_path: Path,
    path: Path,
    reading: ReadOptions,
    goal: CutoffGoal,
    positive: str | None,
    by: str | None,
) -> Findings:
    model = read_model(model_path)
    schema, chosen = model.schema, positive_class(model, positive)
    file = NewRows(path, schema, replace(reading, aside={} if by is None else {"--by": by}))
    watch, segments = DriftWatch(model), _Segments(file.source)
    scores, classes = [], []
    for table, _ in file.chunks("scoring"):
        codes = schema.encode(table)
        scores.append(model.fitted.log_scores(codes))
        classes.append(schema.encode_classes(table))
        watch.see(table, codes, scores[-1])
        for column in table.aside.values():
            segments.add(column)
    if not sum(map(len, classes)):
        raise InputError(f"{file.source}: there are no rows to evaluate")
    rows = Outcomes(np.concatenate(scores), np.concatenate(classes), schema.class_labels, chosen)
    scores.clear()
    watch.warn(file.source)
    warnings, with_class = watch.warnings(), np.count_nonzero(rows.classes != GAP)
    if (path.name, with_class) == (model.provenance["source"], model.provenance["rows"]):
        warnings.append(
            "the model seems to have been trained on these very rows, so the figures flatter it; "
            "evaluate it on others"
        )
        log.warning("%s: %s", file.source, warnings[-1])
    if not np.isclose(model.class_weights.sum(), model.provenance["rows"]):
        log.info("the model was trained on weighted rows, but here each row counts once")
    threshold = choose_threshold(goal, rows.chances, rows.hits)
    return Findings(
        model=model,
        source=path.name or file.source,
        positive=chosen,
        goal=goal,
        overall=assess(rows, goal, threshold),
        by=segments.name,
        segments={label: assess(rows.take(at), goal, threshold) for label, at in segments.rows()},
        watch=watch,
        warnings=warnings,
    )


class _Segments:
    """The values of the ``--by`` column, over all chunks. None stands for a gap."""

    def __init__(self, source: str) -> None:
        self.name: str | None = None
        self._source = source
        self._numbers: dict[str | None, int] = {}
        self._chunks: list[Codes] = []

    def add(self, column: Column) -> None:
        self.name, labels = column.name, [*column.labels, None]
        used, places = np.unique(column.values, return_inverse=True)
        numbers = [self._numbers.setdefault(labels[at], len(self._numbers)) for at in used]
        if len(self._numbers) > MOST_SEGMENTS:
            raise InputError(
                f"{self._source}: --by {column.name!r} has more than {MOST_SEGMENTS} values; "
                "name a column of segments, such as a region, a month or a band of this one"
            )
        self._chunks.append(np.array(numbers, np.int16)[places])

    def rows(self) -> list[tuple[str | None, Ints]]:
        """Numbers in their order, then text, then the gaps."""
        numbers = np.concatenate(self._chunks or [np.empty(0, np.int16)])
        labels = sorted(self._numbers, key=_natural_order)
        return [(label, np.flatnonzero(numbers == self._numbers[label])) for label in labels]


def _natural_order(label: str | None) -> tuple[int, float, str]:
    try:
        return (2, 0, "") if label is None else (0, float(label), label)
    except ValueError:
        return 1, 0, str(label).casefold()
