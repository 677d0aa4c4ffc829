"""What an open tab shows when its study or its server goes."""

import pytest
from playwright.sync_api import expect

from survpath.workspace import edits, store
from survpath.workspace.studies import open_study
from tests.browser.driver import card, downloaded, press, press_and_go_on
from tests.browser.test_data_page import type_in, visit
from tests.steady.server import started


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))


@pytest.fixture
def tab(browser):
    """Unlike `page`, it lets requests fail."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        tab, faults = context.new_page(), []
        tab.on("pageerror", lambda error: faults.append(str(error)))
        yield tab
    assert faults == []


def test_a_study_deleted_in_another_tab(page):
    key = edits.duplicate(open_study("pbc"))
    with started() as server:
        other = page.context.new_page()
        for each in (other, page):
            each.goto(f"{server.address}/data?study={key}&view=columns")
            expect(each.locator("#finding")).to_be_visible()
        press(other, "Delete")
        expect(other.get_by_role("button", name="Undo the deletion of")).to_be_visible()

        type_in(page, "Label of bili", "Too late")
        expect(page.locator("#failure")).to_have_text("This study was deleted.")
        visit(page, "Map")
        expect(page.locator("#page")).to_contain_text("This study was deleted.")
        other.get_by_role("button", name="Erase for good").click()
        press(other, "Erase for good")
        expect(other.locator(".deleted")).to_have_count(0)
        page.evaluate("window.dispatchEvent(new Event('focus'))")
        expect(page.locator("#page")).to_contain_text("not on this computer")
        page.get_by_role("link", name="Go to the map").click()
        expect(card(page, "1A")).to_be_visible()
        assert store.entries() == []


def test_a_server_killed_in_mid_job_and_started_again(tab):
    bar, badge = tab.locator("#validation-bar"), tab.locator("#waiting")
    with started() as server:
        tab.goto(f"{server.address}/validate?study=hcc-simulated&view=stability&refits=10000")
        expect(bar).to_have_attribute("data-state", "running")
    expect(badge).to_contain_text("survpath is not answering")
    press_and_go_on(tab, "Cancel")
    expect(tab.locator("#failure")).to_contain_text("that may not have been done")

    with started(server.port):
        expect(bar).to_contain_text("The server stopped before this was finished.")
        expect(badge).to_be_empty()
        press(tab, "Run again")
        expect(bar).to_have_attribute("data-state", "running")
        expect(tab.locator("#failure")).to_be_empty()
        press(tab, "Cancel")
        expect(bar).to_contain_text("Cancelled.")


def test_what_is_pressed_while_the_server_is_down(tab):
    with started() as server:
        tab.goto(f"{server.address}/?study=pbc")
        press(tab, "Download the figure: these curves")
        expect(tab.get_by_role("img", name="A preview of the figure")).to_be_visible()
    press_and_go_on(tab, "SVG")
    expect(tab.get_by_role("dialog")).to_contain_text("that may not have been done")
    press_and_go_on(tab, "Close")
    expect(tab.locator("#waiting")).to_contain_text("survpath is not answering")
    with tab.expect_event("requestfailed", lambda request: "plotly" in request.url):
        tab.get_by_role("navigation").dispatch_event("pointerover")

    with started(server.port):
        expect(tab.get_by_role("dialog")).to_be_hidden()
        visit(tab, "Data")
        expect(tab.locator("#exhibit-timing .js-plotly-plot")).to_be_visible()
        assert downloaded(tab, "Download CSV: Template").stat().st_size


def test_the_first_run_says_that_it_is_compiling(tab, tmp_path):
    with started(NUMBA_CACHE_DIR=tmp_path / "kernels") as server:
        tab.goto(f"{server.address}/?study=pbc")
        expect(tab.locator("#waiting")).to_contain_text("compiling")
        expect(tab.locator(".masthead")).to_contain_text("survpath")
        expect(tab.locator("main")).to_contain_text("Opening the cohort…")
