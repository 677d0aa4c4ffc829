"""Every view passes axe-core's checks, and the main jobs can be done from the keyboard."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.driver import card, choose, press, running, settled
from tests.browser.patient_steps import PASTE
from tests.workspace.messy import write_workbook

# These two are off by default.
CHECKS = {
    "resultTypes": ["violations"],
    "rules": {"label-content-name-mismatch": {"enabled": True}, "target-size": {"enabled": True}},
}
PANELS = [{"panel": name} for name in ("settings", "personalise", "highlight", "paths", "download", "about")]
VIEWS = {
    "/": [*PANELS, {"layout": "survival"}, {"model": "risk"}, {"node": "1A,1B"}, {"present": 2}, {"alpha": 7}],
    "/compare": ["survival", "ratios", "incidence", "baseline", "distribution", "cox"],
    "/treatments": ["followed", "arms", "balance", "overview"],
    "/patient": ["summary", "handout", "similar", "weights"],
    "/clinic": [{}],
    "/profiles": ["explore", "survival", "patients", "ranking", "rules", "whole"],
    "/validate": ["accuracy", "calibration", "stability", "sets", "outside"],
    "/data": ["visits", "flow", "completeness", "columns", "derived", "restrict", "sets", "notes"],
    "/nowhere": [{}],
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(SURVPATH_HOME=tmp_path_factory.mktemp("home"), SURVPATH_HCC=None) as address:
        yield address


def violations_now(page):
    found = Axe().run(page, options=CHECKS).response["violations"]
    return [(each["id"], each["nodes"][0]["html"][:200]) for each in found]


def violations(page):
    settled(page)
    expect(page.locator(".job progress")).to_have_count(0, timeout=120_000)
    return violations_now(page)


def tab_to(page, target, most=60):
    expect(target).to_be_visible()
    for _ in range(most):
        if target.evaluate("target => target === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


@pytest.mark.parametrize("path", VIEWS)
def test_every_view_passes(page, site, path):
    page.goto(f"{site}{path}?study=pbc")
    expect(page.get_by_role("navigation")).to_be_visible()
    for view in VIEWS[path]:
        changes = view if isinstance(view, dict) else {"view": view}
        page.evaluate("changes => survpath.go({study: 'pbc', fresh: true, ...changes})", changes)
        assert violations(page) == [], view


def test_steering_passes(page, site):
    page.goto(f"{site}/?study=hcc-simulated&steer=true&colour_by=AFP&uses=AFP")
    page.locator(".candidate", has_text="AFP").first.click()
    expect(page.get_by_role("slider")).to_be_visible()
    assert violations(page) == []
    press(page, "Forbid everywhere: AFP")
    press(page, "Suggest merges")
    press(page, "1 edit")
    expect(page.locator("#edit-scores")).to_be_visible(timeout=120_000)
    assert violations(page) == []


def test_forms_dialogs_and_the_tour_pass(page, site, tmp_path):
    page.goto(f"{site}/compare?study=pbc&adjust_for=age&times=12")
    page.get_by_role("tab", name="Filter").click()
    choose(page, "Condition on", "Sex")
    press(page, "Add this group")
    expect(page.get_by_role("alert")).to_be_visible()
    assert violations(page) == []
    press(page, "Hazard ratios")
    assert violations(page) == []
    press(page, "Download the figure: Adjusted hazard ratios for “Death” alone")
    expect(page.get_by_alt_text("A preview of the figure")).to_be_visible()
    assert violations(page) == []
    page.keyboard.press("Escape")
    press(page, "Tour")
    assert violations(page) == []
    press(page, "Take the liver cancer tour")
    assert violations(page) == []

    page.goto(f"{site}/patient?study=pbc")
    press(page, "Edit a copy")
    expect(page.locator("#patient-form")).to_be_visible()
    page.locator("#what-if input[maxlength='40']").first.fill("9")
    expect(page.locator("#what-if-answer")).to_be_visible()
    assert violations(page) == []

    page.get_by_role("link", name="Clinic", exact=True).click()
    page.get_by_label("Paste a list").evaluate(PASTE, "ID\tDay\tBilirubin\na\t0\t1\na\t90\t9\nb\t0\thigh\n")
    expect(page.locator("#clinic-left-out")).to_be_visible()
    press(page, "Since the last visit")
    assert violations(page) == []

    page.goto(f"{site}/data")
    with page.expect_file_chooser() as asked:
        page.locator("#drop-zone").click()
    asked.value.set_files(write_workbook(tmp_path / "clinic.xlsx"))
    expect(page.get_by_role("radiogroup").first).to_be_visible()
    assert violations(page) == []


def test_the_keyboard_goes_from_a_node_to_a_saved_figure(page, site):
    page.goto(f"{site}/?study=hcc-simulated")
    tab_to(page, page.get_by_role("button", name="Skip to the page"), most=2)
    page.keyboard.press("Enter")
    settings = page.get_by_role("button", name="Settings", exact=True)
    tab_to(page, settings, most=4)
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("button", name="Close"))
    page.keyboard.press("Enter")
    expect(settings).to_be_focused()

    tab_to(page, card(page, "1A"))
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#node-summary")).to_contain_text("Node 2A")
    tab_to(page, page.locator("#node-panel").get_by_role("link", name="Compare"))
    page.keyboard.press("Enter")
    expect(page).to_have_title("Compare · survpath")
    expect(page.locator("main")).to_be_focused()

    tab_to(page, page.get_by_role("textbox", name="Add a node"))
    page.keyboard.type("2C")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#group-list li")).to_have_count(3)
    download = page.get_by_role("button", name="Download the figure: Survival")
    tab_to(page, download)
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("button", name="SVG"))
    with page.expect_download() as saved:
        page.keyboard.press("Enter")
    assert "2C · " in saved.value.path().read_text(encoding="utf-8")
    page.keyboard.press("Escape")
    expect(download).to_be_focused()
