"""Addresses, views and browsers that the scripts do not expect."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from survpath.workspace import edits
from survpath.workspace.studies import open_study
from tests.browser.driver import card, press, running, settled
from tests.browser.test_data_page import visit
from tests.browser.test_slow_answers import VIEWS, box, opened


def test_a_patient_can_be_typed_where_the_browser_keeps_nothing(page, server_without_hcc):
    page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() { throw new Error('blocked') }})")
    opened(page, f"{server_without_hcc}/patient?study=pbc")
    press(page, "New patient")
    page.locator("#patient-form input").nth(1).fill("61")
    expect(page.locator("#patient-who")).to_contain_text("New patient")


@pytest.mark.parametrize(
    ("address", "names"),
    [
        ("/?panel=settings", "period gaps adjust cutoffs variable node focus toggled layout study"),
        ("/compare?view=ratios", "times mean_to adjust_for"),
        ("/treatments?view=arms", "at treatment combined against"),
        ("/profiles?view=whole", "profile_slice left_out with_treatments min_size drawn"),
        ("/data?view=columns", "find from"),
    ],
)
def test_values_of_the_wrong_type_still_give_a_page(page, server_without_hcc, address, names):
    opened(page, f"{server_without_hcc}{address}&study=pbc")
    for name in names.split():
        for value in (["bili", "bili"], [{"a": None}], {"a": 1}):
            page.evaluate("changes => survpath.go(changes)", {name: value})
            settled(page)
            assert page.locator("#page").count() == 1, (name, value)
        page.evaluate("name => survpath.go({[name]: null})", name)


def test_an_address_that_is_not_text_ends_in_a_clear_state(page, server_without_hcc):
    page.goto(f"{server_without_hcc}/?study=pbc&focus={quote(json.dumps(chr(0xD800)))}")
    expect(page.get_by_role("link", name="Start afresh")).to_be_visible()


def test_options_that_share_a_value_are_listed_once(page, server_without_hcc):
    def twice(asked):
        answer = asked.fetch()
        asked.fulfill(response=answer, body=answer.text().replace(r"\"value\":\"colon\"", r"\"value\":\"pbc\""))

    page.route(VIEWS, twice)
    opened(page, f"{server_without_hcc}/?study=hcc-simulated")
    box(page, "Cohort").click()
    expect(page.get_by_role("option", name="Simulated")).to_be_visible()
    assert page.locator('[role=option][value="pbc"]').count() == 1
    settled(page)


def test_a_view_that_cannot_be_drawn_says_so_and_back_leaves_it(browser, server_without_hcc):
    with browser.new_page() as page:
        opened(page, f"{server_without_hcc}/?study=pbc")
        page.evaluate("() => void (survpath.elements.Table = () => { throw new Error() })")
        visit(page, "Compare")
        expect(page.locator("main")).to_contain_text("This page could not be drawn.")
        page.go_back()
        expect(card(page, "1A")).to_be_visible()


def test_a_cohort_without_treatments_is_led_to_its_columns(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    study = edits.set_role(open_study("pbc"), "trt", "variable")
    with running() as site:
        opened(page, f"{site}/treatments?study={study}")
        expect(page.locator(".notice.error")).to_have_count(0)
        page.get_by_role("link", name="Columns on the Data page").click()
        expect(page.get_by_placeholder("Find a column")).to_be_visible()
