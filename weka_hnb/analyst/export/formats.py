"""The ways in which a model leaves the package, and the choice among them."""

import importlib
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.io import outputs
from weka_hnb.scoring.model import TrainedModel

# By suffix: the module here that has ``write(model, positive, output)``, and the kind of file.
FORMATS = {
    ".sql": ("sql", outputs.QUERY),
    ".xlsx": ("points", outputs.POINTS),
    ".toml": ("toml", outputs.SETTINGS),
    ".onnx": ("onnx", outputs.ONNX),
    ".pmml": ("pmml", outputs.PMML),
}
_QUERY_OPTIONS = ("sql", "table", "reasons")


def export(
    model: TrainedModel,
    positive: int,
    output: Path,
    inputs: tuple[Path, ...],
    force: bool,
    options: dict[str, Any],
) -> None:
    """The suffix of ``output`` picks the format, though a query may have any name."""
    if output.suffix.lower() not in FORMATS and not options:
        kinds = ", ".join(f"{suffix} for {kind.title}" for suffix, (_, kind) in FORMATS.items())
        raise InputError(f"{output}: end the name in {kinds}")
    module, kind = FORMATS.get(output.suffix.lower(), FORMATS[".sql"])
    outputs.check_output(output, kind, inputs, force)
    for name in options:
        if kind is not outputs.QUERY or name not in _QUERY_OPTIONS:
            raise InputError(f"{argument(name)} does not apply to {kind.title}; leave it out")
    importlib.import_module(f"{__package__}.{module}").write(model, positive, output, **options)
