"""What this machine has of all that weka_hnb can use. Nothing is downloaded."""

import platform
import sys
from importlib.metadata import PackageNotFoundError, version

from weka_hnb._version import __version__
from weka_hnb.bridge import classic, jvm
from weka_hnb.errors import InputError
from weka_hnb.files import cache_folder


def examine() -> tuple[dict[str, str], bool]:
    """A finding for each subject, and whether a study can run."""
    findings = {"weka_hnb": __version__, "Python": f"{platform.python_version()}, {sys.executable}"}
    subject, can_run = "Weka", False
    try:
        jar = jvm.weka_jars()[0]
        findings[subject] = f"{jvm.weka_version(jar)}, {jar}"
        subject = "Java"
        findings[subject] = f"{jvm.java_version()}, {jvm.java_home()}"
        can_run = True
    except InputError as error:
        findings[subject] = f"missing: {error}"
    findings.update({"classic Weka": _classic(), "Dask": _dask(), "cache": str(cache_folder())})
    return findings, can_run


def _classic() -> str:
    try:
        jar = classic.local_jar()
    except InputError as error:
        return f"missing: {error}"
    if jar is None:
        return f"missing: fetched when AODE, NBTree or HNB is first used; offline, {classic.REMEDY}"
    return f"{classic.VERSION}, {jar}"


def _dask() -> str:
    try:
        return version("distributed")
    except PackageNotFoundError:
        return "missing: only --scheduler needs it; install weka_hnb[cluster]"
