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
    subject, can_run = "Weka", False
    try:
        findings[subject] = f"{jars.bundled_version()}, {jars.weka_jars()[0]}"
        subject = "Java"
        findings[subject] = ", ".join(map(jvm.java_property, ("java.version", "java.home")))
        can_run = True
    except InputError as error:
        findings[subject] = f"missing: {error}"
    findings |= {
        "classic Weka": _classic(),
        "add-ons": _add_ons(),
        "packages": _packages(),
        "Dask": _dask(),
        "cache": str(cache_folder()),
    }
    return findings, can_run


def _classic() -> str:
    try:
        jar = jars.CLASSIC.local()
    except InputError as error:
        return f"missing: {error}"
    if jar is None:
        when = "fetched when AODE, NBTree or HNB is first used"
        return f"missing: {when}; offline, {jars.CLASSIC.remedy}"
    return f"{jars.CLASSIC.version}, {jar}"


def _add_ons() -> str:
    if absent := [jar.name for jar in jars.ADD_ONS if not jar.local()]:
        return f"missing: {', '.join(absent)}; fetched into the cache when the Explorer opens"
    return ", ".join(jar.name for jar in jars.ADD_ONS)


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
