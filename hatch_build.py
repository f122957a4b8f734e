"""Compile the Java sources into the jars that the wheel carries, with javac alone.

Run this file to rebuild the jars in a checkout.
"""

import importlib.util
import runpy
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent
JARS = {
    "java/src/bridge": "weka_hnb/weka/bridge.jar",
    "java/src/main": "weka_hnb/plugin/weka_hnb.jar",
}


def weka_jar() -> Path:
    spec = importlib.util.find_spec("weka")
    if spec is None or spec.origin is None:
        raise SystemExit("Building weka_hnb needs python-weka-wrapper3, for its weka.jar.")
    return Path(spec.origin).parent / "lib" / "weka.jar"


def find_javac() -> Path:
    rule = runpy.run_path(str(ROOT / "weka_hnb/weka/java_home.py"))
    try:
        return rule["program_in"](rule["find_home"]("javac"), "javac")
    except rule["NoJava"] as error:
        raise SystemExit(f"Building weka_hnb needs javac, but {error}.") from None


def build_jar(source_set: Path, jar: Path) -> None:
    javac = find_javac()
    with tempfile.TemporaryDirectory() as scratch:
        classes = Path(scratch, "classes")
        options = ["--release", "11", "-encoding", "UTF-8", "-cp", weka_jar(), "-d", classes]
        subprocess.run([javac, *options, *sorted(source_set.rglob("*.java"))], check=True)
        if (source_set / "resources").is_dir():
            shutil.copytree(source_set / "resources", classes, dirs_exist_ok=True)
        # A running JVM may have the old jar open, so the new one takes its place whole.
        fresh = jar.with_suffix(".new.jar")
        with zipfile.ZipFile(fresh, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in sorted(classes.rglob("*")):
                archive.write(path, path.relative_to(classes))
        fresh.replace(jar)


def build_jars() -> None:
    for source_set, jar in JARS.items():
        if (ROOT / source_set).is_dir():
            build_jar(ROOT / source_set, ROOT / jar)


class JarHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_jars()
        build_data["artifacts"] += [f"/{jar}" for jar in JARS.values()]


if __name__ == "__main__":
    build_jars()
