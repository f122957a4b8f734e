"""Putting the package into Weka's home folder, and taking it out."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from weka_hnb.errors import InputError
from weka_hnb.files import replacing, write_text
from weka_hnb.plugin import package
from weka_hnb.plugin.launch import PYTHON_VARIABLE, weka_command

_log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 120


def package_folder(home: Path) -> Path:
    return home / "packages" / package.NAME


def interpreter_record(home: Path) -> Path:
    return home / "props" / f"{package.NAME}.props"


def install(home: Path) -> None:
    """Install or upgrade the package, and record this Python as the one that trains."""
    _check_worker()
    folder, record, contents = package_folder(home), interpreter_record(home), package.contents()
    folder.mkdir(parents=True, exist_ok=True)
    record.parent.mkdir(exist_ok=True)
    for name, content in contents.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
    # Not resolved: a virtual environment's python is a link to one that lacks its packages.
    write_text(record, f"python={property_text(sys.executable)}\n")
    if os.environ.get(PYTHON_VARIABLE) not in (None, "", sys.executable):
        _log.warning("%s is set, and overrides the recorded Python", PYTHON_VARIABLE)
    _check_weka(home)


def uninstall(home: Path) -> bool:
    """Remove the files that ``install`` writes, and say whether there were any."""
    folder = package_folder(home)
    ours = (folder / package.JAR, folder / package.DESCRIPTION, interpreter_record(home))
    present = [path for path in ours if path.exists()]
    for path in present:
        path.unlink()
    if folder.is_dir():
        if any(folder.iterdir()):
            _log.info("%s stays, since it holds files that are not the plugin's", folder)
        else:
            folder.rmdir()
    return bool(present)


def property_text(text: str) -> str:
    """``text`` as a value in a Java properties file, in ASCII."""
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]
    escaped = (chr(unit) if 32 <= unit < 127 else f"\\u{unit:04x}" for unit in units)
    return "".join("\\\\" if piece == "\\" else piece for piece in escaped)


def _check_worker() -> None:
    """Weka starts Python in any folder, so a checkout that merely stands here will not do."""
    done = _run([sys.executable, "-P", "-m", "weka_hnb.plugin.worker"])
    if done.returncode:
        raise InputError(
            f"{sys.executable} cannot start the worker ({_last_line(done.stderr)}); "
            "install weka_hnb in it with pip"
        )


def _check_weka(home: Path) -> None:
    # Asked for an ambiguous name, weka.Run lists the classes that match it.
    search = ("-match-anywhere", "-do-not-prompt-if-multiple-matches", "classifiers.bayes.Py")
    try:
        command = weka_command("-Djava.awt.headless=true", "weka.Run", *search)
    except InputError as error:
        # Weka's own installers bring a Java that is not on the PATH.
        _log.warning("could not check that Weka finds the classifiers: %s", error)
        return
    done = _run(command, WEKA_HOME=str(home))
    # Its exit status is 0 even when it fails.
    if absent := [name for name in package.classifiers() if name not in done.stdout.split()]:
        raise InputError(
            f"{package_folder(home)}: installed, but Weka does not find {absent[0]} "
            f"({_last_line(done.stderr)}); check that Java is version 11 or later, "
            "and that the package is not disabled in Weka's package manager"
        )


def _run(command: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env={**os.environ, **variables},
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(
            f"{command[0]} did not answer within {_PATIENCE_SECONDS} seconds; check that it runs"
        ) from error


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2].strip() or "it gave no reason"
