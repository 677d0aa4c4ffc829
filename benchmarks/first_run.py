"""The first run after installing: how long each page waits, against all the compiling done in one process."""

import sys
import tempfile
import time
from collections import defaultdict
from statistics import median
from unittest import mock

from benchmarks._timing import process
from benchmarks.browser import TIMER, WINDOW
from tests.browser.driver import chromium, running

_ALONE = "from survpath.workspace import first_run; first_run.compile_elsewhere(1)[0].join()"
_SERVE = ("-m", "survpath.cli", "serve", "--no-browser", "--port", "0")  # as after a pip install
_ORDERS = [("/patient", "/treatments", "/profiles"), ("/compare", "/treatments", "/patient")]
_ROUNDS = 3
_READING = 5  # seconds that the user spends on each page


def compiling_seconds() -> float:
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict("os.environ", NUMBA_CACHE_DIR=cache):
        first, second = (process([sys.executable, "-c", _ALONE]).seconds for _ in range(2))
    return first - second


def waits(browser, order: tuple[str, ...]) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory() as cache,
        tempfile.TemporaryDirectory() as home,
        running(_SERVE, NUMBA_CACHE_DIR=cache, SURVPATH_HOME=home, SURVPATH_HCC=None) as address,
        browser.new_page(viewport=WINDOW) as page,
    ):
        page.goto(address)
        page.locator("#node-curves .curve").first.wait_for(timeout=300_000)
        found = {"/": page.evaluate("performance.now()") / 1000}
        for path in order:
            time.sleep(_READING)
            found[path] = page.evaluate(TIMER, f'nav a[href="{path}"]') / 1000
    return found


def main() -> None:
    """The machine's speed drifts, so each first run is set against a compilation just before it."""
    shares = defaultdict(list)
    with chromium() as browser:
        for order in _ORDERS * _ROUNDS:
            whole, found = compiling_seconds(), waits(browser, order)
            listed = ", ".join(f"{path} {taken:.1f} s ({taken / whole:.2f})" for path, taken in found.items())
            print(f"Compiling everything in one process takes {whole:.1f} s. Waits: {listed}", flush=True)
            shares["The first map"].append(found.pop("/") / whole)
            shares["The slowest later page"].append(max(found.values()) / whole)
    for title, each in shares.items():
        print(f"{title}: median {median(each):.3f}, from {min(each):.2f} to {max(each):.2f}. The target is 0.25.")
