"""From a model file to a query or a workbook that scores without this package."""

import sys
from pathlib import Path
from typing import Any

from weka_hnb.analysis.outputs import check_output
from weka_hnb.export import formats
from weka_hnb.scoring.file import read_model


def export(
    model_path: Path, output: Path | None = None, positive: str | None = None, **flags: Any
) -> None:
    """The suffix of ``output`` picks the export. A query may have any name, or be printed."""
    if output is None:
        sql, table = flags.pop("sql", None), flags.pop("table", None)
        text = formats.to_sql(read_model(model_path), sql, table, positive=positive, **flags)
        # As bytes, or Windows would change a line break in a column's name.
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    else:
        check_output(output, model_path)
        formats.export(read_model(model_path), output, positive=positive, **flags)
        print(f"Saved {output}.")
