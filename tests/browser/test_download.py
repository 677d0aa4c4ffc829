"""The button that gets the real cohort, against a mirror on loopback."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from tests.browser.driver import card, running

WITH_MIRROR = """
import sys, app, survpath.cohort.hcc
survpath.cohort.hcc.MIRRORS = (sys.argv[1],)
app.serve("127.0.0.1", 0, open_browser=False)
"""


def test_a_failed_download_says_so_and_a_good_one_opens_the_real_map(page, hcc_path, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        script = ("-c", WITH_MIRROR, f"http://127.0.0.1:{mirror.server_port}/cohort")
        with running(script, SURVPATH_HCC=None, SURVPATH_HOME=tmp_path / "home", no_proxy="127.0.0.1") as address:
            page.goto(address)
            button = page.get_by_role("button", name="Get the real HCC cohort")
            button.click()
            expect(page.locator("#failure")).to_contain_text("could not be downloaded")
            expect(card(page, "1A")).to_be_visible()

            shutil.copy(hcc_path, tmp_path / "cohort")
            button.click()
            expect(card(page, "1A")).to_contain_text("1,284 patients")
            expect(page.locator("#cautions")).to_be_empty()
            expect(button).to_be_hidden()
        mirror.shutdown()
