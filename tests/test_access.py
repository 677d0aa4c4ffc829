import pytest
from dash import Dash, html

from components import access


def client(token):
    app = Dash(__name__)
    app.layout = html.Div()
    access.guard(app, token)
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
