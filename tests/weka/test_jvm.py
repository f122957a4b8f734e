import os
import signal
import subprocess
import sys

import pytest

from weka_hnb import InputError
from weka_hnb.weka import jvm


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
        "import os, time, weka_hnb.weka.jvm as jvm; jvm.start()\n"
        f"os.kill(os.getpid(), {number}); time.sleep(60)"
    )
    assert done.returncode == -number


def test_a_jvm_that_the_user_started_is_shared(tmp_path):
    done = python(
        "import weka.core.jvm as jvm, weka_hnb; jvm.start()\n"
        "print(len(weka_hnb.compare('monks-1', 'nb', runs=1).results))",
        WEKA_HOME=str(tmp_path),
        JAVA_TOOL_OPTIONS="-Dweka.packageManager.offline=true",
    )
    assert done.stdout.split() == ["10"], done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-Xmx8gb", "-Xmx8gb"),
        ("-Xmx8", "heap"),
        ("-Xmz8g", "-Xmz8g"),
        ("Xmx8g", "Xmx8g"),
    ],
)
def test_a_mistyped_option_is_named(monkeypatch, options, cause):
    monkeypatch.setenv("WEKA_HNB_JAVA_OPTIONS", options)
    with pytest.raises(InputError, match=f"WEKA_HNB_JAVA_OPTIONS.*{cause}"):
        jvm.java_options()


def test_options_may_quote_a_path(monkeypatch):
    monkeypatch.setenv("WEKA_HNB_JAVA_OPTIONS", r'-Xmx1g -Dplace="C:\My files"')
    assert jvm.java_options()[-2:] == ["-Xmx1g", r"-Dplace=C:\My files"]


def test_our_weka_is_offline_and_away_from_the_users_home():
    manager = jvm.java_class("weka.core.WekaPackageManager")
    assert manager.m_offline
    assert manager.WEKA_HOME.getName() == "weka-home"
