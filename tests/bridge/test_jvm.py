import os
import signal
import subprocess
import sys
import zipfile

import pytest

from weka_hnb.bridge import classic, jvm


def python(program, **env):
    env = {key: value for key, value in {**os.environ, **env}.items() if value is not None}
    return subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True)


def test_weka_leaves_no_noise_and_nothing_in_the_home_folder(tmp_path):
    (tmp_path / "home").mkdir()
    done = python(
        "import weka_hnb; weka_hnb.compare('monks-1', 'weka.classifiers.meta.Bagging', runs=1)",
        WEKA_HNB_JAVA_OPTIONS=f"-Duser.home={tmp_path / 'home'}",
        WEKA_HOME=None,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert list((tmp_path / "home").iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signals_end_the_process_as_they_would_without_java(number):
    done = python(
        "import os, time, weka_hnb.bridge.jvm as jvm; jvm.start()\n"
        f"os.kill(os.getpid(), {number}); time.sleep(60)"
    )
    assert done.returncode == -number


def test_a_jvm_that_the_user_started_is_shared(tmp_path):
    done = python(
        "import weka.core.jvm as jvm, weka_hnb; jvm.start()\n"
        "print(len(weka_hnb.compare('monks-1', 'nb', runs=1).results))",
        WEKA_HOME=str(tmp_path),
    )
    assert done.stdout.split() == ["10"], done.stderr


def test_another_weka_is_not_taken_for_the_classic_one(monkeypatch):
    monkeypatch.setenv("WEKA_HNB_CLASSIC_JAR", str(jvm.weka_jars()[0]))
    with pytest.raises(classic.ClassicJarMissing, match=r"not the jar of Weka 3\.6\.14"):
        classic.find_jar()


def test_a_fetched_jar_must_have_the_pinned_checksum(tmp_path, monkeypatch):
    genuine = classic.find_jar()
    if genuine.name == "weka.jar":
        pytest.skip("Debian's jar is found before any fetch")
    offered = tmp_path / "m2/nz/ac/waikato/cms/weka/weka-stable/3.6.14/weka-stable-3.6.14.jar"
    offered.parent.mkdir(parents=True)
    with zipfile.ZipFile(offered, "w") as forged:
        forged.writestr("weka/core/version.txt", "3.6.14")
    monkeypatch.delenv("WEKA_HNB_CLASSIC_JAR", raising=False)
    monkeypatch.setenv("M2_REPO", str(tmp_path / "m2"))
    monkeypatch.setenv("WEKA_HNB_CACHE", str(tmp_path / "cache"))
    with pytest.raises(classic.ClassicJarMissing, match="wrong checksum"):
        classic.find_jar()
    offered.write_bytes(genuine.read_bytes())
    assert classic.find_jar().parent == tmp_path / "cache"
