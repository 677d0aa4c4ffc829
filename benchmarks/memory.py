"""The dashboard's memory on the largest cohort, as a user opens every page and changes the settings."""

import json
import tempfile
import threading
import time
from contextlib import suppress

import psutil

from benchmarks.browser import TIMER, WINDOW, study_key
from tests.browser.driver import chromium, running

REFITS = 5
_PATIENCE = 900_000  # milliseconds


class Watch:
    """The server's resident memory, and the most that it has been."""

    def __init__(self) -> None:
        self._server = next(child for child in psutil.Process().children() if "app.py" in child.cmdline())
        self._peak, self._since = 0, time.perf_counter()
        threading.Thread(target=self._sample, daemon=True).start()

    def report(self, title: str) -> None:
        now, seconds = self._server.memory_info().rss, time.perf_counter() - self._since
        self._peak, self._since = max(self._peak, now), time.perf_counter()
        print(f"{title:<20}{now / 1e9:>8.2f}{self._peak / 1e9:>8.2f}{seconds:>10.1f}", flush=True)

    def _sample(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                self._peak = max(self._peak, self._server.memory_info().rss)
                time.sleep(0.05)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        key = study_key("100x", home)
        with running(SURVPATH_HOME=home) as address, browser.new_page(viewport=WINDOW) as page:
            watch = Watch()
            print(f"{'After':<20}{'GB':>8}{'peak':>8}{'seconds':>10}")
            page.goto(f"{address}/?study={key}&gaps=rejoin")
            page.locator("#node-curves .curve").first.wait_for(timeout=_PATIENCE)
            watch.report("The first map")
            tabs = page.locator("nav a").evaluate_all("tabs => tabs.map(tab => [tab.pathname, tab.textContent])")
            for path, title in [*tabs[1:], tabs[0]]:
                page.evaluate(TIMER, f'nav a[href="{path}"]')
                watch.report(title)
            for step in range(REFITS):
                page.evaluate(TIMER, json.dumps({"alpha": 0.049 - step / 1000}))
            watch.report(f"{REFITS} refits")
