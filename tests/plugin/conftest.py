import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.commands import run
from tests.plugin.wekas import QUICK_JAVA, settings
from weka_hnb.weka.jars import weka_jars

DRIVERS = Path(__file__).parents[2] / "java/src/test/java/wekahnb/drivers"


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A new WEKA_HOME with the plugin installed. Tests leave its packages as they are."""
    folder = tmp_path_factory.mktemp("weka") / "Renée's fichiers Weka"
    run("plugin", "install", env=settings(folder))
    return folder


@pytest.fixture(scope="session")
def drivers(tmp_path_factory):
    """A jar of the Java programs that work Weka for these tests."""
    classes = tmp_path_factory.mktemp("drivers")
    options = [f"-J{QUICK_JAVA}", "--release", "11", "-cp", os.fspath(weka_jars()[0])]
    javac = [shutil.which("javac"), *options, "-d", classes, *DRIVERS.glob("*.java")]
    subprocess.run(javac, check=True)
    with zipfile.ZipFile(classes / "drivers.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: wekahnb.drivers.ExplorerUser\n")
        for path in classes.rglob("*.class"):
            jar.write(path, path.relative_to(classes))
    return classes / "drivers.jar"
