"""The download, against a loopback server and an invented file."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import survpath as sp
from survpath.cohort import hcc

CONTENT = b"not the real cohort" * 100


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/silent":
            self.server.closing.wait(5)
            return
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/good": CONTENT, "/cut": CONTENT[:50]}.get(self.path, CONTENT.upper()))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mirrors(monkeypatch, tmp_path):
    """Call it with the mirrors' paths; it returns the list of the paths asked for."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.asked, server.closing = [], threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("SURVPATH_HCC", raising=False)
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(hcc, "SHA256", hashlib.sha256(CONTENT).hexdigest())

    def use(*paths):
        monkeypatch.setattr(hcc, "MIRRORS", [f"http://127.0.0.1:{server.server_port}/{path}" for path in paths])
        return server.asked

    use("good")
    yield use
    server.closing.set()
    server.shutdown()
    server.server_close()


def test_the_second_mirror_is_used_and_the_file_is_fetched_once(mirrors):
    asked = mirrors("missing", "good")
    assert hcc.hcc_file() is None
    assert asked == []
    path = hcc.download_hcc()
    assert path.read_bytes() == CONTENT
    assert hcc.hcc_file() == hcc.download_hcc() == path
    assert asked == ["/missing", "/good"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("missing", "no mirror"), ("cut", "no mirror"), ("silent", "no mirror"), ("altered", "not the published one")],
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(fault, reason, mirrors, monkeypatch, tmp_path):
    monkeypatch.setattr(hcc, "TIMEOUT", 0.2 if fault == "silent" else 5)
    mirrors(fault)
    with pytest.raises(sp.DataError, match=f"{reason}.*SURVPATH_HCC.*hcc-simulated"):
        sp.load("hcc")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_home_that_cannot_be_written(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(sp.DataError, match="cannot be written"):
        hcc.download_hcc()


def test_a_damaged_copy_is_fetched_again():
    hcc.download_hcc().write_bytes(b"damaged")
    assert hcc.hcc_file() is None
    assert hcc.download_hcc().read_bytes() == CONTENT


def test_the_named_file_must_be_the_published_one(monkeypatch, tmp_path):
    path = tmp_path / "mine.RData"
    monkeypatch.setenv("SURVPATH_HCC", str(path))
    with pytest.raises(sp.DataError, match=r"SURVPATH_HCC.*not a file"):
        sp.load("hcc")
    path.write_bytes(b"another")
    with pytest.raises(sp.DataError, match="checksum differs"):
        sp.load("hcc")
    path.write_bytes(CONTENT)
    assert hcc.hcc_file() == path
