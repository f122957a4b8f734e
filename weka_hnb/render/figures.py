"""The look that all figures share, and their way into a page or a file."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

INK = "#1f2933"
MUTED = "#66727f"
FAINT = "#dde2e7"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a label such as "$5 to $10" is text
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9.5,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text, and the browser supplies any missing glyph
    "svg.hashsalt": "weka_hnb",  # equal figures give equal files
}
_NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        warnings.filterwarnings("ignore", message=r"Glyph \d+ .*missing from")
        yield


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    """An empty figure, sized in inches. Draw inside the block, where the shared style holds."""
    with _styled():
        yield Figure(figsize=(width, height), layout="constrained")


@dataclass(frozen=True)
class Illustration:
    name: str  # the stem of its files
    section: str
    title: str  # plots with none stand side by side
    caption: str
    figure: Figure

    @cached_property
    def svg(self) -> str:
        """An ``<svg>`` element for a page. Its labels are escaped."""
        document = self._saved("svg", _NO_METADATA).decode()
        return document[document.index("<svg") :]

    @property
    def pdf(self) -> bytes:
        return self._saved("pdf", {"CreationDate": None, "Creator": "weka_hnb"})

    def _saved(self, kind: str, metadata: dict[str, Any]) -> bytes:
        buffer = io.BytesIO()
        with _styled():
            self.figure.savefig(buffer, format=kind, metadata=metadata)
        return buffer.getvalue()
