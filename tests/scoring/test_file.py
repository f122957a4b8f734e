import gzip
import io
import json
import pickle
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.estimators.cases import cases
from weka_hnb import InputError, Model, load_model, train
from weka_hnb.io.read import read_table
from weka_hnb.learners.training import fit_model
from weka_hnb.registry import parse_learner
from weka_hnb.scoring.file import VERSION, read_model, write_model
from weka_hnb.scoring.profile import TrainingProfile
from weka_hnb.scoring.terms import Lookups

FROZEN = Path(__file__).parent
SHAPES = {"Average", "Blend", "Lookups", "Mixtures", "Pairs", "Product", "Tree", "Vote"}
TABLE = read_table(pd.concat(cases(0), axis=1), name="/home/someone/cases.csv")


@pytest.fixture
def model():
    return fit_model(TABLE, parse_learner("nb:bins=2"))


@pytest.fixture
def path(model, tmp_path):
    write_model(model, tmp_path / "m.model")
    return tmp_path / "m.model"


def document_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_up(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def rewrite(path, change):
    document = document_of(path)
    change(document)
    zip_up(path, members_of(path) | {"model.json": json.dumps(document)})


def npy(array, **header):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        stream, np.lib.format.header_data_from_array_1_0(array) | header
    )
    return stream.getvalue() + array.tobytes("A")


@pytest.mark.parametrize(
    "frozen", sorted(FROZEN.glob("version_*/*.model")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_frozen_files_still_give_their_scores(frozen):
    expected = json.loads(frozen.with_name("expected.json").read_text())
    scores = load_model(frozen).predict_log_proba(pd.DataFrame(expected["rows"]))
    assert_allclose(scores, expected["log_probabilities"][frozen.stem], atol=1e-10)


@pytest.mark.parametrize(
    ("version", "later_shapes"),
    [(1, {"Pairs", "Blend", "Tree"}), (2, {"Blend", "Tree"}), (3, set()), (4, set())],
)
def test_the_frozen_files_cover_every_shape(version, later_shapes):
    documents = [document_of(path) for path in FROZEN.glob(f"version_{version}/*.model")]
    assert {document["version"] for document in documents} == {version}
    for shape in SHAPES - later_shapes:
        assert f'"shape": "{shape}"' in json.dumps(documents)


def test_frozen_files_keep_their_learners_options_and_what_train_found():
    assert load_model(FROZEN / "version_1/hnb.model").bins == 3
    assert load_model(FROZEN / "version_2/scorecard.model").cuts == {"age": [35, 45]}
    trained = read_model(FROZEN / "version_2/command.model")
    assert trained.positive == "leaves"
    assert TrainingProfile.of(trained).held_out
    assert trained.estimate


def test_a_frozen_card_keeps_its_points_and_its_frozen_settings_still_apply():
    card = Model.load(FROZEN / "version_3/card.model")
    assert (
        card.rank(FROZEN / "version_3/new.csv").to_frame().points.tolist()
        == json.loads((FROZEN / "version_3/expected.json").read_text())["points"]
    )
    again = train(pd.concat(cases(5, 600, 0.1), axis=1), settings=FROZEN / "version_3/card.toml")
    assert set(again.tables().band) == set(card.tables().band)


def test_a_file_holds_the_whole_model_and_no_folder_name(model, path):
    read = read_model(path)
    assert (read.learner, read.schema) == (model.learner, model.schema)
    assert (read.provenance["source"], read.provenance["rows"]) == ("cases.csv", 200)
    X, y = cases(0)
    assert_array_equal(read.value_weights[:3], pd.crosstab(X.plan, y))
    assert b"someone" not in path.read_bytes()


def test_a_file_cut_anywhere_is_refused(path):
    content = path.read_bytes()
    for length in range(0, len(content), 37):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match=r"m\.model: not a weka_hnb model, or a damaged one"):
            read_model(path)


def test_a_flipped_bit_is_refused_or_changes_nothing(model, path):
    content, codes = path.read_bytes(), model.schema.encode(TABLE)
    for place in range(0, len(content), 7):
        damaged = bytearray(content)
        damaged[place] ^= 1 << place % 8
        path.write_bytes(damaged)
        try:
            read = read_model(path)
        except InputError:
            continue
        assert read.schema == model.schema
        assert_array_equal(read.fitted.log_scores(codes), model.fitted.log_scores(codes))


def test_foreign_files_are_refused(tmp_path):
    (tmp_path / "pickled").write_bytes(pickle.dumps({"format": "weka_hnb model"}))
    np.savez(tmp_path / "arrays.npz", a=[1])
    for name in ("pickled", "arrays.npz"):
        with pytest.raises(InputError, match="not a weka_hnb model"):
            read_model(tmp_path / name)
    with pytest.raises(InputError, match="absent: No such file"):
        read_model(tmp_path / "absent")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=VERSION + 1), f"newer than the {VERSION} .* upgrade"),
        (lambda d: d.update(format="other"), "not a weka_hnb model"),
        (lambda d: d["schema"]["attributes"][0]["labels"].append("more"), "damaged"),
        (lambda d: d["class_weights"].pop(), "damaged"),
        (lambda d: d["fitted"]["form"].update(log_prior=0), "damaged"),
        (lambda d: d.pop("fitted"), "damaged"),
        (lambda d: d["fitted"]["form"]["parts"].extend(d["fitted"]["form"]["parts"]), "damaged"),
        (lambda d: d["fitted"].update(form=d["fitted"]["form"]["parts"][0]), "damaged"),
        (lambda d: d["schema"]["attributes"][1].update(cuts=[float("nan")]), "damaged"),
        (
            lambda d: d["estimator"].update(
                classes=["a", "b"],
                class_dtype="U500000000",
                by_name=True,
                categorical_features=None,
            ),
            "damaged",
        ),
    ],
)
def test_newer_and_inconsistent_files_are_refused(path, change, message):
    rewrite(path, change)
    with pytest.raises(InputError, match=message):
        read_model(path)


@pytest.mark.parametrize("shape", [(2**40,), (0, 2**62), (-1,), (3,)])
def test_an_array_header_is_not_trusted(path, shape):
    zip_up(path, members_of(path) | {"0.npy": npy(np.empty(0, int), shape=shape)})
    with pytest.raises(InputError, match="damaged"):
        read_model(path)


def test_a_file_zipped_again_opens_unless_it_would_swell(model, path):
    members = members_of(path)
    zip_up(path, members, zipfile.ZIP_DEFLATED)
    assert read_model(path).schema == model.schema
    zip_up(path, members | {"0.npy": npy(np.zeros(3 << 20))}, zipfile.ZIP_DEFLATED)
    with pytest.raises(InputError, match="compressed by more than 16 MB"):
        read_model(path)


@pytest.mark.parametrize("name", ["aode", "boosted-nb", "kdb", "scorecard", "tuned-hnb"])
def test_any_one_array_of_another_shape_or_type_is_refused(name, tmp_path):
    members = members_of(FROZEN / f"version_2/{name}.model")
    for key in sorted(set(members) - {"model.json"}):
        array = np.load(io.BytesIO(members[key]))
        for changed in (array[None], array + np.nan)[: 1 + bool(array.size)]:
            zip_up(tmp_path / "m", members | {key: npy(changed)})
            with pytest.raises(InputError, match="damaged"):
                read_model(tmp_path / "m")


def test_parents_whose_table_size_wraps_round_are_refused():
    sizes, parents = np.full(9, 255), np.full((9, 8), -1)
    parents[0] = range(1, 9)
    assert not Lookups(sizes, parents, np.zeros((8 * 256, 2))).fits(2)


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["training_profile"]["columns"].reverse(),
        lambda d: d["training_profile"]["columns"][0]["common"].append(99),
        lambda d: d["training_profile"]["score"]["counts"].pop(),
        lambda d: d["training_profile"].update(scored_class=2),
        lambda d: d["estimate"].update(auc="high"),
        lambda d: d.update(positive="absent"),
    ],
)
def test_what_train_found_is_checked_too(tmp_path, change):
    path = Path(shutil.copy(FROZEN / "version_2/command.model", tmp_path))
    rewrite(path, change)
    with pytest.raises(InputError, match="damaged"):
        read_model(path)


def test_a_save_that_fails_midway_leaves_the_old_model_whole(model, path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="pickle"):
        write_model(replace(model, value_weights=np.array([None])), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["hnb.model", "hnb.model.gz"])
def test_a_weka_model_is_named_with_the_way_to_score_it(name, tmp_path):
    saved = "java/src/test/resources/weka/classifiers/bayes/format-3/PyHNB.model"
    content = (Path(__file__).parents[2] / saved).read_bytes()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    with pytest.raises(InputError, match=f"this is a Weka model.*weka.Run CLASSIFIER -l {name} -T"):
        read_model(tmp_path / name)
