"""From a click to the painted result in Chromium, against a bare Dash app."""

import json
import os
import statistics
import tempfile
from unittest import mock

import psutil

from benchmarks import _cohorts
from survpath.cohort.examples import EXAMPLES
from survpath.paths.settings import Settings, opening_settings
from survpath.workspace import store
from survpath.workspace.record import Record
from tests.browser.driver import chromium, running

REPEATS = 7
WINDOW = {"width": 1366, "height": 768}
# The frame after the last change to the page, once no request is open and nothing has changed for a while.
TIMER = """action => new Promise(resolve => {
    let open = 0, changed = performance.now(), painted = changed;
    const start = changed, fetch = window.fetch;
    window.fetch = (...request) => (open++, fetch(...request).finally(() => (open--, changed = performance.now())));
    const observer = new MutationObserver(() => {
        changed = performance.now();
        requestAnimationFrame(() => setTimeout(() => painted = performance.now()));
    });
    observer.observe(document.body, {subtree: true, childList: true, attributes: true, characterData: true});
    const poll = setInterval(() => {
        if (open || performance.now() - changed < 400 || document.querySelector(".job progress")) return;
        clearInterval(poll), observer.disconnect(), window.fetch = fetch;
        resolve(painted - start);
    }, 50);
    action.startsWith("{") ? survpath.go(JSON.parse(action)) : document.querySelector(action).click();
})"""


def study_key(name, home):
    if name in EXAMPLES:
        return name
    cohort = _cohorts.cohort(name)
    with mock.patch.dict(os.environ, SURVPATH_HOME=home):
        return store.create(
            Record(name=cohort.name, labels=dict(cohort.labels), settings=opening_settings(Settings(), cohort)), cohort
        )


def wait_for_warming():
    """A server that has just started fits its pages' models, and after installing compiles, beside the first clicks."""
    for _ in range(120):
        if psutil.cpu_percent(interval=1) * psutil.cpu_count() < 30:
            return


class Stopwatch:
    """An action is a selector to click, or a change of address. The bare app is timed after each."""

    def __init__(self, page, bare_page):
        self.page, self._bare_page = page, bare_page
        print(f"{'Milliseconds':<30}{'first':>9}{'median':>9}{'bare':>9}{'ratio':>9}")

    def milliseconds(self, action):
        return self.page.evaluate(TIMER, action if isinstance(action, str) else json.dumps(action))

    def report(self, title, actions, before=None):
        taken, bare, errors = [], [], self.page.locator(".notice.error")
        for action in actions:
            if before:
                self.milliseconds(before)
            taken.append(self.milliseconds(action))
            assert not errors.count(), errors.all_inner_texts()
            # The scoring that follows an edit must not slow the bare app.
            self.page.locator("#edit-score", has_text="Scoring").wait_for(state="detached", timeout=300_000)
            bare.append(self._bare_page.evaluate(TIMER, "#redraw"))
        usual, baseline = statistics.median(taken[1:]), statistics.median(bare)
        print(f"{title:<30}{taken[0]:>9,.0f}{usual:>9,.0f}{baseline:>9,.0f}{usual / baseline:>8.1f}×", flush=True)


def time_edits(watch):
    """Each is a click on a fork that no cache holds."""
    page, fork = watch.page, '#candidates [aria-label^="Fork on"]'

    def forks():
        for step in range(REPEATS + 1):
            watch.milliseconds({"edits": None, "alpha": 0.0499 - step / 10_000})
            yield fork

    watch.milliseconds({"steer": True, "gaps": "rejoin"})  # the larger map, with which the dashboard opens
    if page.locator(fork).count():
        watch.report("Edit the map", forks())
    watch.milliseconds({"steer": None, "gaps": None, "edits": None, "alpha": None, "node": None})


def time_study(watch):
    page, report, milliseconds = watch.page, watch.report, watch.milliseconds
    nodes = page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.node)")
    report("Select a node", [f'[data-node="{node}"]' for node in nodes[2 : 3 + REPEATS]])
    milliseconds({"node": None})
    report("Refit, with no cached map", [{"alpha": 0.049 - step / 1000} for step in range(REPEATS + 1)])
    milliseconds({"panel": "settings"})
    report("Refit, with Settings open", [{"alpha": 0.039 - step / 1000} for step in range(REPEATS + 1)])
    milliseconds({"alpha": None, "panel": None})
    time_edits(watch)
    for path, title in page.locator("nav a").evaluate_all("tabs => tabs.map(tab => [tab.pathname, tab.textContent])"):
        link = f'nav a[href="{path}"]'
        page.hover(link)
        report(f"Open {title}", [link] * (REPEATS + 1), {"path": "/compare" if path == "/" else "/"})


def on_each_cohort(names, measure):
    with chromium() as browser, running(["-m", "benchmarks._bare_app"]) as bare_address:
        bare_page = browser.new_page(viewport=WINDOW)
        bare_page.goto(bare_address)
        bare_page.locator(".js-line").wait_for()
        for _ in range(REPEATS):
            bare_page.evaluate(TIMER, "#redraw")
        for name in names or _cohorts.NAMES:
            with tempfile.TemporaryDirectory() as home:
                key = study_key(name, home)
                with running(SURVPATH_HOME=home) as address, browser.new_page(viewport=WINDOW) as page:
                    page.goto(f"{address}/?study={key}")
                    page.locator("#node-curves .curve").first.wait_for(timeout=300_000)
                    print(f"\n{name}: the first map is drawn after {page.evaluate('performance.now()') / 1000:.1f} s")
                    wait_for_warming()
                    measure(Stopwatch(page, bare_page))


def main(*names: str) -> None:
    on_each_cohort(names, time_study)
