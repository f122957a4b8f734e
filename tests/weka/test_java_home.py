"""The rule for finding Java, on folders that look like one."""

import os
import sys

import pytest

from weka_hnb.weka import java_home
from weka_hnb.weka.java_home import NoJava, find_home

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="its launchers are shell scripts")


def script(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def java(home, version="17.0.2", programs=("java", "javac")):
    for program in programs:
        script(home / "bin" / program)
    script(home / "lib/server/libjvm.so")
    (home / "release").write_text(f'JAVA_VERSION="{version}"\n')
    return home


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(java_home, "_usual_places", lambda: [(tmp_path / "usual", "*")])
    return lambda *folders: monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))


@pytest.mark.parametrize("program", ["java", "javac"])
def test_java_home_then_the_path_then_the_newest(tmp_path, monkeypatch, on_path, program):
    named, found = java(tmp_path / "named"), java(tmp_path / "found", "11")
    java(tmp_path / "usual/a", "17")
    newest = java(tmp_path / "usual/b", "21.0.1")
    on_path(tmp_path)
    assert find_home(program) == newest
    (tmp_path / "java").symlink_to(found / "bin/java")
    assert find_home(program) == found
    monkeypatch.setenv("JAVA_HOME", f'"{named}"')
    assert find_home(program) == named


def test_a_version_managers_script_is_asked_for_its_java(tmp_path, on_path):
    behind = java(tmp_path / "my jdk")
    on_path(script(tmp_path / "x/shims/java", f"echo '    java.home = {behind}' >&2").parent)
    assert find_home() == behind


def test_the_stub_of_a_mac_is_no_java(tmp_path, on_path):
    on_path(script(tmp_path / "usr/bin/java", "echo 'No Java runtime present' >&2; exit 1").parent)
    with pytest.raises(NoJava, match="Java was not found; install a JDK"):
        find_home()


def test_an_old_java_or_one_without_a_compiler_is_passed_over(tmp_path, on_path):
    on_path(java(tmp_path / "old", "1.8.0_392") / "bin")
    with pytest.raises(NoJava, match="old is version 8"):
        find_home()
    runtime, kit = java(tmp_path / "jre", programs=["java"]), java(tmp_path / "jdk")
    on_path(runtime / "bin", kit / "bin")
    assert (find_home(), find_home("javac")) == (runtime, kit)


def test_a_wrong_java_home_is_named(tmp_path, monkeypatch, on_path):
    on_path(java(tmp_path / "good") / "bin")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "good/bin"))
    with pytest.raises(NoJava, match=r"JAVA_HOME names .*bin, which is not the top folder"):
        find_home()
