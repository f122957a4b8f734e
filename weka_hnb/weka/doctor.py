"""What this machine has of all that weka_hnb can use. Nothing is downloaded."""

import platform
import sys
from importlib.metadata import PackageNotFoundError, version

from weka_hnb._version import __version__
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import cache_folder
from weka_hnb.weka import jars, jvm, libraries


def examine() -> tuple[dict[str, str], bool]:
    """A finding for each subject, and whether a study can run."""
    findings = {"weka_hnb": __version__, "Python": f"{platform.python_version()}, {sys.executable}"}
    looks = {"Weka": _weka, "Java": _java, "classic Weka": _classic, "add-ons": _add_ons}
    for subject, look in (looks | {"packages": _packages, "Dask": _dask}).items():
        try:
            findings[subject] = look()
        except InputError as error:
            findings[subject] = f"missing: {error}"
    return findings | {"cache": str(cache_folder())}, not findings["Java"].startswith("missing")


def _weka() -> str:
    return f"{jars.bundled_version()}, {jars.weka_jars()[0]}"


def _java() -> str:
    return ", ".join(map(jvm.java_property, ("java.version", "java.home")))


def _classic() -> str:
    if jar := jars.CLASSIC.local():
        return f"{jars.CLASSIC.version}, {jar}"
    return (
        f"missing: fetched when AODE, NBTree or HNB is first used; offline, {jars.CLASSIC.remedy}"
    )


def _add_ons() -> str:
    at_hand = ", ".join(jar.name for jar in jars.add_ons(fetch=False))
    return at_hand or "missing: fetched into the cache when the Explorer opens"


def _packages() -> str:
    found = [
        name + (f" (broken: {package.fault})" if package.fault else "")
        for name, package in libraries.installed_packages().items()
    ]
    return f"{', '.join(found) or 'none'}, in {libraries.weka_home()}"


def _dask() -> str:
    try:
        return version("distributed")
    except PackageNotFoundError:
        return "missing: only --scheduler needs it; install weka_hnb[cluster]"
