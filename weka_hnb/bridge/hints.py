"""What to tell a user who names a Java class that is not there."""

import difflib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from weka_hnb.bridge import jars
from weka_hnb.bridge.libraries import Classes, ClassPath, Library, classes_in, installed_packages

_OUR_PLUGIN = "weka.classifiers.bayes.Py"
_FAMILIES = ("weka.classifiers", "weka.filters", "weka.attributeSelection")
_LEAST_LIKENESS = 0.65
_MOST_SUGGESTED = 3


def hint(name: str, classpath: Classes) -> str:
    """What may help to find a class: the package to install or to mend, and the nearest names."""
    packages, clauses = installed_packages(), []
    libraries = (*ClassPath.of(classpath), *packages.values())
    if package := package_known_to_hold(name):
        how = "again" if package in packages else "with Weka's package manager, or switch it on"
        clauses.append(f"the package {package} holds it: install it {how}")
    elif name.startswith(_OUR_PLUGIN) and "weka_hnb" not in packages:
        clauses.append("our plugin's classifiers come with `weka-hnb plugin install`")
    elif "." in name and (
        deeper := [c for each in libraries for c in each.classes if c.endswith(f".{name}")]
    ):
        folder = deeper[0].removesuffix(f".{name}").replace(".", "/")
        clauses.append(f"--classpath must name the top folder of the classes, {folder}")
    if not clauses and (nearest := _nearest(name, libraries)):
        clauses.append(f"did you mean {' or '.join(nearest)}?")
    broken = (f"{each.title} is broken: {each.fault}" for each in packages.values() if each.fault)
    return "; ".join([*broken, *clauses])


def _nearest(name: str, libraries: Iterable[Library]) -> list[str]:
    at_hand = set().union(*(library.classes for library in libraries))
    at_hand |= classes_in(jars.weka_jars()[0]) or set()
    with suppress(jars.JarMissing):
        if classic := jars.CLASSIC.local():
            at_hand |= classes_in(classic) or set()
    families = tuple(filter(name.startswith, _FAMILIES)) or _FAMILIES
    matcher = difflib.SequenceMatcher(b=name.rpartition(".")[2].casefold())
    scored = []
    for known in at_hand | set(_known_packages()):
        if "$" not in known and (known.startswith(families) or not known.startswith("weka.")):
            place, _, simple = known.rpartition(".")
            matcher.set_seq1(simple.casefold())
            if (score := matcher.ratio()) >= _LEAST_LIKENESS:
                scored.append((-score - 0.05 * name.startswith(f"{place}."), known))
    return [
        known if known in at_hand else f"{known} (in the package {_known_packages()[known]})"
        for score, known in sorted(scored)[:_MOST_SUGGESTED]
        if score <= min(scored)[0] + 0.1 and known != name
    ]


def package_known_to_hold(name: str) -> str | None:
    return _known_packages().get(name)


@cache
def _known_packages() -> dict[str, str]:
    """python-weka-wrapper3's list of the classes in Weka's official packages."""
    listed = jars.weka_jars()[0].with_name("pkg_suggestions.csv")
    lines = listed.read_text(encoding="utf-8").split() if listed.is_file() else []
    return {name: package for package, _, name in (line.partition(",") for line in lines)}
