"""The dashboard under a path behind a proxy, in a WSGI server, and with --debug."""

import os
import re
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from playwright.sync_api import expect

from components.server.access import KEY_HEADER
from tests.browser.copied_app import copy_app
from tests.browser.driver import ROOT, card, free_port, press
from tests.steady.server import Server
from tests.workspace.test_archive import FIXTURE

PREFIX = "/Tools/survpath"


@contextmanager
def python(*arguments, home, **environment):
    """Yields its output, errors included."""
    variables = os.environ | {"PYTHONPATH": str(ROOT), "SURVPATH_HOME": str(home)} | environment
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=ROOT,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        server = Server("", psutil.Process(process.pid))
        try:
            yield process.stdout
        finally:
            server.kill()


def wait_for(output, pattern):
    lines = []
    for line in output:
        lines.append(line)
        found = re.search(pattern, line)
        if found:
            return found[0]
    pytest.fail("".join(lines))


def status(port, path, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


@contextmanager
def proxy(port):
    """Passes on what is under the prefix. Yields its own origin, and the paths asked for outside the prefix."""
    strays = []

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith(PREFIX):
                strays.append(self.path)
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection, suppress(ConnectionError):
                connection.request(self.command, self.path, body, dict(self.headers))
                reply = connection.getresponse()
                self.send_response(reply.status)
                for name, value in reply.getheaders():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.read())

        do_GET = do_POST = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", strays
        finally:
            server.shutdown()


def test_under_a_path_behind_a_proxy(page, tmp_path):
    port = free_port()
    with proxy(port) as (origin, strays):
        public = origin + PREFIX
        arguments = (copy_app(tmp_path), "--no-browser", "--port", str(port), "--public-url", public)
        with python(*arguments, home=tmp_path / "home") as output:
            link = wait_for(output, r"http://\S+#key=\S+")
            assert link.startswith(f"{public}/#key=")
            page.goto(link)
            expect(card(page, "All")).to_be_visible()
            assert page.evaluate("document.querySelector('.brand img').decode().then(() => true)")
            links = page.locator("a").evaluate_all("links => links.map((link) => link.href)")
            assert [each for each in links if not each.startswith(public)] == []

            page.goto(f"{public}/treatments?study=pbc")
            page.get_by_role("navigation").get_by_role("link", name="Kitchen").click()
            press(page, "Count")
            expect(page.locator("#counted")).to_have_text("1 clicks")
            page.get_by_role("link", name="Third visit").click()
            expect(page.get_by_role("heading", name="Visit 3 of pbc")).to_be_visible()

            page.get_by_role("navigation").get_by_role("link", name="Data").click()
            page.reload()
            assert page.url == f"{public}/data?study=pbc"
            with page.expect_file_chooser() as choosing:
                page.locator("#drop-zone").click()
            choosing.value.set_files(FIXTURE)
            expect(page.locator("#finding")).to_contain_text("136 patients")
            page.get_by_role("textbox", name="Name of the study").fill("Ward 7")
            page.keyboard.press("Tab")
            expect(page.get_by_role("textbox", name="Cohort")).to_have_value("Ward 7")
            press(page, "Export")
            with page.expect_download() as exported:
                page.get_by_role("link", name="Save the file").click()
            assert exported.value.path().read_bytes().startswith(b"PK")

            page.goto(f"{public}/data?study=pbc")
            expect(page.locator("#exhibit-timing .js-plotly-plot")).to_be_visible()
            assert page.url.startswith(f"{public}/")
            page.goto("about:blank")
    assert strays == []


@pytest.mark.parametrize("key", ["", "k" * 32], ids=["kept key", "given key"])
def test_a_wsgi_server_imports_it_with_its_guard(tmp_path, key):
    port = free_port()
    arguments = ("-m", "waitress", f"--listen=127.0.0.1:{port}", "app:server")
    with python(*arguments, home=tmp_path, SURVPATH_KEY=key, SURVPATH_PUBLIC_URL=f"http://localhost{PREFIX}") as output:
        wait_for(output, "Serving on")
        admitted = {"Host": "localhost", KEY_HEADER: key or (tmp_path / "key").read_text()}
        assert status(port, PREFIX, Host="localhost") == 200
        assert status(port, f"{PREFIX}/_dash-layout", Host="localhost") == 401
        assert status(port, f"{PREFIX}/_dash-layout", **admitted) == 200
        assert status(port, "/_dash-layout", **admitted) == 200  # from a proxy that takes the prefix off
        assert status(port, f"{PREFIX}/_dash-layout", **admitted, Origin="http://localhost:9") == 403


def test_debug_reloads_and_shows_tracebacks_behind_the_guard(browser, tmp_path):
    script = copy_app(tmp_path)
    with python(script, "--debug", "--port", "0", home=tmp_path / "home") as output, browser.new_context() as context:
        address, key = wait_for(output, r"http://\S+#key=\S+").split("/#")
        port = int(address.rpartition(":")[2])
        assert status(port, "/_dash-layout", Host="clinic.example") == 403

        page = context.new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{address}/kitchen?study=pbc#{key}")
        press(page, "Break")
        expect(page.get_by_text("Callback error updating break.title").last).to_be_visible()
        wait_for(output, "KeyError: 'Zebra'")

        with page.expect_response("**/_reload-hash"):  # from then on, the page notices a new server
            page.goto(f"{address}/still?study=pbc")
        expect(page.get_by_role("heading", name="Nothing moves")).to_be_visible()
        visit = tmp_path / "pages" / "still.py"
        visit.write_text(visit.read_text().replace('html.H1("Nothing moves")', "lambda: 1 / 0"))
        expect(page.locator(".traceback")).to_contain_text("ZeroDivisionError: division by zero", timeout=120_000)
        assert [url for url in requests if not url.startswith((address, "data:"))] == []


@pytest.mark.parametrize("options", [("--host", "0.0.0.0"), ("--public-url", "http://localhost:8050")])
def test_debug_serves_this_computer_only(tmp_path, options):
    with python("app.py", "--debug", *options, home=tmp_path) as output:
        assert "serves this computer only" in output.read()
