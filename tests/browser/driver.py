"""Start the real server and a real Chromium; the benchmarks use these too."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

ROOT = Path(__file__).parents[2]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
INSTALLED = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
KEYS = {}  # by address, of every server started so far
_BROWSERS = []
_PATIENCE = 120_000  # milliseconds
# Playwright would wait for a script for ever.
_SETTLING = """patience => Promise.race([
    survpath.numbersRead().then(survpath.acted).then(survpath.settled),
    new Promise((_, fail) => setTimeout(fail, patience, new Error("The page never settled."))),
])"""


def admitted(first_line):
    """The address in a server's launch link. Every browser here is given its key, as if it had opened the link."""
    address, key = re.search(r"(https?://[^/]+)(?:/#key=(\S+))?", first_line).groups()
    if key:
        KEYS[address] = key
        for browser in _BROWSERS:
            for context in browser.contexts:
                _give_keys(context, {address: key})
    return address


def _give_keys(context, keys):
    context.add_init_script(
        f"{{ const key = {json.dumps(keys)}[location.origin]; if (key) localStorage.setItem('survpath-key', key); }}"
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def running(script=("app.py", "--no-browser", "--port", "0"), **environment):
    """Yields the server's address. A variable set to None is removed from its environment."""
    variables = {name: str(value) for name, value in {**os.environ, **environment}.items() if value is not None}
    with subprocess.Popen(
        [sys.executable, *script], cwd=ROOT, env=variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield admitted(server.stdout.readline())
        finally:
            server.terminate()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=INSTALLED, args=QUIET)
        _admit_new_pages(browser)
        _BROWSERS.append(browser)
        try:
            yield browser
        finally:
            _BROWSERS.remove(browser)
        browser.close()


def _admit_new_pages(browser):
    plain_context, plain_page = browser.new_context, browser.new_page

    def new_context(**options):
        context = plain_context(**options)
        _give_keys(context, KEYS)
        return context

    def new_page(**options):
        page = plain_page(**options)
        _give_keys(page.context, KEYS)
        return page

    browser.new_context, browser.new_page = new_context, new_page


def card(page, name):
    """A node's card, by its short name."""
    return page.locator(f'.card[data-name="{name}"]')


def settled(page):
    """Waits until what was typed has been entered, every action has ended, and the view answers the address."""
    page.evaluate("survpath.enterTyped()")
    page.evaluate(_SETTLING, _PATIENCE)


def _answered(page):
    try:
        page.evaluate(_SETTLING, _PATIENCE)
    except Error as error:
        if not re.search("navigation|survpath is not defined", error.message):  # some controls load the page again
            raise


def press_and_go_on(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def press(page, name):
    """Waits for the button's answer, so that the next step meets the same page on a fast machine and a slow one."""
    press_and_go_on(page, name)
    _answered(page)
    page.locator("[data-act][aria-busy=true]").first.wait_for(state="detached", timeout=_PATIENCE)  # a file


def until(page, holds):
    """Waits for something outside the page, while the browser goes on."""
    for _ in range(_PATIENCE // 20):
        if holds():
            return
        page.wait_for_timeout(20)
    raise AssertionError("What the test waited for never happened.")


def choose_and_go_on(page, box, option):
    page.get_by_role("textbox", name=box, exact=True).click()
    page.get_by_role("option", name=option).first.click()


def choose(page, box, option):
    """Pick from a drop-down list, and wait for the answer."""
    choose_and_go_on(page, box, option)
    _answered(page)


def downloaded(page, button):
    """Press a button, and give the path of the file that it saves."""
    with page.expect_download() as waiting:
        press(page, button)
    return waiting.value.path()


def visit(page, name):
    """Go to a page by its link in the masthead, and wait for it."""
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
    settled(page)
