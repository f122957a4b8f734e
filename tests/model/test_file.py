import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.estimators.cases import cases
from weka_hnb import InputError, load_model
from weka_hnb import forms as form
from weka_hnb.learners.registry import parse_learner
from weka_hnb.model.file import read_model, write_model
from weka_hnb.model.model import fit_model
from weka_hnb.table.frames import table_of_frame

FROZEN = Path(__file__).with_name("version_1")
EXPECTED = json.loads((FROZEN / "expected.json").read_text())
TABLE = table_of_frame(pd.concat(cases(0), axis=1), "/home/someone/cases.csv")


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


def rewrite(path, change):
    document = document_of(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(document)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(document)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("name", EXPECTED["log_probabilities"])
def test_files_of_version_1_still_give_their_scores(name):
    scores = load_model(FROZEN / f"{name}.model").predict_log_proba(pd.DataFrame(EXPECTED["rows"]))
    assert_allclose(scores, EXPECTED["log_probabilities"][name], atol=1e-10)


def test_the_frozen_files_cover_every_shape():
    documents = json.dumps([document_of(path) for path in FROZEN.glob("*.model")])
    assert all(
        f'"shape": "{shape}"' in documents for shape in set(form.__all__) - {"Form", "Pairs"}
    )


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
        (lambda d: d.update(version=3), "format version 3, newer than the 2 .* upgrade"),
        (lambda d: d.update(format="other"), "not a weka_hnb model"),
        (lambda d: d["schema"]["attributes"][0]["labels"].append("more"), "damaged"),
        (lambda d: d["class_weights"].pop(), "damaged"),
        (lambda d: d["fitted"]["form"].update(log_prior=0), "damaged"),
        (lambda d: d.pop("fitted"), "damaged"),
    ],
)
def test_newer_and_inconsistent_files_are_refused(path, change, message):
    rewrite(path, change)
    with pytest.raises(InputError, match=message):
        read_model(path)


def test_a_save_that_fails_midway_leaves_the_old_model_whole(model, path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="pickle"):
        write_model(replace(model, value_weights=np.array([None])), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
