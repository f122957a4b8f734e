"""Learners as users name them, turned into what a study runs."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from weka_hnb.core.errors import InputError, one_of
from weka_hnb.core.imports import fault_in, import_class, name_of
from weka_hnb.core.notices import not_none
from weka_hnb.core.options import join_options, split_options
from weka_hnb.learners.learner import SELECTION, Learner
from weka_hnb.papers.protocol import Filters, Protocol
from weka_hnb.registry import LEARNERS, with_options
from weka_hnb.study.adapters.method import Input, Method
from weka_hnb.study.adapters.native import Native
from weka_hnb.study.adapters.stock import SHORT_NAMES, Stock
from weka_hnb.study.result import LearnerSummary, Step
from weka_hnb.study.selection import Selection
from weka_hnb.study.tuning import settings_of, spaces_in, steps_in
from weka_hnb.table.binning import USUAL_BINS
from weka_hnb.weka import lookup
from weka_hnb.weka.libraries import Classes

_STUDY_OPTIONS = ("as", "filters", "input")  # unless the class has a parameter of that name
_CUTTING = {"bins", "binning", "cuts", "special", "settings"}  # options that need raw numbers
# Weka's flags begin at the first dash after a space, outside quotes.
_BEFORE_FLAGS = re.compile(r'(?:"(?:\\.|[^"\\])*"|(?!\s+-).)*', re.DOTALL)


class Conditions(NamedTuple):
    """What a study says to all its learners."""

    protocol: Protocol = Protocol()
    bins: int | None = None  # if the user or a paper gave a number
    filter_in_fold: bool = False  # as asked; a protocol knows only what its own filters need
    is_paper: bool = False
    classpath: Classes = None
    trials: int | None = None


@dataclass(frozen=True, eq=False)
class Entrant:
    """A learner for ``compare``, with the options that follow a colon on the command line.

    Parameters
    ----------
    learner
        A classifier, or the name of a learner.
    name
        What to call it in every table and file, as ``as=`` does.
    filters
        Takes the place of the study's filters for this learner, on the same folds.
    input
        What a scikit-learn classifier gets for labels: ``"codes"``, ``"onehot"`` columns, or a
        pandas ``"frame"`` with names, declared categories and gaps.
    select
        Selects columns on each training fold: a method's name, a scikit-learn selector, or a
        function from a table to merits.
    select_top, select_threshold
        How many columns to keep, or above what merit. A list of numbers is a sweep.

    The other fields are a study's to fill in.

    Examples
    --------
    >>> from sklearn.ensemble import HistGradientBoostingClassifier
    >>> rival = Entrant(HistGradientBoostingClassifier(), name="HGB", filters="none", input="frame")
    """

    learner: Any
    _: KW_ONLY
    name: str | None = None
    filters: Filters | None = None
    input: Input | None = None
    select: Any = None
    select_top: Any = None
    select_threshold: float | str | None = None

    text: str = field(default="", repr=False)  # all of it, as on a command line
    head: str = field(default="", repr=False)  # what stands before the colon
    options: dict[str, Any] = field(default_factory=dict, repr=False)  # the learner's own
    flags: str = field(default="", repr=False)  # Weka's
    step: Step | None = field(default=None, repr=False)
    methods: tuple[Method, ...] = field(default=(), repr=False)  # tuning picks one of several
    protocol: Protocol = field(default=Protocol(), repr=False)  # the study's, but for the filters

    @property
    def label(self) -> str:
        return self.name or self.text

    @property
    def share(self) -> float:
        """Of each fold's training rows."""
        return self.step.value if self.step and self.step.option == "train_size" else 1.0

    @property
    def is_plain(self) -> bool:
        """Whether it is neither tuned nor on a part of the rows."""
        return len(self.methods) == 1 and self.share == 1

    @property
    def fingerprint(self) -> str:
        methods = [(m.fingerprint, m.selection and m.selection.fingerprint) for m in self.methods]
        return repr((methods, self.protocol.describe_filters(), self.share))

    def on_curve(self, share: float) -> "Entrant":
        step = Step(self.label, "train_size", share)
        if share == 1:
            return replace(self, step=self.step or step)
        return replace(self, name=f"{self.label} ({100 * share:g}%)", step=step)

    def summary(self, protocol: Protocol) -> LearnerSummary:
        """For the record of a study with that protocol."""
        method, filters = self.methods[0], self.protocol.describe_filters()
        selects = method.selection is not None
        return LearnerSummary(
            name=self.label,
            base=self._written(()) if selects else self.label,
            select=name_of(self.select or "auto") if selects else None,
            step=self.step,
            typed=self.text if self.name else None,
            filters=None if filters == protocol.describe_filters() else filters,
            origin=method.origin,
            own=method.is_users,
        )

    def _written(self, selecting: tuple[str, ...] = SELECTION) -> str:
        said = vars(self) | {"select": self.select and name_of(self.select)}
        study = not_none({key: said[key] for key in ("filters", "input", *selecting)})
        return f"{join_options(self.head, self.options | study)} {self.flags}".strip()

    def _variable(self) -> dict[str, Any]:
        """The options that may hold a sweep or choices."""
        return self.options | {key: getattr(self, key) for key in SELECTION}

    def _with(self, values: dict[str, Any], **changes: Any) -> "Entrant":
        own = {key: values.get(key, value) for key, value in self.options.items()}
        selecting = {key: values[key] for key in SELECTION if key in values}
        return replace(self, options=own, **selecting, **changes)


def entrants_of(given: Any, name: str | None, conditions: Conditions) -> list[Entrant]:
    """One entrant that is ready to run, or one for each step of a sweep such as ``k=0..3``."""
    entrant = _parsed(given, conditions.classpath)
    entrant = entrant if name is None else replace(entrant, name=name)
    return [_ready(step, conditions) for step in _steps(entrant)]


def _parsed(given: Any, classpath: Classes) -> Entrant:
    """With ``learner`` a class, an object, or None for a class of Java."""
    if isinstance(given, Entrant):
        keys = ("name", "filters", "input", *SELECTION)
        said = {key: value for key in keys if (value := getattr(given, key)) is not None}
        if np.ndim(given.select_top):
            said["select_top"] = np.array(given.select_top).tolist()
        entrant = replace(_parsed(given.learner, classpath), **said)
        return replace(entrant, text=entrant._written())
    if isinstance(given, type):
        raise InputError(f"learner {given.__name__} is a class; pass {given.__name__}()")
    if not isinstance(given, str):
        written = str(given) if isinstance(given, Learner) else repr(given)
        text = " ".join(written.split()).removesuffix("()")
        learner = _native(given)
        if isinstance(learner, Learner) and learner.selects:  # the study does that, on raw columns
            selecting = {key: getattr(learner, key) for key in SELECTION}
            learner = replace(learner, select=None, select_top=None, select_threshold=None)
            return Entrant(learner, text=text, head=str(learner), **selecting)
        return Entrant(learner, text=text, head=text)
    before = _BEFORE_FLAGS.findall(given.strip())[0]
    source = _class_named(before.partition(":")[0].strip(), classpath)
    flags = given.strip().removeprefix(before).strip() if source is None else ""
    head, options = split_options(given if source else before)
    if " -" in head:
        raise InputError(f"learner {given!r}: write its options as NAME:key=value")
    taken = {*SELECTION, *(key for key in _STUDY_OPTIONS if not _has(source, key))}
    study = {key: options.pop(key) for key in taken & options.keys()}
    if source is None and options:
        raise InputError(
            f"learner {given!r}: has no option {next(iter(options))!r}; after the colon go "
            f"{', '.join(sorted(taken))}, and Weka's own flags follow after a space"
        )
    name = str(study.pop("as")) if "as" in study else None
    return Entrant(source, name=name, text=given, head=head, options=options, flags=flags, **study)


def _class_named(name: str, classpath: Classes) -> Any:
    """None for a class of Java. It starts no JVM."""
    if "." not in name:
        return LEARNERS.get(one_of([*LEARNERS, *SHORT_NAMES], name, "learner"))
    if name.startswith("weka.") or lookup.is_added(name, classpath):
        return None
    try:
        return import_class(name)
    except InputError as error:
        if not isinstance(error.__cause__, ModuleNotFoundError):
            raise
        raise InputError(f"{error}; {lookup.hint(name, classpath)}") from error.__cause__


def _has(kind: Any, parameter: str) -> bool:
    try:
        return parameter in inspect.signature(kind).parameters
    except (TypeError, ValueError):
        return False


def _steps(entrant: Entrant) -> Iterator[Entrant]:
    key, steps = steps_in(entrant._variable(), f"learner {entrant.text!r}")
    if not steps:
        yield entrant
    for value in steps:
        text = re.sub(rf"(\b{key}\s*=\s*)(\[.*?]|\d+\.\.\d+)", rf"\g<1>{value}", entrant.text)
        label = f"top {value}" if key == "select_top" else f"{key}={value}"
        name = entrant.name and f"{entrant.name} ({label})"
        yield entrant._with(
            {key: value}, name=name, text=text, step=Step(entrant.label, key, value)
        )


def _ready(entrant: Entrant, conditions: Conditions) -> Entrant:
    """With its protocol, and a method for each setting that tuning tries."""
    about, protocol = f"learner {entrant.text!r}", conditions.protocol
    space, flags_for = spaces_in(entrant._variable(), entrant.flags, entrant.text)
    tried = settings_of(space, conditions.trials, protocol.seed, about)
    settings = [entrant._with(chosen, flags=flags_for(chosen)) for chosen in tried]
    learners = [_made(setting, conditions.classpath) for setting in settings]

    given = {option for learner in learners for option in _options_given(learner)}
    filters = entrant.filters or ("none" if given & _CUTTING else protocol.filters)
    if filters != "none" and (void := sorted(given)):
        raise InputError(
            f"{about}: {void[0]} would have no effect, since the filters fill the gaps and cut "
            "the numbers first; give it filters=none"
        )
    bins = USUAL_BINS if "bins" in given else protocol.bins
    protocol = replace(
        protocol, filters=filters, bins=bins, filter_in_fold=conditions.filter_in_fold
    )
    learners_bins = conditions.bins if filters == "none" else USUAL_BINS
    methods = (
        replace(
            _method(learner, setting, learners_bins),
            selection=_selection(setting, protocol, conditions),
            chosen=chosen,
        )
        for learner, setting, chosen in zip(learners, settings, tried, strict=True)
    )
    return replace(entrant, methods=tuple(methods), protocol=protocol)


def _made(entrant: Entrant, classpath: Classes) -> Any:
    """A Stock, a Learner or a scikit-learn classifier."""
    source = entrant.learner
    if source is None:
        return Stock.of(entrant.head, entrant.flags, classpath)
    if isinstance(source, type) and issubclass(source, Learner):
        source = with_options(source, entrant.options)
    elif isinstance(source, type) or inspect.isroutine(source):
        try:
            source = source(**entrant.options)
        except Exception as error:
            raise InputError(
                f"learner {entrant.head!r} cannot be made ({fault_in(error)}); check its options"
            ) from error
    return _native(source)


def _native(source: Any) -> Any:
    """The learner behind one of our estimators, which is quicker; or else the same."""
    if isinstance(source, Learner):
        return source

    from weka_hnb.estimators.stored import native_learner

    learner = native_learner(source)
    return learner if learner and source.categorical_features is None else source


def _options_given(learner: Any) -> set[str]:
    """Those of our learners' options that a filter would make void, in a pipeline too."""
    if isinstance(learner, Stock):
        return set()
    if isinstance(learner, Learner):
        options = list(learner.options().items())
    else:
        from weka_hnb.study.adapters.scikit import our_options

        options = our_options(learner)
    given = {key for key, value in options if key in _CUTTING and value not in (None, "auto")}
    return given | {"missing=skip" for each in options if each == ("missing", "skip")}


def _method(learner: Any, entrant: Entrant, bins: int | None) -> Method:
    """``bins`` is for a learner of ours that was given none."""
    if not isinstance(learner, Stock | Learner):
        from weka_hnb.study.adapters.scikit import Scikit

        return Scikit.of(learner, entrant.text, entrant.input, bins)
    if entrant.input:
        raise InputError(
            f"learner {entrant.text!r}: input is for scikit-learn's classifiers; leave it out"
        )
    return learner if isinstance(learner, Stock) else Native.of(learner, bins)


def _selection(entrant: Entrant, protocol: Protocol, conditions: Conditions) -> Selection | None:
    asked = (entrant.select, entrant.select_top, entrant.select_threshold)
    if all(each is None for each in asked):
        return None
    is_naive = entrant.head.rpartition(".")[2] in ("nb", "weka-nb", "NaiveBayes")
    try:
        return Selection.of(*asked, protocol, conditions.is_paper, is_naive, conditions.classpath)
    except InputError as error:
        raise InputError(f"learner {entrant.text!r}: {error}") from None
