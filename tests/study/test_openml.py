"""OpenML's recorded task, from a server on this machine."""

import gzip
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import arff
import pandas as pd
import pytest

from tests.commands import refusal, run

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only there do its settings follow XDG"),
]
RECORDED = {
    "task/1882": "task.xml",
    "task/9": "task.xml",  # as a learning curve
    "data/2": "description.xml",
    "data/features/2": "features.xml",
    "data/qualities/2": "qualities.xml",
    "dataset.arff": "dataset.arff",
    "datasplits.arff": "datasplits.arff",
}
SUITE = b"""<oml:study xmlns:oml="http://openml.org/openml"><oml:id>7</oml:id>
<oml:main_entity_type>task</oml:main_entity_type><oml:name>one</oml:name>
<oml:description>d</oml:description><oml:status>active</oml:status>
<oml:creation_date>2020-01-01T00:00:00</oml:creation_date><oml:creator>1</oml:creator>
<oml:data><oml:data_id>2</oml:data_id></oml:data>
<oml:tasks><oml:task_id>1882</oml:task_id></oml:tasks></oml:study>"""
UNKNOWN = b"""<oml:error xmlns:oml="http://openml.org/openml"><oml:code>151</oml:code>
<oml:message>Unknown task</oml:message></oml:error>"""


def test_a_task_runs_on_its_own_folds_and_from_the_cache(uci, tmp_path):
    folder = uci.parent / "openml"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.partition("?")[0].removeprefix("/api/v1/xml")[1:]
            body = SUITE if name == "study/7" else UNKNOWN
            if name in RECORDED:
                body = (folder / RECORDED[name]).read_bytes().replace(b"SERVER", address.encode())
            if name == "task/9":
                body = body.replace(b"type_id>1<", b"type_id>3<")
                body = body.replace(b"Supervised Classification", b"Learning Curve")
            self.send_response(412 if body is UNKNOWN else 200)
            self.send_header("Content-Encoding", "gzip")  # as the real server does
            self.end_headers()
            self.wfile.write(gzip.compress(body))

    server = HTTPServer(("127.0.0.1", 0), Handler)
    address = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (tmp_path / "openml").mkdir()
    (tmp_path / "openml/config").write_text(
        f"server = {address}/api/v1/xml\ncachedir = {tmp_path / 'cache'}\n"
        "connection_n_retries = 1\n"
    )
    options = {"env": {"XDG_CONFIG_HOME": tmp_path, "NO_PROXY": "127.0.0.1"}, "cwd": tmp_path}
    flags = ("-l", "nb", "--filters", "none", "--no-report", "--save-predictions")
    try:
        assert (
            "10 x the folds of each OpenML task"
            in run("experiment", "openml-suite:7", *flags, **options).stdout
        )
        assert "Unknown task" in refusal("experiment", "openml:5", **options)
        assert "its type is Learning Curve" in refusal("experiment", "openml:9", **options)
    finally:
        server.shutdown()
        server.server_close()

    ours = pd.read_csv(tmp_path / "study-results/predictions/anneal-1882.csv")
    theirs = arff.loads((folder / "datasplits.arff").read_text())["data"]
    tested = {(int(r), int(f), int(row)) for side, row, r, f in theirs if side == "TEST"}
    assert set(zip(ours.run - 1, ours.fold - 1, ours.row - 1, strict=True)) == tested

    run("experiment", "openml:1882", *flags, "--runs", 2, "--out", "offline", **options)
    assert "once with a network" in refusal("experiment", "openml:6", **options)
    assert "name each task" in refusal("experiment", "openml-suite:7", **options)
    assert "at most 10, not 11" in refusal("experiment", "openml:1882", "--runs", 11, **options)
