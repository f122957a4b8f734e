"""The document of an earlier model file, as today's release would have written it."""

from typing import Any

from weka_hnb.core.options import join_options, split_options

_VERSION_1_DEFAULTS = {
    "max_table_mb": 1024,
    "missing": "impute",
    "binning": "equal-width",
    "bins": 10,
    "smoothing": "laplace",
    "rounds": 10,
    "min_frequency": 1,
    "k": 2,
}


def up_to_date(document: dict[str, Any]) -> dict[str, Any]:
    if document["version"] == 1:
        document = _version_2_of(document)
    learner = document["learner"]
    text, options = learner["text"], learner["options"]
    if options.get("binning") == "mdl":
        options = options | {"bins": None}  # it once took a number, and ignored it
    return document | {
        "learner": learner | {"options": options, "text": with_its_bins(text, options)}
    }


def with_its_bins(text: str, options: dict[str, Any]) -> str:
    """Ten equal widths were once the default, so an old learner's text leaves them unsaid."""
    name, written = split_options(text)
    if options.get("binning") != "equal-width" or written.keys() & {"binning", "bins"}:
        return text
    return join_options(name, written | {"binning": "equal-width", "bins": options["bins"]})


def _version_2_of(document: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept the binning with the provenance."""
    name, history = document["learner"]["name"], document["provenance"]
    binning = {key: history.get(key, _VERSION_1_DEFAULTS[key]) for key in ("binning", "bins")}
    given = binning | document["learner"]["options"]
    options = {key: given[key] for key in _VERSION_1_DEFAULTS if key in given}
    changed = {key: value for key, value in options.items() if value != _VERSION_1_DEFAULTS[key]}
    learner = {"name": name, "options": options, "text": join_options(name, changed)}
    return (
        document
        | {"learner": learner}
        | dict.fromkeys(("training_profile", "estimate", "positive"))
    )
