import gzip

import numpy as np
import pytest

from weka_hnb import InputError
from weka_hnb.weka.instances import load_arff

HEADER = "@relation r\n@attribute size numeric\n@attribute kind {a,b}\n@data\n"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEADER + "1,a\n2,b,a\n3,a\n", "line 6: more values than attributes"),
        (HEADER + "1,a\n2\n3,a\n", "line 6, attribute 'kind': premature end of line"),
        (HEADER + "1,a\nlarge,b\n", "line 6, attribute 'size': number expected .read 'large'"),
        (HEADER + "{0 1, 1 c}\n", "line 5, attribute 'kind': nominal value not declared"),
        (HEADER + "1,a,{heavy}\n", "line 5: a row's weight"),
        (HEADER + "1,a,{-1}\n", "line 5: a row's weight"),
        (HEADER + "Infinity,a\n", "'size' is infinite in data row 1"),
        ("size,kind\n1,a\n", "line 1: keyword @relation expected"),
        (HEADER.replace("kind", "size"), "not unique"),
    ],
)
def test_a_fault_is_placed(tmp_path, text, complaint):
    (tmp_path / "bad.arff").write_text(text)
    with pytest.raises(InputError, match=f"bad.arff: .*{complaint}"):
        load_arff(tmp_path / "bad.arff")


def test_gzip_and_another_encoding(tmp_path):
    path = tmp_path / "cheese.arff.gz"
    path.write_bytes(
        gzip.compress((HEADER.replace("{a,", "{é,") + "1.5,é\n?,b,{2}\n").encode("cp1252"))
    )
    with pytest.raises(InputError, match=r"line 3 .*encoding="):
        load_arff(path)
    table = load_arff(path, "cp1252")
    assert table.target.labels == ("é", "b")
    np.testing.assert_array_equal(table.columns[0].values, [1.5, np.nan])
    np.testing.assert_array_equal(table.weights, [1, 2])
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="not a whole gzip file"):
        load_arff(path, "cp1252")


@pytest.mark.parametrize("name", ["big.arff", "big.arff.gz"])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [("1," * 51 + "a\n", "line is longer"), ("1,a\n" * 300, "in full"), ("{}\n" * 290, "in full")],
    ids=["line", "size", "sparse"],
)
def test_past_a_limit_a_file_is_refused(tmp_path, monkeypatch, name, rows, cause):
    monkeypatch.setattr("weka_hnb.weka.instances.MOST_LINE_CHARACTERS", 100)
    monkeypatch.setattr("weka_hnb.weka.instances.MOST_EXPANDED_BYTES", 1000)
    header = "@relation r\n@attribute x numeric\n@attribute c {a}\n@data\n"
    pack = gzip.compress if name.endswith(".gz") else bytes
    (tmp_path / name).write_bytes(pack((header + "1,a\n" * 200).encode()))
    assert len(load_arff(tmp_path / name)) == 200
    (tmp_path / name).write_bytes(pack((header + rows).encode()))
    with pytest.raises(InputError, match=cause):
        load_arff(tmp_path / name)
