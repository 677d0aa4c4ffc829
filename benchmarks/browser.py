"""From a click to the painted result in Chromium, against a bare Dash app. Run `python -m benchmarks.browser`."""

import json
import statistics
import tempfile

from tests.browser.driver import chromium, running

REPEATS = 9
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
        if (open || performance.now() - changed < 400) return;
        clearInterval(poll), observer.disconnect(), window.fetch = fetch;
        resolve(painted - start);
    }, 50);
    action.startsWith("{") ? survpath.go(JSON.parse(action)) : document.querySelector(action).click();
})"""


def milliseconds(page, actions, before=None):
    """The median over actions, each a selector to click or a change of address; the first only warms up."""
    taken = []
    for action in actions:
        if before:
            page.evaluate(TIMER, before)
        taken.append(page.evaluate(TIMER, action if isinstance(action, str) else json.dumps(action)))
    return statistics.median(taken[1:])


def main() -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as home:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        with running(["-m", "benchmarks._bare_app"]) as address:
            page.goto(address)
            page.locator(".js-line").wait_for()
            bare = milliseconds(page, ["#redraw"] * 2 * REPEATS)
        print(f"{'A bare Dash app redraws a graph':<36}{bare:>6.0f} ms")

        def report(title, actions, before=None):
            taken = milliseconds(page, actions, before)
            print(f"{title:<36}{taken:>6.0f} ms{taken / bare:>6.1f}×", flush=True)

        with running(SURVPATH_HOME=home) as address:
            page.goto(address)
            page.locator("#node-curves .js-line").first.wait_for(timeout=120_000)
            nodes = page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.node)")
            report("Select a node", [f'[data-node="{node}"]' for node in nodes[2 : 2 + REPEATS]])
            page.evaluate(TIMER, '{"node": null}')
            report("Refit, with no cached map", [{"alpha": 0.049 - step / 1000} for step in range(REPEATS)])
            page.evaluate(TIMER, '{"alpha": null}')
            tabs = page.locator("nav a").evaluate_all("tabs => tabs.map(tab => [tab.pathname, tab.textContent])")
            for path, title in tabs:
                origin = json.dumps({"path": "/compare" if path == "/" else "/"})
                report(f"Open {title}", [f'nav a[href="{path}"]'] * 5, origin)


if __name__ == "__main__":
    main()
