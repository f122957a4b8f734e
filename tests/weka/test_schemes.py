"""Finding the code behind a Weka command line: in packages, on a class path, or nowhere."""

import os
import shutil
import socket

import numpy as np
import pytest

from tests.study.studies import write_arff
from tests.weka import added_code as code
from weka_hnb import InputError
from weka_hnb.study.adapters.stock import Stock
from weka_hnb.weka import jars, jvm, lookup
from weka_hnb.weka.evaluators import Evaluator
from weka_hnb.weka.instances import load_arff
from weka_hnb.weka.libraries import ClassPath
from weka_hnb.weka.schemes import StockTrial

NB, META = "weka.classifiers.bayes.NaiveBayes", "weka.classifiers.meta"


@pytest.fixture(scope="module")
def classic_jar():
    return jars.CLASSIC.find()


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache ć")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, cache, classic_jar):
    jvm.start()  # with the usual cache, which outlives this module
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WEKA_HNB_CACHE", str(cache))
    monkeypatch.setenv("WEKA_HNB_CLASSIC_JAR", str(classic_jar))
    return tmp_path / "home"


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twice ć")
    return code.tilted(folder, LastIsBest=code.LAST_IS_BEST, DropFirst=code.DROP_FIRST)


@pytest.fixture(scope="module")
def thrice(tmp_path_factory):
    return code.tilted(tmp_path_factory.mktemp("thrice"), "OtherNB", 3)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return load_arff(write_arff(tmp_path_factory.mktemp("data") / "plants.arff"))


def predicted(table, name, flags="", classpath=None):
    trial = StockTrial(Stock.of(name, flags, classpath).code, table, table)
    trial.fit()
    return trial.predict()


def expected(table, factor):
    odds = predicted(table, NB) * [factor, 1, 1]
    return pytest.approx(odds / odds.sum(axis=1, keepdims=True))


def test_a_class_path_in_each_spelling(table, twice, tmp_path):
    own = code.jar_of(tmp_path / "jars/lab.jar", twice, "org/lab/*.class")
    library = code.jar_of(tmp_path / "jars/tilt lib.jar", twice, "org/lib/*.class")
    naming = code.jar_of(
        tmp_path / "main.jar", twice, "org/lab/*.class", "Class-Path: jars/tilt%20\n lib.jar no.jar"
    )
    pair = f"{own}{os.pathsep}{library}"
    for classpath in (twice, [own, library], pair, own.parent, own.parent / "*", naming):
        assert lookup.is_added("org.lab.MyNB", classpath)
        assert predicted(table, "org.lab.MyNB", "", classpath) == expected(table, 2)
    assert not lookup.is_added("org.lab.MyNB", None)


def test_two_packages_each_keep_their_own_library(table, home, twice, thrice):
    code.install(home, "two", twice)
    code.install(home, "three", thrice)
    flags = "-B org.lab.MyNB -B org.lab.OtherNB"
    both = (predicted(table, "org.lab.MyNB") + predicted(table, "org.lab.OtherNB")) / 2
    assert predicted(table, "org.lab.OtherNB") == expected(table, 3)
    assert predicted(table, f"{META}.Vote", flags) == pytest.approx(both)
    origin = Stock.of(f"{META}.Vote", flags).origin
    assert (
        f"Vote from Weka {jars.bundled_version()}; org.lab.MyNB from the package two 1.2.3"
        in origin
    )


def test_a_package_uses_those_that_it_depends_on(table, home, twice):
    shutil.rmtree(code.install(home, "mine", twice, ", \\\n base (>=1.0.0|<2.0.0)") / "lib")
    with pytest.raises(InputError, match=r"mine 1\.2\.3 needs the package base"):
        Stock.of("org.lab.MyNB")
    code.jar_of(code.describe(home, "base") / "lib/tilt.jar", twice, "org/lib/*.class")
    assert predicted(table, "org.lab.MyNB") == expected(table, 2)


def test_a_class_of_ones_own_may_extend_a_packages(table, home, twice, tmp_path):
    code.install(home, "base", twice)
    folder = code.compiled(
        tmp_path / "own",
        f"{jars.weka_jars()[0]}{os.pathsep}{twice}",
        Heir="package me; public class Heir extends org.lab.MyNB {}",
    )
    jar = code.jar_of(tmp_path / "heir.jar", folder, "me/*.class")
    assert predicted(table, "me.Heir", "", jar) == expected(table, 2)


def test_a_packages_filters_and_evaluators_come_along(table, home, twice):
    code.install(home, "mine", twice)
    remove = '"weka.filters.unsupervised.attribute.Remove -R'
    first_gone = predicted(table, f"{META}.FilteredClassifier", f'-F {remove} 1" -W {NB}')
    filtered = predicted(table, f"{META}.FilteredClassifier", f"-F org.lab.DropFirst -W {NB}")
    ranker = '-E org.lab.LastIsBest -S "weka.attributeSelection.Ranker -N 3"'
    selected = predicted(table, f"{META}.AttributeSelectedClassifier", f"{ranker} -W {NB}")
    np.testing.assert_allclose([filtered, selected], [first_gone, first_gone])
    order, _ = Evaluator.of("org.lab.LastIsBest").run(table)
    assert order.tolist() == [3, 2, 1, 0]


def test_short_names_stay_pinned_and_full_names_follow_what_is_installed(home, tmp_path):
    source = f"package weka.classifiers.bayes; public class HNB extends {NB} {{}}"
    before = Stock.of("weka-hnb")
    assert Stock.of("weka.classifiers.bayes.HNB").fingerprint == before.fingerprint
    jar = code.jar_of(
        code.describe(home, "hiddenNaiveBayes") / "hnb.jar",
        code.compiled(tmp_path / "c", HNB=source),
    )
    assert Stock.of("weka-hnb", "", jar).fingerprint == before.fingerprint
    assert before.origin == "weka.classifiers.bayes.HNB from Weka 3.6.14"
    assert "package hiddenNaiveBayes" in Stock.of("weka.classifiers.bayes.HNB").origin

    jar.write_bytes(jar.read_bytes()[:99])
    assert Stock.of("weka-hnb").code == before.code
    with pytest.raises(InputError, match=r"hiddenNaiveBayes 1\.2\.3 is broken: .*hnb\.jar"):
        Stock.of("weka.classifiers.bayes.HNB")

    stream = jvm.java_class("java.io.FileOutputStream")(str(home / "packages/doNotLoad.ser"))
    with jvm.java_class("java.io.ObjectOutputStream")(stream) as out:
        out.writeObject(jvm.java_class("java.util.HashSet")(["hiddenNaiveBayes"]))
    assert Stock.of("weka.classifiers.bayes.HNB").code == before.code


def test_only_a_change_of_code_changes_the_fingerprint(table, twice, thrice, tmp_path):
    folder = shutil.copytree(twice, tmp_path / "work")
    before = Stock.of("org.lab.MyNB", "", folder).fingerprint
    (folder / "results.csv").write_text("a study's output")
    assert Stock.of("org.lab.MyNB", "", folder).fingerprint == before
    assert Stock.of(NB, "", folder).fingerprint == Stock.of("weka-nb").fingerprint
    shutil.copy(thrice / "org/lib/Tilt.class", folder / "org/lib")
    assert Stock.of("org.lab.MyNB", "", folder).fingerprint != before
    assert predicted(table, "org.lab.MyNB", "", folder) == expected(table, 3)


def test_a_class_written_for_weka_3_6_runs_there(table, classic_jar, tmp_path):
    source = """public class Old extends weka.classifiers.Classifier {
      public void buildClassifier(weka.core.Instances data) {}
      public double classifyInstance(weka.core.Instance row) { return 1; } }"""
    folder = code.compiled(tmp_path / "old", classic_jar, Old=source)
    assert Stock.of("Old", "", folder).origin.endswith("on Weka 3.6.14")
    assert predicted(table, f"{META}.Bagging", "-W Old", folder)[0].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("name", "flags", "said"),
    [
        ("weka.classifiers.trees.J49", "", r"did you mean weka\.classifiers\.trees\.J48\?"),
        ("weka.classifiers.bayes.J48", "", r"did you mean weka\.classifiers\.trees\.J48\?"),
        ("weka.classifiers.trees.ExtraTree", "", "the package extraTrees holds it"),
        ("weka.classifiers.trees.ExtraTre", "", r"ExtraTree \(in the package extraTrees\)"),
        ("weka.classifiers.bayes.PyHNB", "", "plugin install"),
        (f"{META}.Bagging", "-W org.lab.MyNb", r"MyNb is in neither.*mean org\.lab\.MyNB"),
        (f"{META}.Bagging", "-W org.lab.DropFirst", "cannot use org.lab.DropFirst"),
        ("org.lab.Nope", "", "nor on classpath=; for a Java class, name its jar"),
        ("org.lab.DropFirst", "", "is not a classifier"),
        ("org.lab.MyNB", "-Q", "refuses '-Q'"),
        ("weka-j48", '-C "', "refuses"),
        (
            f"{META}.RandomizableFilteredClassifier",
            "-W weka.classifiers.bayes.AODE",
            "needs Weka 3.6.14, which lacks .*averagedOneDependenceEstimators",
        ),
    ],
)
def test_what_cannot_run_is_explained(twice, name, flags, said):
    with pytest.raises(InputError, match=said):
        Stock.of(name, flags, twice)


def test_a_faulty_class_path_is_explained(table, twice, tmp_path):
    (tmp_path / "text.jar").write_text("not found")
    (tmp_path / "empty").mkdir()
    for name, said in {
        "no.jar": "no such jar",
        "text.jar": "not a whole",
        "empty": "javac",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{said}"):
            ClassPath.of(tmp_path / name)
    shutil.copytree(twice, tmp_path / "project/build")
    for folder in (tmp_path / "project", twice / "org/lab"):
        with pytest.raises(InputError, match="must name the folder that holds org"):
            Stock.of("org.lab.MyNB", "", folder)
    alone = code.jar_of(tmp_path / "lab.jar", twice, "org/lab/*.class")
    with pytest.raises(jvm.WekaError, match=r"needs the class org\.lib\.Tilt"):
        predicted(table, "org.lab.MyNB", "", alone)


def test_a_broken_package_is_named_and_harms_no_other(table, home, twice):
    code.install(home, "good", twice)
    (code.describe(home, "bad") / "bad.jar").write_text("cut")
    assert predicted(table, "org.lab.MyNB") == expected(table, 2)
    with pytest.raises(InputError, match=r"bad 1\.2\.3 is broken: .*bad\.jar is not a whole jar"):
        Stock.of("weka.classifiers.trees.InBad")


def test_the_settings_in_the_users_home_cannot_send_weka_online(home, twice, request):
    deaf = socket.socket()  # where Weka would go instead, should this test fail
    request.addfinalizer(deaf.close)
    deaf.bind(("127.0.0.1", 0))
    (home / "props").mkdir(parents=True)
    (home / "props/PackageManager.props").write_text(
        "weka.packageManager.offline=false\n"
        f"weka.core.wekaPackageRepositoryURL=http://127.0.0.1:{deaf.getsockname()[1]}\n"
    )
    code.jar_of(code.install(home, "mine", twice) / "lib/unique.jar", home, manifest=f"A: {home}")
    loader = Stock.of("org.lab.MyNB").code.make().getClass().getClassLoader()
    manager = loader.loadClass("weka.core.WekaPackageManager")
    assert manager.getField("m_offline").get(None)
    assert str(manager.getField("WEKA_HOME").get(None)) == str(home)
