"""The Weka package: building it, installing it, and opening an Explorer that has it."""

import json
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from string import Template

from weka_hnb._version import __version__
from weka_hnb.core.errors import InputError
from weka_hnb.core.files import replacing, write_bytes, write_text
from weka_hnb.core.notices import note, warn
from weka_hnb.io.outputs import WEKA_PACKAGE, check_output
from weka_hnb.weka.jars import JarMissing, add_ons, weka_jars
from weka_hnb.weka.jvm import java_command, java_options, run_program

NAME = "weka_hnb"
JAR = f"{NAME}.jar"
DESCRIPTION = "Description.props"
PYTHON_VARIABLE = "WEKA_HNB_PYTHON"


def jar() -> Path:
    path = Path(__file__).with_name(JAR)
    if not path.is_file():
        raise InputError(f"{path} is missing; install weka_hnb again with pip")
    return path


def contents() -> dict[str, bytes]:
    """The package's files, by name. Gradle fills in the same description."""
    template = Template(Path(__file__).with_name(DESCRIPTION).read_text(encoding="ascii"))
    return {JAR: jar().read_bytes(), DESCRIPTION: template.substitute(version=__version__).encode()}


def classifiers() -> list[str]:
    """The full names of the classifiers in the jar."""
    with zipfile.ZipFile(jar()) as archive:
        found = (
            re.fullmatch(r"(weka/classifiers/.*/Py\w+)\.class", entry)
            for entry in archive.namelist()
        )
        return sorted(match[1].replace("/", ".") for match in found if match)


def build(out: Path, force: bool = False) -> Path:
    """Write the zip that Weka's package manager takes, as ``out`` or in that folder."""
    path = out / f"{NAME}-{__version__}.zip" if out.is_dir() else out
    if path.suffix != ".zip":
        raise InputError(f"{out}: name a folder that exists, or a file that ends in .zip")
    check_output(path, WEKA_PACKAGE, force=force)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in contents().items():
            entry = zipfile.ZipInfo(name)  # undated, so that equal contents give equal zips
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def weka_command(*arguments: str, jars: Sequence[Path] = ()) -> list[str]:
    """The command for a main class and its arguments, with ``jars`` added to the class path."""
    return [
        java_command(),
        *java_options(),
        "-cp",
        os.pathsep.join(map(str, [*weka_jars(), *jars])),
        *arguments,
    ]


def open_explorer(file: Path | None) -> None:
    """Wait for an Explorer that has the plugin on its class path, so that nothing is installed."""
    if sys.platform not in ("win32", "darwin") and not os.environ.get("DISPLAY"):
        raise InputError("the Explorer needs a display, but DISPLAY is not set; use a desktop")
    command = weka_command(
        "-Djava.awt.headless=false",  # or a Java that cannot draw would end with status 0
        "weka.gui.explorer.Explorer",
        *([str(file.absolute())] if file else []),
        jars=explorer_jars(),
    )
    python = os.environ.get(PYTHON_VARIABLE) or sys.executable
    environment = {**os.environ, PYTHON_VARIABLE: python}
    if status := subprocess.run(command, env=environment, check=False).returncode:
        raise InputError(
            f"the Explorer ended with status {status}; "
            "it needs a working display and a full Java, not a headless one"
        )


def explorer_jars() -> list[Path]:
    """The plugin, and as much as can be had of what the papers compare with."""
    try:
        return [jar(), *add_ons()]
    except JarMissing as error:
        note(f"the Explorer may lack NBTree, HNB and ChiSquaredAttributeEval: {error}")
        return [jar(), *add_ons(fetch=False)]


def package_folder(home: Path) -> Path:
    return home / "packages" / NAME


def interpreter_record(home: Path) -> Path:
    return home / "props" / f"{NAME}.props"


def install(home: Path) -> None:
    """Install or upgrade the package, and record this Python as the one that trains."""
    _check_worker()
    folder, record, files = package_folder(home), interpreter_record(home), contents()
    folder.mkdir(parents=True, exist_ok=True)
    record.parent.mkdir(exist_ok=True)
    for name, content in files.items():
        write_bytes(folder / name, content)
    # Not resolved: a virtual environment's python is a link to one that lacks its packages.
    escaped = json.dumps(sys.executable)[1:-1]  # Java's properties have the escapes of JSON
    write_text(record, f"python={escaped}\n")
    if os.environ.get(PYTHON_VARIABLE) not in (None, "", sys.executable):
        warn(f"{PYTHON_VARIABLE} is set, and overrides the recorded Python")
    _check_weka(home)


def uninstall(home: Path) -> bool:
    """Remove the files that ``install`` writes, and say whether there were any."""
    folder = package_folder(home)
    ours = (folder / JAR, folder / DESCRIPTION, interpreter_record(home))
    present = [path for path in ours if path.exists()]
    for path in present:
        path.unlink()
    with suppress(OSError):  # it may hold files that are not the plugin's
        folder.rmdir()
    return bool(present)


def _check_worker() -> None:
    """Weka starts Python in any folder, so a checkout that merely stands here will not do."""
    done = run_program([sys.executable, "-P", "-m", "weka_hnb.plugin.worker"])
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
        warn(f"could not check that Weka finds the classifiers: {error}")
        return
    done = run_program(command, WEKA_HOME=str(home))
    # Its exit status is 0 even when it fails.
    if absent := [name for name in classifiers() if name not in done.stdout.split()]:
        raise InputError(
            f"{package_folder(home)}: installed, but Weka does not find {absent[0]} "
            f"({_last_line(done.stderr)}); check that Java is version 11 or later, "
            "and that the package is not disabled in Weka's package manager"
        )


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2].strip() or "it gave no reason"
