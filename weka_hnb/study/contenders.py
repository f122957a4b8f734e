"""Learners as users name them, turned into what the runner needs."""

import inspect
import logging
import re
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.options import join_options, split_options
from weka_hnb.learners.learner import Learner
from weka_hnb.papers.protocol import Filters, Protocol
from weka_hnb.registry import LEARNERS, import_class, with_options
from weka_hnb.study import selection
from weka_hnb.study.adapters.method import Method
from weka_hnb.study.adapters.native import native_method
from weka_hnb.study.adapters.stock import SHORT_NAMES, Stock, is_java, java_hint
from weka_hnb.study.result import LearnerSummary
from weka_hnb.study.selection import Selection
from weka_hnb.study.tuning import RANGE, Budget, settings_of, values_in
from weka_hnb.weka.libraries import Classes

_log = logging.getLogger(__name__)
_STUDY_OPTIONS = ("as", "filters", "input")  # unless the class has a parameter of that name
_INPUTS = ("codes", "frame")
_SWEEP = re.compile(r"(\d{1,18})\.\.(\d{1,18})")
_MOST_STEPS = 1000
_FLAG_AND_VALUE = re.compile(rf'(?P<flag>-[\w-]+)\s+(?P<value>{RANGE}|[^\s"\\]+\|[^\s"\\]+)')
_FLAGS = re.compile(r"\s+(?=-)")


@dataclass(frozen=True)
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
        ``"frame"`` hands it a pandas frame with names, declared categories and gaps. The default
        is ``"codes"``, an array.
    select, select_top, select_threshold
        Attribute selection on each training fold.

    Examples
    --------
    >>> from sklearn.ensemble import HistGradientBoostingClassifier
    >>> rival = Entrant(HistGradientBoostingClassifier(), name="HGB", filters="none", input="frame")
    """

    learner: Any
    _: KW_ONLY
    name: str | None = None
    filters: Filters | None = None
    input: Literal["codes", "frame"] | None = None
    select: str | None = None
    select_top: int | str | None = None
    select_threshold: float | str | None = None


@dataclass(frozen=True)
class Variant:
    """A learner with every option settled. ``chosen`` holds those that tuning settles."""

    method: Method
    selection: Selection | None
    chosen: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Contender:
    """One column of the study's tables. With more than one variant, it is tuned."""

    summary: LearnerSummary
    variants: tuple[Variant, ...]
    protocol: Protocol  # the study's, but for the filters

    @property
    def name(self) -> str:
        return self.summary.name

    @property
    def method(self) -> Method:
        return self.variants[0].method

    @property
    def selection(self) -> Selection | None:
        return self.variants[0].selection

    @property
    def share(self) -> float:
        """Of each fold's training rows."""
        return self.summary.curve[1] if self.summary.curve else 1.0

    @property
    def is_plain(self) -> bool:
        """Whether it is neither tuned nor on a learning curve."""
        return len(self.variants) == 1 and self.share == 1

    @property
    def uses_java(self) -> bool:
        """Inside a fold, for other work than the learner's own."""
        return self.protocol.filter_in_fold or self.selection is not None

    @property
    def can_share_work(self) -> bool:
        """Whether each fold trains on all the other rows of one and the same table."""
        return self.is_plain and self.protocol.split == "weka" and not self.uses_java

    @property
    def fingerprint(self) -> str:
        variants = [
            (v.method.fingerprint, v.selection and v.selection.fingerprint) for v in self.variants
        ]
        return repr((variants, self.protocol.describe_filters(), self.share))

    def portable(self) -> "Contender":
        variants = (replace(each, method=each.method.portable()) for each in self.variants)
        return replace(self, variants=tuple(variants))

    def on_curve(self, share: float) -> "Contender":
        name = self.name if share == 1 else f"{self.name} ({100 * share:g}%)"
        return replace(self, summary=replace(self.summary, name=name, curve=(self.name, share)))


@dataclass(frozen=True)
class _Written:
    """A learner's text or object, taken apart."""

    text: str
    head: str  # the name before the colon
    source: Any  # a class, an object, or None for a class of Java
    options: dict[str, Any]  # the learner's own
    study: dict[str, Any]  # those that the study takes
    flags: str = ""  # Weka's


def contenders_of(
    given: Any,
    name: str | None,
    protocol: Protocol,
    filter_in_fold: bool = False,
    classpath: Classes = None,
    trials: int | None = None,
) -> Iterator[Contender]:
    """One contender, or one for each step of a sweep such as ``k=0..3``."""
    written = _taken_apart(given, classpath)
    called = written.study.get("as") if name is None else name
    called = None if called is None else str(called)
    if (filters := written.study.get("filters", protocol.filters)) != protocol.filters:
        own_protocol = replace(protocol, filters=filters or "none", filter_in_fold=filter_in_fold)
    else:
        own_protocol = protocol
    for step, summary in _steps(written, called):
        variants = tuple(_variants(step, classpath, Budget(trials, protocol.seed)))
        method, chosen = variants[0].method, variants[0].selection
        origins = filter(None, (method.origin, chosen.evaluator.origin if chosen else None))
        summary = replace(summary, origin="; ".join(origins) or None, own=method.is_users)
        if own_protocol != protocol:
            summary = replace(summary, filters=own_protocol.describe_filters())
        if chosen and not set(variants[0].chosen) & set(selection.OPTIONS):
            summary = replace(
                summary,
                base=_without_selection(step),
                select=chosen.ranker,
                select_top=chosen.top,
                select_threshold=chosen.threshold,
            )
        if own_protocol.filters != "none" and any(v.method.sets_binning for v in variants):
            _log.warning(
                "%s: the study's filters bin the numbers before it sees them, so its own bins and "
                "binning have no effect; give it filters=none",
                summary.name,
            )
        yield Contender(summary, variants, own_protocol)


def _taken_apart(given: Any, classpath: Classes) -> _Written:
    if isinstance(given, Entrant):
        inner = _taken_apart(given.learner, classpath)
        said = {k: v for k, v in vars(given).items() if v is not None and k != "learner"}
        name = {"as": said.pop("name")} if "name" in said else {}
        study = inner.study | said
        text = f"{join_options(inner.head, inner.options | study)} {inner.flags}".strip()
        return replace(inner, text=text, study=study | name)
    if not isinstance(given, str):
        if isinstance(given, type):
            raise InputError(f"learner {given.__name__} is a class; pass {given.__name__}()")
        text = " ".join((str if isinstance(given, Learner) else repr)(given).split())
        return _Written(text.removesuffix("()"), text.removesuffix("()"), given, {}, {})
    source = _class_named(_FLAGS.split(given.partition(":")[0])[0].strip(), classpath)
    before_flags, *flags = _FLAGS.split(given.strip(), maxsplit=1) if source is None else [given]
    head, options = split_options(before_flags)
    taken = {*selection.OPTIONS, *(key for key in _STUDY_OPTIONS if not _has(source, key))}
    study = {key: options.pop(key) for key in list(options) if key in taken}
    if source is None and options:
        raise InputError(
            f"learner {given!r}: has no option {next(iter(options))!r}; after the colon go "
            f"{', '.join(sorted(taken))}, and Weka's own flags follow after a space"
        )
    if source is not None and _FLAGS.search(head):
        raise InputError(f"learner {given!r}: write its options as NAME:key=value")
    return _Written(given, head, source, options, study, *flags)


def _class_named(name: str, classpath: Classes) -> Any:
    """None for a class of Java."""
    if name in LEARNERS:
        return LEARNERS[name]
    if name in SHORT_NAMES or ("." in name and is_java(name, classpath)):
        return None
    if "." not in name:
        raise InputError(f"unknown learner {name!r}; {suggest(name, [*LEARNERS, *SHORT_NAMES])}")
    try:
        return import_class(name)
    except InputError as error:
        if not isinstance(error.__cause__, ModuleNotFoundError):
            raise
        raise InputError(f"{error}{java_hint(name, classpath)}") from error.__cause__


def _has(kind: Any, parameter: str) -> bool:
    try:
        return parameter in inspect.signature(kind).parameters
    except (TypeError, ValueError):
        return False


def _steps(written: _Written, called: str | None) -> Iterator[tuple[_Written, LearnerSummary]]:
    def summary(name: str, text: str) -> LearnerSummary:
        return LearnerSummary(name, name, typed=None if called is None else text)

    sweeps = [
        (key, found)
        for key, value in _variable(written).items()
        if (found := _SWEEP.fullmatch(value))
    ]
    if not sweeps:
        yield written, summary(called or written.text, written.text)
        return
    if len(sweeps) > 1:
        raise InputError(f"learner {written.text!r}: sweep one option at a time")
    ((key, found),) = sweeps
    steps = range(int(found[1]), int(found[2]) + 1)
    if not 0 < len(steps) <= _MOST_STEPS:
        raise InputError(f"learner {written.text!r}: a sweep rises by 1 to {_MOST_STEPS} steps")
    for step in steps:
        text = re.sub(rf"(\b{key}\s*=\s*){re.escape(found[0])}", rf"\g<1>{step}", written.text)
        label = f"top {step}" if key == "select_top" else f"{key}={step}"
        named = summary(text if called is None else f"{called} ({label})", text)
        if key != "select_top":  # which has a plot of its own
            named = replace(named, sweep=(called or written.text, key, step))
        yield replace(_settled(written, {key: step}), text=text), named


def _variants(written: _Written, classpath: Classes, budget: Budget) -> Iterator[Variant]:
    """One for each setting that tuning tries, of the options and of Weka's flags."""
    about, space = f"learner {written.text!r}", {}
    for key, value in _variable(written).items():
        is_quoted = re.search(rf'\b{key}\s*=\s*"', written.text)  # and so meant as it is
        if not is_quoted and (values := values_in(value, about)) is not None:
            space[key] = values
    places: dict[str, tuple[int, int]] = {}
    for found in _FLAG_AND_VALUE.finditer(written.flags):
        values, flag = values_in(found["value"], about), found["flag"]
        # Among another scheme's options, words with bars are more likely a regular expression.
        is_nested = written.flags.count('"', 0, found.start()) % 2
        has_words = isinstance(values, list) and any(isinstance(each, str) for each in values)
        if values is not None and not (is_nested and has_words):
            key = f"{flag} ({len(places) + 1})" if flag in space else flag
            space[key], places[key] = values, found.span("value")
    for chosen in settings_of(space, budget, about):
        flags = written.flags
        for key, (first, end) in reversed(places.items()):
            flags = f"{flags[:first]}{chosen[key]}{flags[end:]}"
        settled = replace(_settled(written, chosen), flags=flags)
        selecting = Selection.of(settled.study, written.text, classpath)
        yield Variant(_method(settled, classpath), selecting, chosen)


def _variable(written: _Written) -> dict[str, str]:
    """The options that may hold a sweep or choices."""
    selecting = {key: value for key, value in written.study.items() if key in selection.OPTIONS}
    return {k: v for k, v in (written.options | selecting).items() if isinstance(v, str)}


def _settled(written: _Written, values: dict[str, Any]) -> _Written:
    return replace(
        written,
        options={key: values.get(key, value) for key, value in written.options.items()},
        study={key: values.get(key, value) for key, value in written.study.items()},
    )


def _without_selection(written: _Written) -> str:
    study = {k: v for k, v in written.study.items() if k not in (*selection.OPTIONS, "as")}
    return f"{join_options(written.head, written.options | study)} {written.flags}".strip()


def _method(written: _Written, classpath: Classes) -> Method:
    source = written.source
    if (takes := written.study.get("input", "codes")) not in _INPUTS:
        raise InputError(f"learner {written.text!r}: input must be {' or '.join(_INPUTS)}")
    if source is None:
        return Stock.of(written.head, written.flags, classpath)
    if isinstance(source, type) and issubclass(source, Learner):
        source = with_options(source, written.options)
    elif isinstance(source, type) or inspect.isroutine(source):
        try:
            source = source(**written.options)
        except Exception as error:
            raise InputError(
                f"learner {written.head!r} cannot be made ({type(error).__name__}: {error}); "
                "check its options"
            ) from error
    if isinstance(source, Learner):
        return native_method(source)

    from weka_hnb.estimators.stored import native_learner
    from weka_hnb.study.adapters.scikit import Scikit

    if (learner := native_learner(source)) and source.categorical_features is None:
        return native_method(learner)
    return Scikit.of(source, written.text, takes_frame=takes == "frame")
