"""Each export of a frozen model is what a release wrote. Change a golden file only on purpose."""

import re
from pathlib import Path

import numpy as np
import onnxruntime
import openpyxl
import pytest

from weka_hnb import Model

GOLDEN = Path(__file__).with_name("golden")
MODELS = {
    "card": GOLDEN.parents[1] / "scoring/version_3/card.model",
    "scorecard": GOLDEN.parents[1] / "scoring/version_3/scorecard.model",
    "nb": GOLDEN.parents[1] / "compat/release_1_1/nb.model",
    "tan": GOLDEN.parents[1] / "compat/release_1_1/tan.model",
}
EXPORTS = {
    "card-sqlite.sql": {"sql": "sqlite", "table": "t", "reasons": "both"},
    "card-postgresql.sql": {"sql": "postgresql", "table": "t"},
    "scorecard-duckdb.sql": {"sql": "duckdb", "table": "t", "reasons": "for"},
    "tan-duckdb.sql": {"sql": "duckdb", "table": "t"},
    "card.pmml": {},
    "nb.pmml": {},
    "card.toml": {},
    "card.xlsx": {},
    "nb.xlsx": {},
}


def exported(name, folder, **options):
    Model.load(MODELS[re.split("[-.]", name)[0]]).export(folder / name, **options)
    return folder / name


def as_text(path):
    """Without the release's number, or the last digits, which differ between machines."""
    if path.suffix == ".xlsx":
        rows = (row for sheet in openpyxl.load_workbook(path) for row in sheet.values)
        text = "".join(f"{[cell for cell in row if cell is not None]}\n" for row in rows)
    else:
        text = re.sub('weka_hnb" version="[^"]*"', 'weka_hnb"', path.read_text("utf-8"))
    return re.sub(r"\d\.\d{12,}", lambda number: f"{float(number[0]):.10f}", text)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_its_golden_file(name, tmp_path):
    found = as_text(exported(name, tmp_path, **EXPORTS[name]))
    assert found == (GOLDEN / f"{name}.txt").read_text("utf-8")


@pytest.mark.parametrize("name", ["card.onnx", "scorecard.onnx"])
def test_a_graph_answers_as_its_golden_one(name, tmp_path):
    old, new = map(onnxruntime.InferenceSession, (GOLDEN / name, exported(name, tmp_path)))
    lines = Model.load(MODELS[name.removesuffix(".onnx")]).tables()
    random, feed = np.random.default_rng(0), {}
    for each in old.get_inputs():
        labels = " or ".join(lines.band[lines.column == each.name]).split(" or ")
        feed[each.name] = random.choice([np.nan, *range(-1, 100)], 300)
        if each.type == "tensor(string)":
            feed[each.name] = random.choice(["", *labels], 300).astype(object)
    for found, expected in zip(new.run(None, feed), old.run(None, feed), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)
