"""Running the bundled Weka as a process of its own."""

import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from weka_hnb.bridge.jars import JarMissing, add_ons, weka_jars
from weka_hnb.bridge.jvm import java_command, java_options
from weka_hnb.errors import InputError
from weka_hnb.plugin import package

PYTHON_VARIABLE = "WEKA_HNB_PYTHON"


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
        return [package.jar(), *add_ons()]
    except JarMissing as error:
        logging.getLogger(__name__).info(
            "the Explorer may lack NBTree, HNB and ChiSquaredAttributeEval: %s", error
        )
        return [package.jar(), *add_ons(fetch=False)]
