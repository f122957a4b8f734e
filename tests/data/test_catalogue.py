import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from weka_hnb import InputError
from weka_hnb.data.catalogue import Source

CONTENT = b"@relation tiny\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_HNB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "served.arff").write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield web
        web.shutdown()


def source(server, content=CONTENT):
    url = f"http://127.0.0.1:{server.server_port}/served.arff"
    return Source("tiny", hashlib.sha256(content).hexdigest(), url)


def test_a_download_is_kept_and_a_damaged_copy_replaced(server, tmp_path):
    path = source(server).locate()
    path.write_bytes(b"damaged")
    assert source(server).locate().read_bytes() == CONTENT
    (tmp_path / "served.arff").unlink()
    assert source(server).locate() == path


def test_the_data_folder_comes_first(server, tmp_path):
    (tmp_path / "tiny.arff").write_bytes(b"mine")
    assert source(server).locate(tmp_path) == tmp_path / "tiny.arff"


def test_a_wrong_checksum_is_refused_and_leaves_nothing(server, tmp_path):
    with pytest.raises(InputError, match="wrong checksum"):
        source(server, b"something else").locate()
    assert list((tmp_path / "cache" / "data").iterdir()) == []


def test_offline_the_message_says_how_to_supply_the_file(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"tiny\.arff could not be downloaded.*--data-dir"):
        source(server).locate()
