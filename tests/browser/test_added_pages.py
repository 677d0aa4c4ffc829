"""Pages that a Dash developer drops into pages/, the manual's among them.

They also pin what `assets/runtime/internals.js` assumes of Dash.
"""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.copied_app import copy_app
from tests.browser.driver import ROOT, card, choose, press, settled
from tests.browser.test_data_page import visit
from tests.steady.server import started


@pytest.fixture(scope="module")
def log_file(tmp_path_factory):
    return tmp_path_factory.mktemp("log") / "log"


@pytest.fixture(scope="module")
def extended(tmp_path_factory, log_file):
    folder = tmp_path_factory.mktemp("app")
    copy_app(folder)
    manual = (ROOT / "docs" / "adding-a-page.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"`(pages/\w+\.py)`:\n\n```python\n(.*?)```", manual, re.DOTALL):
        (folder / name).write_text(code, encoding="utf-8")
    first = f"import sys; sys.path.insert(0, {str(folder)!r})"
    with log_file.open("w") as log, started(first=first, log=log, SURVPATH_HOME=folder / "home") as server:
        yield server.address


def redraw(page):
    page.evaluate("() => (survpath.filesVersion++, survpath.redraw())")
    settled(page)


def test_the_manuals_ordinary_page(page, extended):
    page.goto(f"{extended}/?study=pbc")
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        [
            "Map",
            "Compare",
            "Treatments",
            "Patient",
            "Clinic",
            "Profiles",
            "Validate",
            "Data",
            "Kitchen",
            "Mixed",
            "Node sizes",
            "Still",
            "Visit days",
        ]
    )
    for _visit in range(2):
        visit(page, "Visit days")
        expect(page).to_have_title("Visit days · survpath")
        expect(page.locator("#days-count")).to_have_text("1,945 visits, in up to 20 bins")
        expect(page.locator("#days-chart .barlayer .point").first).to_be_visible()
        page.get_by_role("slider").press("ArrowRight")
        expect(page.locator("#days-count")).to_have_text("1,945 visits, in up to 30 bins")
        visit(page, "Map")
        expect(card(page, "All")).to_be_visible()


def test_the_manuals_fast_page(page, extended):
    page.goto(f"{extended}/node-sizes?study=pbc")
    size = page.locator("#node-size")
    expect(size).to_have_text(re.compile(r"\d+ patients"))
    opening = size.inner_text()
    page.get_by_role("textbox", name="Node").click()
    page.get_by_role("option").last.click()
    expect(size).not_to_have_text(opening)
    page.go_back()
    expect(size).to_have_text(opening)


def test_components_and_callbacks_of_every_kind_outlast_a_redraw(page, extended):
    page.goto(f"{extended}/kitchen?study=pbc")
    expect(page.locator("#counted")).to_have_text("0 clicks")
    expect(page.locator("#doses")).to_contain_text("12.5")
    made = page.locator("#made").inner_text()
    press(page, "Count")
    page.locator("#colour").click()
    page.get_by_role("option", name="green").click()
    page.get_by_label("Name").fill("Ada")
    for row in ("Row 1", "Row 2"):
        press(page, "Add a row")
        expect(page.get_by_role("button", name=row)).to_have_attribute("title", "new")

    redraw(page)
    press(page, "Count")
    press(page, "Row 2")
    expect(page.locator("#counted")).to_have_text("2 clicks")
    expect(page.locator("#doubled")).to_have_text("4")
    expect(page.locator("#chosen")).to_have_text("green Ada")
    expect(page.get_by_role("button", name="Row 2")).to_have_attribute("title", "pressed")
    expect(page.locator("#total")).to_have_text("[None, 1]")
    expect(page.locator("#made")).to_have_text(made)

    visit(page, "Still")
    expect(page.get_by_role("heading", name="Nothing moves")).to_be_visible()
    page.go_back()
    expect(page.locator("#counted")).to_have_text("0 clicks")
    expect(page.locator("#total")).to_have_text("[]")


def test_dashs_links_and_location_keep_step_with_the_address(page, extended):
    page.goto(f"{extended}/kitchen?study=pbc&slices=3")
    choose(page, "Word", "red")  # our own control, which a callback returned
    expect(page.locator("#chosen-word")).to_have_text("red")
    expect(page.locator("#search")).to_have_text("?study=pbc&slices=3&word=red")
    page.get_by_role("link", name="Third visit").click()
    expect(page.get_by_role("heading", name="Visit 3 of pbc")).to_be_visible()
    assert page.url == f"{extended}/visit/3?study=pbc&slices=3&word=red"


def test_callbacks_work_beside_the_fast_one(page, extended):
    page.goto(f"{extended}/mixed?study=pbc")
    expect(page.locator("#sum")).to_have_text("0 + 2")
    page.get_by_role("slider").press("ArrowRight")
    page.get_by_label("Note").fill("kept")
    press(page, "Press")
    press(page, "Box 0")
    expect(page.locator("#boxes")).to_have_text("[1]")

    press(page, "Next step")
    expect(page.locator("#sum")).to_have_text("1 + 3")
    expect(page.locator("#inside")).to_have_text("Inside at 1")
    expect(page.locator(".barlayer .point")).to_have_count(2)
    press(page, "Another box")
    expect(page.locator("#boxes")).to_have_text("[None, 1]")  # in the order of the page
    press(page, "Next step")
    expect(page.locator("#sum")).to_have_text("2 + 3")
    expect(page.get_by_label("Note")).to_have_value("kept")
    press(page, "Press")
    expect(page.locator("#presses")).to_have_text("[1, 2]")  # no redraw has pressed it
    held = page.evaluate("JSON.stringify(dash_component_api.getLayout('view').props.children)")
    assert "presses" in held
    assert "unwired" not in held

    visit(page, "Map")
    expect(card(page, "All")).to_be_visible()
    page.wait_for_function("dash_component_api.getLayout('view').props.children.length === 0")
    page.go_back()
    expect(page.locator("#sum")).to_have_text("2 + 2")
    expect(page.locator("#presses")).to_be_empty()


def test_a_callback_that_fails_says_so(browser, extended, log_file):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{extended}/kitchen?study=pbc")
        failure = page.locator("#failure")
        for _again in range(2):
            press(page, "Refuse")
            expect(failure).to_have_text("Choose a column first.")
            page.evaluate("survpath.go({})")
            expect(failure).to_be_empty()
        press(page, "Break")
        expect(failure).to_have_text("Something went wrong; the server's log says where.")
        press(page, "Miss")
        expect(failure).to_contain_text("misspelt")
    log = log_file.read_text()
    assert "KeyError in a callback" in log
    assert "Zebra" not in log
