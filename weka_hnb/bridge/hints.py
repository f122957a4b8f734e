"""What to tell a user who names a Java class that is not there."""

import difflib
from contextlib import suppress
from functools import cache

from weka_hnb.bridge import jars
from weka_hnb.bridge.libraries import Classes, ClassPath, classes_in, installed_packages

_OUR_PLUGIN = "weka.classifiers.bayes.Py"
_FAMILIES = ("weka.classifiers", "weka.filters", "weka.attributeSelection")
_LEAST_LIKENESS = 0.65
_MOST_SUGGESTED = 3


def hint(name: str, classpath: Classes) -> str:
    """What may help to find a class: the package to install or to mend, or the nearest names."""
    packages, on_path = installed_packages(), ClassPath.of(classpath)
    own = {each for library in on_path for each in library.classes}
    if package := package_known_to_hold(name):
        how = "again" if package in packages else "with Weka's package manager, or switch it on"
        advice = f"the package {package} holds it: install it {how}"
    elif name.startswith(_OUR_PLUGIN) and "weka_hnb" not in packages:
        advice = "our plugin's classifiers come with `weka-hnb plugin install`"
    elif "." in name and any(c.endswith(f".{name}") or name.endswith(f".{c}") for c in own):
        advice = f"--classpath must name the folder that holds {name.partition('.')[0]}"
    elif nearest := _nearest(name, own.union(*(each.classes for each in packages.values()))):
        advice = f"did you mean {' or '.join(nearest)}?"
    else:
        advice = "for a Java class, name its jar or folder with --classpath"
    broken = (f"{each.title} is broken: {each.fault}" for each in packages.values() if each.fault)
    return "; ".join([*broken, advice])


def _nearest(name: str, added: set[str]) -> list[str]:
    wekas = set(classes_in(jars.weka_jars()[0]) or ())
    with suppress(jars.JarMissing):
        if classic := jars.CLASSIC.local():
            wekas |= classes_in(classic) or set()
    families = tuple(filter(name.startswith, _FAMILIES)) or _FAMILIES
    official = {each for each in (*wekas, *_known_packages()) if each.startswith(families)}
    # A name from elsewhere is a slip for one of Weka's only if they end alike.
    least_official = _LEAST_LIKENESS if name.startswith(("weka.", ".")) or "." not in name else 1
    matcher, scored = difflib.SequenceMatcher(b=name.rpartition(".")[2].casefold()), []
    for known in (added | official) - {name}:
        place, _, simple = known.rpartition(".")
        matcher.set_seq1(simple.casefold())
        least = _LEAST_LIKENESS if known in added else least_official
        if "$" not in known and (likeness := matcher.ratio()) >= least:
            scored.append((-likeness - 0.05 * name.startswith(f"{place}."), known))
    at_hand = added | wekas
    return [
        known if known in at_hand else f"{known} (in the package {_known_packages()[known]})"
        for score, known in sorted(scored)[:_MOST_SUGGESTED]
        if score <= min(scored)[0] + 0.1
    ]


def package_known_to_hold(name: str) -> str | None:
    return _known_packages().get(name)


@cache
def _known_packages() -> dict[str, str]:
    """python-weka-wrapper3's list of the classes in Weka's official packages."""
    listed = jars.weka_jars()[0].with_name("pkg_suggestions.csv")
    lines = listed.read_text(encoding="utf-8").split() if listed.is_file() else []
    return {name: package for package, _, name in (line.partition(",") for line in lines)}
