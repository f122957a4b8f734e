"""From a model file to a query or a workbook that scores without this package."""

from pathlib import Path
from typing import Any

from weka_hnb.analysis.outputs import check_output
from weka_hnb.core.errors import InputError
from weka_hnb.export.formats import EXPORTS, lookup_tables
from weka_hnb.scoring.file import read_model
from weka_hnb.scoring.model import positive_class
from weka_hnb.scoring.tables import Terms


def export(
    model_path: Path, output: Path | None = None, positive: str | None = None, **flags: Any
) -> None:
    """The suffix of ``output`` picks the export. A query may have any name, or be printed."""
    options = {name: value for name, value in flags.items() if value is not None}
    chosen = EXPORTS.get(output.suffix.lower() if output else "")
    if chosen is None and options.keys().isdisjoint(EXPORTS[".sql"].options):
        kinds = (f"-o NAME{suffix} for {each.title}" for suffix, each in EXPORTS.items())
        raise InputError(f"give --sql and --table to print a query, or {', or '.join(kinds)}")
    chosen = chosen or EXPORTS[".sql"]
    if foreign := [name for name in options if name not in chosen.options]:
        flag = "--" + foreign[0].replace("_", "-")
        raise InputError(f"{flag} does not apply to {chosen.title}; leave it out, or change -o")
    if output is not None:
        check_output(output, model_path)
    terms = Terms(read_model(model_path))
    lookup_tables(terms)  # a refusal should come before any note
    chosen.write(terms, positive_class(terms.model, positive), output, **options)
    if output is not None:
        print(f"Saved {output}.")
