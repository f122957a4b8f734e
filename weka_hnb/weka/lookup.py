"""From a Weka command line to the code that runs it, or to the reason why none can."""

import difflib
import re
from dataclasses import replace
from functools import cache

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.weka import jars
from weka_hnb.weka.jvm import WekaError, interruptible, translated
from weka_hnb.weka.libraries import (
    Classes,
    ClassPath,
    Library,
    classes_in,
    installed_packages,
    weka_home,
    with_dependencies,
)
from weka_hnb.weka.schemes import BUNDLED, CLASSIC, Edition, Scheme, split_options

_OUR_PLUGIN = "weka.classifiers.bayes.Py"
_FAMILIES = ("weka.classifiers", "weka.filters", "weka.attributeSelection")
_LIKENESS = 0.66
CLASSIFIER = "a classifier", "weka.classifiers.Classifier"

_WORD = re.compile(r"(?<![-\w$.])[^\W\d][\w$]*(?:\.[\w$]+)*")
_WEKA_CLASS = re.compile(r"weka(\.\w+)+\.[A-Z][\w$]*")
_NOT_PERMITTED = re.compile(r"Can't find (?:a permissible )?class called: (\S+)")


def hint(name: str, classpath: Classes) -> str:
    """What may help to find a class: the package to install or to mend, or the nearest names."""
    packages, on_path = installed_packages(), ClassPath.of(classpath)
    own = {each for library in on_path for each in library.classes}
    if package := _known_packages().get(name):
        advice = f"the package {package} holds it: install it with Weka's package manager"
    elif name.startswith(_OUR_PLUGIN):
        advice = "our plugin's classifiers come with `weka-hnb plugin install`"
    elif "." in name and any(c.endswith(f".{name}") or name.endswith(f".{c}") for c in own):
        advice = f"{argument('classpath')} must name the folder that holds {name.partition('.')[0]}"
    elif nearest := _nearest(name, own.union(*(each.classes for each in packages.values()))):
        advice = f"did you mean {' or '.join(nearest)}?"
    else:
        advice = f"for a Java class, name its jar or folder with {argument('classpath')}"
    broken = (f"{each.title} is broken: {each.fault}" for each in packages.values() if each.fault)
    return "; ".join([*broken, advice])


def _nearest(name: str, added: set[str]) -> list[str]:
    """The classes whose last names are most like its own."""
    at_hand = added.union(classes_in(jars.weka_jars()[0]) or ())
    families = _FAMILIES if name.startswith("weka.") or "." not in name.strip(".") else ()
    official = (each for each in (*at_hand, *_known_packages()) if each.startswith(families))
    ends = {each: each.rpartition(".")[2].casefold() for each in {*added, *official} - {name}}
    end = difflib.get_close_matches(name.rpartition(".")[2].casefold(), ends.values(), 1, _LIKENESS)
    return [
        each if each in at_hand else f"{each} (in the package {_known_packages()[each]})"
        for each in sorted(ends)
        if ends[each] in end
    ]


@cache
def _known_packages() -> dict[str, str]:
    """python-weka-wrapper3's list of the classes in Weka's official packages."""
    listed = jars.weka_jars()[0].with_name("pkg_suggestions.csv")
    lines = listed.read_text(encoding="utf-8").split()
    return {name: package for package, _, name in (line.partition(",") for line in lines)}


def find(
    class_name: str,
    flags: str = "",
    classpath: Classes = None,
    kind: tuple[str, str] = CLASSIFIER,
    pinned: bool = False,
) -> Scheme:
    """Raises InputError unless the classes are there, load, and take the flags.

    A class comes from the class path, the bundled Weka, an installed package or Weka 3.6.14, in
    that order. A ``pinned`` scheme comes from one of the two Wekas, whatever else there is.
    """
    return interruptible(_Search(class_name, flags, ClassPath.of(classpath), kind, pinned).run)


def is_added(name: str, classpath: Classes) -> bool:
    """Whether the class path or an installed package has this class. Starts no JVM."""
    libraries = (*ClassPath.of(classpath), *installed_packages().values())
    return any(name in library.classes for library in libraries)


class _Search:
    def __init__(
        self, name: str, flags: str, classpath: ClassPath, kind: tuple[str, str], pinned: bool
    ) -> None:
        self._name, self._flags, self._kind = name, flags, kind
        self._classpath = ClassPath() if pinned else classpath
        self._pinned = pinned
        self._packages: dict[str, Library] = {}
        self._holders: dict[str, Library | None] = {}  # None for Weka's own
        self._copies: dict[Library, tuple[str, ...]] = {}

    def run(self) -> Scheme:
        words = dict.fromkeys([self._name, *_WORD.findall(self._flags)])
        bundled = set(filter(BUNDLED.loaded().has, words))
        if not self._pinned and bundled != set(words):
            self._packages = installed_packages()
        for word in words:
            holder = self._holder(word, word in bundled)
            if holder or word in bundled or word == self._name or _WEKA_CLASS.fullmatch(word):
                self._holders[word] = holder
        if lacking := [n for n, holder in self._holders.items() if not holder and n not in bundled]:
            return self._in_classic(lacking)
        return self._in_bundled()

    def _holder(self, name: str, is_bundled: bool) -> Library | None:
        for library in self._classpath:
            # A jar with a whole Weka in it does not replace the bundled one.
            if name in library.classes and not (is_bundled and library.holds_a_weka):
                return library
        if is_bundled:
            return None
        holder = next((p for p in self._packages.values() if name in p.classes), None)
        expected = self._packages.get(_known_packages().get(name, ""))
        return holder or (expected if expected and expected.fault else None)

    def _in_bundled(self) -> Scheme:
        edition = self._extended(BUNDLED)
        try:
            self._load(edition)
        except _Unloadable as error:
            needed = error.thrown.missing_class
            if needed and needed not in self._holders and (holder := self._holder(needed, False)):
                self._holders[needed] = holder
                return self._in_bundled()
            # Classifier and Instance were classes in Weka 3.6, and are interfaces now.
            if error.thrown.kind == "IncompatibleClassChangeError" and not edition.packages:
                return self._in_classic([])
            raise
        return self._made(edition)

    def _in_classic(self, lacking: list[str]) -> Scheme:
        """The classes of one command line must all fit one Weka."""
        old = lacking[0] if lacking else self._name
        try:
            has = CLASSIC.loaded().has
        except jars.JarMissing as error:
            other = "" if self._pinned else f"; {hint(old, self._classpath)}"
            raise jars.JarMissing(
                f"{old} does not come with the bundled Weka, and {error}{other}"
            ) from None
        if unknown := [name for name in lacking if not has(name)]:
            raise self._unknown(unknown[0])
        for name, holder in self._holders.items():
            if holder in self._classpath:
                continue
            if not has(name):
                remedy = hint(old, self._classpath)
                raise InputError(
                    f"{old} needs Weka {CLASSIC.version}, which lacks {name}; {remedy}"
                )
            self._holders[name] = None
        edition = self._extended(CLASSIC)
        self._load(edition)
        return self._made(edition)

    def _extended(self, weka: Edition) -> Edition:
        holders = list(filter(None, self._holders.values()))
        if not holders:
            return weka
        packages = (holder for holder in holders if holder not in self._classpath)
        needed = with_dependencies(packages, self._packages)
        self._copies = {library: library.copies() for library in (*self._classpath, *needed)}

        def on_path(holds_a_weka: bool) -> tuple[str, ...]:
            chosen = (each for each in self._classpath if each.holds_a_weka == holds_a_weka)
            return tuple(jar for library in chosen for jar in self._copies[library])

        own = tuple(self._copies[package] for package in needed)
        return replace(weka, before=on_path(False), after=on_path(True), packages=own)

    def _load(self, edition: Edition) -> None:
        what, wanted_type = self._kind
        for name in self._holders:
            about = f"{name}, from {self._origin(name, edition)},"
            try:
                with translated():
                    fits = edition.loaded().isConcrete(name, wanted_type)
            except WekaError as thrown:
                raise _Unloadable(f"{about} cannot be loaded: {thrown}", thrown) from None
            if name == self._name and not fits:
                raise InputError(f"{about} is not {what} that can be made")

    def _made(self, edition: Edition) -> Scheme:
        origin = "; ".join(f"{name} from {self._origin(name, edition)}" for name in self._holders)
        if all(self._holders.values()):
            origin += f", on Weka {edition.version}"
        try:
            scheme = Scheme(self._name, split_options(self._flags), edition, origin)
            scheme.make()
        except WekaError as thrown:
            raise self._refusal(thrown) from None
        return scheme

    def _refusal(self, thrown: WekaError) -> InputError:
        unfit = _NOT_PERMITTED.search(str(thrown))
        if (name := unfit[1] if unfit else thrown.missing_class) in self._holders:
            return InputError(f"{self._name} cannot use {name}: it is of another kind")
        if name:
            return self._unknown(name)
        flags = f"refuses {self._flags!r}" if self._flags else "cannot be made"
        return InputError(f"{self._name} {flags}: {thrown.kind}: {thrown}")

    def _origin(self, name: str, edition: Edition) -> str:
        if (holder := self._holders[name]) is None:
            return f"Weka {edition.version}"
        return f"{holder.title} (SHA-256 {'+'.join(each[:12] for each in self._copies[holder])})"

    def _unknown(self, name: str) -> InputError:
        return InputError(
            f"{name} is in neither Weka, nor in a package in {weka_home()}, "
            f"nor on {argument('classpath')}; {hint(name, self._classpath)}"
        )


class _Unloadable(InputError):
    def __init__(self, message: str, thrown: WekaError) -> None:
        super().__init__(message)
        self.thrown = thrown
