"""Which columns of a table can serve as predictors."""

import numpy as np

from weka_hnb.table.labels import label_counts
from weka_hnb.table.table import Column, Table

_IDENTIFIER_SHARE = 0.9
_IDENTIFIER_MIN_ROWS = 10


def left_out(table: Table, use_dates: bool = False) -> dict[str, str]:
    """The columns that are no predictors, each with the reason."""
    reasons = {column.name: _reason(column, use_dates) for column in table.attributes}
    reasons |= {column.name: f"named by {flag}" for flag, column in table.aside.items()}
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(column: Column, use_dates: bool) -> str | None:
    if column.kind == "string":
        return "free text or an identifier"
    if column.kind == "date" and not use_dates:
        return "a date (--use-dates makes it a predictor)"
    if column.kind == "nominal" and len(column.labels) >= _IDENTIFIER_SHARE * _IDENTIFIER_MIN_ROWS:
        counts = label_counts(column)
        known = counts.sum()
        if known >= _IDENTIFIER_MIN_ROWS and np.count_nonzero(counts) >= _IDENTIFIER_SHARE * known:
            return "an identifier, with nearly one value a row"
    return None
