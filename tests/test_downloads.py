"""Data sets and pinned jars, from a server of the test's own on loopback."""

import hashlib
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from weka_hnb import InputError
from weka_hnb.papers.catalogue import Source
from weka_hnb.weka import jars

CONTENT = b"@relation tiny\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Scripted(BaseHTTPRequestHandler):
    """Acts out the server's ``faults``, one a request, and then serves the content."""

    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            self.send_response(fault)
            self.send_header("Retry-After", "600")
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"cut": CONTENT[:5], "forged": CONTENT.upper(), None: CONTENT}[fault])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """With nothing of this machine's in sight: no cache, Maven repository or Debian jar."""
    monkeypatch.setenv("WEKA_HNB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("M2_REPO", str(tmp_path / "m2"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WEKA_HNB_CLASSIC_JAR", raising=False)
    monkeypatch.setattr(jars, "_DEBIAN_JAR", tmp_path / "debian.jar")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    with HTTPServer(("127.0.0.1", 0), Scripted) as web:
        web.faults, web.asked, web.url = [], [], f"http://127.0.0.1:{web.server_port}"
        monkeypatch.setattr(jars, "_REPOSITORIES", {"test": web.url})
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield web
        web.shutdown()


@pytest.fixture(params=["data", "jar"])
def fetch(request, server):
    if request.param == "jar":
        return jars.PinnedJar("tiny", "1.0", SHA256).find
    return Source("tiny", SHA256, f"{server.url}/tiny.arff").locate


def test_a_download_is_kept_and_a_damaged_copy_replaced(server, fetch):
    fetch().write_bytes(b"damaged")
    assert fetch().read_bytes() == CONTENT
    fetch()
    assert len(server.asked) == 2


@pytest.mark.parametrize("faults", [[503, "cut"], ["forged", 500]])
def test_a_passing_fault_is_outlasted(server, fetch, faults):
    server.faults += faults
    assert fetch().read_bytes() == CONTENT


def test_a_fetched_jar_must_have_the_pinned_checksum(server, tmp_path):
    with pytest.raises(jars.JarMissing, match=r"wrong checksum.*WEKA_HNB_CLASSIC_JAR"):
        jars.CLASSIC.find()
    assert server.asked[0] == "/nz/ac/waikato/cms/weka/weka-stable/3.6.14/weka-stable-3.6.14.jar"
    assert not any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("forged", "wrong checksum"),
        (503, "503"),
        (429, "429 Too Many Requests, so try again"),
        ("cut", "Incomplete"),
    ],
)
def test_a_lasting_fault_is_named_and_leaves_nothing(server, fetch, tmp_path, fault, cause):
    server.faults += [fault] * 3
    with pytest.raises(InputError, match=cause):
        fetch()
    assert not any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


def test_a_data_set_that_is_not_there_names_another_way(server):
    server.faults += [404] * 3
    with pytest.raises(InputError, match=r"404 Not Found.*data_dir="):
        Source("tiny", SHA256, server.url).locate()


def test_offline_the_message_gives_the_cause_and_another_way(server, fetch):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"tiny.* could not be .*refused.*save"):
        fetch()


def test_the_users_maven_repository_serves_offline_if_its_jar_is_right(server, tmp_path):
    own = tmp_path / "m2/nz/ac/waikato/cms/weka/tiny/1.0/tiny-1.0.jar"
    own.parent.mkdir(parents=True)
    own.write_bytes(b"forged")
    with pytest.raises(jars.JarMissing, match=r"m2.*has the wrong checksum"):
        jars.PinnedJar("tiny", "1.0", SHA256).find()
    own.write_bytes(CONTENT)
    assert jars.PinnedJar("tiny", "1.0", SHA256).find() == tmp_path / "cache/tiny-1.0.jar"
    assert server.asked == []


def test_the_data_folder_comes_first(server, tmp_path):
    (tmp_path / "tiny.arff").write_bytes(b"mine")
    assert Source("tiny", SHA256, server.url).locate(tmp_path) == tmp_path / "tiny.arff"


def test_debians_classic_jar_serves_but_another_weka_does_not(server, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "debian.jar", "w") as jar:
        jar.writestr("weka/core/version.txt", "3-6-14")
    assert (jars.CLASSIC.find(), server.asked) == (tmp_path / "debian.jar", [])
    monkeypatch.setenv("WEKA_HNB_CLASSIC_JAR", str(jars.weka_jars()[0]))
    with pytest.raises(jars.JarMissing, match=r"not the jar of Weka 3\.6\.14"):
        jars.CLASSIC.find()
