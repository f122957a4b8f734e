"""What the user says about how a table is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The first three apply to any file, and the next four to a table that is learnt from."""

    encoding: str | None = None
    no_header: bool = False
    sheet: str | None = None
    class_name: str | None = None
    nominal: tuple[str, ...] = ()
    weight: str | None = None
    use_dates: bool = False
    # Columns for ``Table.aside``, by the flag that names each, as in {"--time": "month"}.
    aside: Mapping[str, str] = field(default_factory=dict)
