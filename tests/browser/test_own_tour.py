"""A presenter makes a tour of their own study, and gives it."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import card, press, running, settled, visit
from tests.browser.test_accessibility import violations


@pytest.fixture
def site(tmp_path):
    with running(SURVPATH_HOME=tmp_path) as address:
        yield address


def titles(page):
    settled(page)
    return page.get_by_placeholder("Title").evaluate_all("boxes => boxes.map(box => box.value)")


def test_views_become_steps_that_are_kept_and_played(page, site):
    page.goto(f"{site}/?study=pbc")
    card(page, "1B").click()
    settled(page)
    press(page, "Tour")
    press(page, "Add this view")
    assert "study=pbc" not in page.url
    for name in ("Compare", "Patient"):
        page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
        settled(page)
        press(page, "Add this view")
    expect(page.locator("#tour-message")).to_contain_text("never holds a patient")
    first = titles(page)[0]
    assert first.startswith("1B · ")

    press(page, "Show step 2")
    page.get_by_label("Title, step 2").fill("<b>Two</b> groups")
    page.get_by_label("What to say, step 2").fill("They part early.")
    page.get_by_role("button", name="Move step 2 earlier").press("Enter")
    expect(page.get_by_role("button", name="Move step 1 earlier")).to_be_focused()
    press(page, "Delete step 2")
    assert titles(page) == ["<b>Two</b> groups", "Patient"]
    press(page, "Undo")
    assert titles(page) == ["<b>Two</b> groups", first, "Patient"]
    assert violations(page) == []

    page.reload()
    page.get_by_role("button", name="Tour", exact=True).press("Enter")
    expect(page.get_by_role("button", name="Start the tour")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#tour h2")).to_have_text("1 of 3 · <b>Two</b> groups")
    expect(page.locator("#tour p")).to_have_text("They part early.")
    expect(page.locator("#exhibit-curves")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(page.locator("#node-summary")).to_contain_text("Node 1B")
    expect(page.locator("#tour")).not_to_contain_text("changed the view")


def test_a_new_step_is_named_by_its_tab_and_comes_into_view(page, site):
    page.set_viewport_size({"width": 1000, "height": 768})
    page.goto(f"{site}/treatments?study=pbc")
    press(page, "Tour")
    for tab in ("Balance", "What followed", "Across the map"):
        press(page, tab)
        press(page, "Add this view")
    visit(page, "Compare")
    for tab in ("Rate of death", "Cox table"):
        press(page, tab)
        press(page, "Add this view")
    assert titles(page) == [
        "Treatments: Balance",
        "Treatments: What followed",
        "Treatments: Across the map",
        "Compare: Rate of death",
        "Compare: Cox table",
    ]
    expect(page.get_by_label("Title, step 5")).to_be_in_viewport(ratio=1)
