"""The ways in which a model leaves the package, and the choice among them."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.io import outputs
from weka_hnb.scoring.model import TrainedModel, positive_class


@dataclass(frozen=True)
class Format:
    """A module here, with a function ``write(model, positive, output, **options)``."""

    module: str
    kind: outputs.Kind
    options: tuple[str, ...] = ()  # named as the arguments of ``export``


# By the suffix of the file that each writes.
FORMATS = {
    ".sql": Format("sql", outputs.QUERY, ("sql", "table", "reasons")),
    ".xlsx": Format("points", outputs.POINTS),
    ".toml": Format("toml", outputs.SETTINGS),
    ".onnx": Format("onnx", outputs.ONNX),
    ".pmml": Format("pmml", outputs.PMML),
}


def export(
    model: TrainedModel,
    output: Path,
    inputs: tuple[Path, ...],
    force: bool,
    positive: str | None,
    **options: Any,
) -> None:
    """The suffix of ``output`` picks the format, though a query may have any name.

    An option that is None counts as not given.
    """
    chosen = FORMATS.get(output.suffix.lower())
    if chosen is None:
        if options.get("sql") is None and options.get("table") is None:
            kinds = ", ".join(f"{suffix} for {each.kind.title}" for suffix, each in FORMATS.items())
            raise InputError(f"{output}: end the name in {kinds}")
        chosen = FORMATS[".sql"]
    outputs.check_output(output, chosen.kind, inputs, force)
    given = _given(chosen, options)
    module = importlib.import_module(f"{__package__}.{chosen.module}")
    module.write(model, positive_class(model, positive), output, **given)


def to_sql(
    model: TrainedModel,
    sql: str | None,
    table: str | None,
    *,
    positive: str | None = None,
    **options: Any,
) -> str:
    """One SELECT in the dialect ``sql``. It is the text of the file that ``export`` writes."""
    from weka_hnb.analyst.export.sql import query

    given = _given(FORMATS[".sql"], options)
    return query(model, positive_class(model, positive), sql, table, **given)


def _given(chosen: Format, options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in chosen.options:
            raise InputError(
                f"{argument(name)} does not apply to {chosen.kind.title}; leave it out"
            )
    return given
