import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest
from dash import Dash, html

from components import access, transfers
from survpath.cohort.intake import MAX_BYTES
from survpath.errors import DataError
from tests.browser.driver import running


def client(token, public=None):
    app = Dash(__name__)
    app.layout = html.Div()
    transfers.install(app.server)
    access.guard(app, token, public)
    return app.server.test_client()


@pytest.mark.parametrize(("host", "status"), [("localhost:8050", 200), ("[::1]:80", 200), ("clinic.example", 403)])
def test_only_loopback_names_are_answered(host, status):
    assert client(None).get("/_dash-layout", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(("origin", "status"), [("http://localhost", 200), ("http://localhost:9", 403), ("null", 403)])
def test_other_sites_are_refused(origin, status):
    assert client(None).get("/", headers={"Origin": origin}).status_code == status


def test_a_token_guards_every_route():
    browser = client("secret")
    for path in ("/", "/_dash-layout", "/assets/tree.js", "/?token=wrong", "/?token=é"):
        assert browser.get(path).status_code == 401
    assert browser.post("/_dash-update-component", json={}).status_code == 401
    assert browser.get("/?token=secret").status_code == 302
    assert browser.get("/_dash-layout").status_code == 200


def test_taking_the_token_keeps_the_rest_of_the_address():
    browser = client("secret")
    taken = browser.get("/compare?study=pbc&token=secret&groups=%5B%221A%22%5D")
    assert taken.location == "/compare?study=pbc&groups=%5B%221A%22%5D"
    assert browser.get("/%5Cclinic.example?token=secret").location == "/%5Cclinic.example"


@pytest.mark.parametrize(("method", "path"), [("POST", "/uploads"), ("GET", "/studies/s000000000000/export")])
def test_uploads_and_downloads_are_guarded(method, path, tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    assert client("secret").open(path, method=method).status_code == 401
    for headers in ({"Origin": "http://clinic.example"}, {"Host": "clinic.example"}):
        assert client(None).open(path, method=method, headers=headers).status_code == 403
    assert list(tmp_path.iterdir()) == []
    allowed = client(None).open(path, method=method)
    assert (allowed.status_code, allowed.headers["Cache-Control"]) == (200 if method == "POST" else 422, "no-store")


def test_behind_a_proxy_only_its_address_is_answered():
    browser = client("secret", access.public_origin("https://Clinic.example:443/"))

    def status(**headers):
        return browser.get("/_dash-layout", base_url="http://clinic.example", headers=headers).status_code

    assert status() == 401
    cookie = browser.get("/?token=secret", base_url="http://clinic.example").headers["Set-Cookie"]
    assert "Secure" in cookie and "HttpOnly" in cookie
    assert status(Origin="https://clinic.example") == 200
    assert status(Origin="http://clinic.example") == status(Host="127.0.0.1:8050") == 403


@pytest.mark.parametrize("url", ["clinic.example", "https://clinic.example/survpath", "ftp://clinic.example"])
def test_a_public_address_is_a_bare_origin(url):
    with pytest.raises(DataError, match="--public-url"):
        access.public_origin(url)


def test_a_server_on_loopback_with_a_public_address_demands_a_token(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = ("app.py", "--no-browser", "--port", str(port), "--public-url", "https://clinic.example")
    with running(script, SURVPATH_HOME=tmp_path, SURVPATH_HCC=None) as address:
        assert address == "https://clinic.example"
        for headers, status in (({}, 401), ({"Content-Length": str(MAX_BYTES + 1)}, 413)):
            with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
                connection.request("POST", "/uploads", headers={"Host": "clinic.example"} | headers)
                assert connection.getresponse().status == status
