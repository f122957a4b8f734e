import sys
import zipfile

from tests.commands import refusal, run
from tests.plugin.wekas import settings, weka
from weka_hnb import __version__
from weka_hnb.plugin import install

SEARCH = ("weka.Run", "-match-anywhere", "-do-not-prompt-if-multiple-matches", "bayes.Py")


def test_install_records_this_python(home):
    record = (home / "props" / "weka_hnb.props").read_text(encoding="ascii")
    assert record.encode().decode("unicode_escape") == f"python={sys.executable}\n"


def test_windows_paths_are_escaped_for_java(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "_check_worker", lambda: None)
    monkeypatch.setattr(install, "_check_weka", lambda home: None)
    monkeypatch.setattr("sys.executable", "C:\\users\\Renée 😀")
    install.install(tmp_path)
    recorded = install.interpreter_record(tmp_path).read_text()
    assert recorded == r"python=C:\\users\\Ren\u00e9e \ud83d\ude00" + "\n"


def test_install_upgrades_and_uninstall_spares_other_files(tmp_path):
    folder = tmp_path / "packages" / "weka_hnb"
    others = [folder / "notes.txt", tmp_path / "props" / "Explorer.props"]
    for path in (*others, folder / "weka_hnb.jar"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("older")

    done = run("plugin", "install", env=settings(tmp_path, JAVA_HOME=tmp_path / "no Java"))
    assert "could not check that Weka finds the classifiers" in done.stderr
    assert (folder / "weka_hnb.jar").read_bytes() == install.jar().read_bytes()

    assert "Removed" in run("plugin", "uninstall", env=settings(tmp_path)).stdout
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == set(others)
    others[0].unlink()
    assert not install.uninstall(tmp_path)
    assert not folder.exists()


def test_install_notices_that_weka_loads_no_packages(tmp_path):
    (tmp_path / "props").mkdir()
    (tmp_path / "props/PackageManager.props").write_text("weka.packageManager.loadPackages=false")
    assert "Weka does not find" in refusal("plugin", "install", env=settings(tmp_path))


def test_wekas_package_manager_takes_the_zip(tmp_path):
    run("plugin", "build", cwd=tmp_path)
    archive, home = tmp_path / f"weka_hnb-{__version__}.zip", tmp_path / "home"
    with zipfile.ZipFile(archive) as opened:
        assert f"Version={__version__}" in opened.read("Description.props").decode().splitlines()
    weka(home, "weka.core.WekaPackageManager", "-offline", "-install-package", archive)
    assert "weka.classifiers.bayes.PyHNB" in weka(home, *SEARCH).stdout


def test_build_refuses_a_place_that_does_not_exist(tmp_path):
    assert "name a folder that exists" in refusal("plugin", "build", "--out", tmp_path / "absent")
    assert "does not exist" in refusal("plugin", "build", "--out", tmp_path / "absent/a.zip")
