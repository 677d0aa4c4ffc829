"""Start the real server and a real Chromium; the benchmarks use these too."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def running(script=("app.py", "--no-browser", "--port", "0"), **environment):
    """Yields the server's address. A variable set to None is removed from its environment."""
    variables = {name: str(value) for name, value in {**os.environ, **environment}.items() if value is not None}
    with subprocess.Popen(
        [sys.executable, *script], cwd=ROOT, env=variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"https?://[^/]+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def chromium():
    installed = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed, args=QUIET)
        yield browser
        browser.close()


def card(page, name):
    """A node's card, by its short name."""
    return page.locator(f'.card[data-name="{name}"]')


def settled(page):
    """Waits until what was typed has been entered, and the view answers the address."""
    page.evaluate("() => (survpath.enterTyped(), survpath.settled())")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, box, option):
    """Pick from a drop-down list."""
    page.get_by_role("textbox", name=box, exact=True).click()
    page.get_by_role("option", name=option).first.click()


def downloaded(page, button):
    """Press a button, and give the path of the file that it saves."""
    with page.expect_download() as waiting:
        press(page, button)
    return waiting.value.path()
