"""One careless style rule can make every click style the whole page again, and take half as long again."""

import json

from tests.browser.driver import card, settled


def test_selecting_a_node_styles_only_a_part_of_the_page(page, server, browser):
    page.goto(server)
    card(page, "1A").wait_for()
    settled(page)
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    card(page, "1B").evaluate("card => card.click()")
    settled(page)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    styled = [event["args"].get("elementCount", 0) for event in events if event["name"] == "UpdateLayoutTree"]
    assert 0 < max(styled) < page.locator("body *:visible").count() / 2
