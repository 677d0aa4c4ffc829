"""Saved studies need the key, which the launch link hands to the browser."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from survpath.workspace import edits
from survpath.workspace.studies import open_study
from tests.browser.driver import INSTALLED, KEYS, QUIET, card, free_port, press, running, until

NAME = "Ward 7 audit"
# Stands in for the desktop's browser, and notes the link that would be on its command line.
NOTING = """
import pathlib, sys, webbrowser, app
webbrowser.open = pathlib.Path(sys.argv[1]).write_text
app.serve("127.0.0.1", int(sys.argv[2]), open_browser=True)
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path / "home"))
    return edits.rename(open_study("pbc"), NAME)


@pytest.fixture
def port():
    return str(free_port())


@pytest.fixture
def own_browser(browser, tmp_path):
    """Starts a browser that nobody has given a key, with a profile that outlasts it."""

    @contextmanager
    def start():
        options = {"executable_path": INSTALLED, "args": QUIET, "viewport": {"width": 1366, "height": 768}}
        with browser.browser_type.launch_persistent_context(tmp_path / "profile", **options) as context:
            yield context.new_page()

    return start


def chooser(page):
    return page.get_by_role("textbox", name="Cohort")


def test_the_opened_browser_gets_in_and_stays_in_across_restarts(own_browser, study, port, tmp_path):
    noted = tmp_path / "link"
    with running(("-c", NOTING, noted, port)) as address, own_browser() as page:
        until(page, lambda: noted.exists() and noted.read_text())
        assert KEYS[address] not in noted.read_text()
        page.goto(noted.read_text())
        expect(chooser(page)).to_have_value(NAME)
        assert "key" not in page.url and page.context.cookies() == []
    with running(("app.py", "--no-browser", "--port", port)), own_browser() as page:
        page.goto(f"{address}/?study={study}#key=wrong")
        expect(card(page, "1A")).to_be_visible()

        heard = []

        class Neighbour(BaseHTTPRequestHandler):
            def do_GET(self):
                heard.append(f"{self.requestline} {self.headers}")
                self.send_error(404)

        with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
            threading.Thread(target=neighbour.serve_forever, daemon=True).start()
            page.goto(f"http://127.0.0.1:{neighbour.server_port}")
            assert page.evaluate("localStorage.length") == 0
            neighbour.shutdown()
        assert heard and KEYS[address] not in "".join(heard)


def test_a_visitor_has_the_examples_and_is_told_how_to_get_in(own_browser, study):
    told = "Open the whole link that survpath printed"
    with running() as address, own_browser() as page:
        page.goto(address)
        expect(card(page, "1A")).to_be_visible()
        chooser(page).click()
        expect(page.get_by_role("option").first).to_contain_text("open the link")
        assert NAME not in page.content() and study not in page.content()

        page.goto(f"{address}/?study=pbc")
        press(page, "Test the forks")
        expect(page.locator("#stability-bar")).to_have_count(0, timeout=180_000)

        page.goto(f"{address}/data?study=pbc")
        press(page, "Duplicate")
        expect(page.locator("#failure")).to_contain_text(told)
        with page.expect_file_chooser() as asked:
            page.locator("#drop-zone").click()
        asked.value.set_files({"name": "ward.csv", "mimeType": "text/csv", "buffer": b"id,days,status\n1,5,1\n"})
        expect(page.locator("#upload")).to_contain_text(told)

        page.goto(f"{address}/?study={study}")
        expect(page.locator("main")).to_contain_text(told)
        page.context.new_page().goto(f"{address}/#key={KEYS[address]}")
        expect(chooser(page)).to_have_value(NAME)


def test_behind_a_public_address_even_the_examples_need_the_key(own_browser, study, port):
    script = ("app.py", "--no-browser", "--port", port, "--public-url", f"http://127.0.0.1:{port}")
    with running(script) as address, own_browser() as page:
        page.goto(f"{address}/data?study={study}")
        expect(page.get_by_role("heading")).to_contain_text("needs a key")
        page.goto(f"{page.url}#key={KEYS[address]}")
        expect(chooser(page)).to_have_value(NAME)
        assert "key" not in page.url and page.context.cookies() == []

        page.evaluate(
            "address => document.body.append(Object.assign(document.createElement('a'), {href: address, id: 'file'}))",
            f"/studies/{study}/export",
        )
        with page.expect_download() as exported:
            page.locator("#file").dispatch_event("click")
        assert exported.value.suggested_filename == "Ward-7-audit.survpath"
        assert exported.value.path().read_bytes().startswith(b"PK")
