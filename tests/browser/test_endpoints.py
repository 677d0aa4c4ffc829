"""One switch puts every page under another endpoint, and the study remembers it."""

from playwright.sync_api import expect

from survpath.workspace import store
from survpath.workspace.record import Record
from tests.browser.driver import card, choose, press, running, visit
from tests.endpoints import trial
from tests.endpoints.trial import OS, PFS


def test_switching_renaming_and_finding_it_again_after_a_restart(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    table = trial.visits(unknown=12)
    key = store.create(Record(name="Trial"), trial.with_both(table))
    switch, main = page.get_by_role("textbox", name="Endpoint", exact=True), page.locator("#page")
    with running() as server:
        page.goto(server)
        expect(switch).to_have_value(OS)
        card(page, "1B").click()
        expect(main).to_contain_text("Alive at 1 year")

        switch.focus()
        page.keyboard.press("ArrowDown")
        expect(page.get_by_role("option", name=PFS)).to_be_visible()
        for name in (OS, PFS):
            page.keyboard.press("ArrowDown")
            expect(page.locator("[data-combobox-selected]")).to_have_text(name)
        page.keyboard.press("Enter")
        expect(main).to_contain_text("Progression-free at 1 year")
        expect(switch).to_be_focused()
        assert "node=" not in page.url
        for name in ("Compare", "Treatments", "Profiles", "Data"):
            visit(page, name)
            expect(switch).to_have_value(PFS)
            expect(page.locator("#cautions")).to_contain_text(f"{PFS} counts progression or death")
            expect(main).not_to_contain_text("alive", ignore_case=True)

        main.get_by_text("Endpoints", exact=True).click()
        expect(page.locator("#exhibit-endpoints").get_by_role("row", name=PFS)).to_contain_text("388")
        page.get_by_role("textbox", name=f"Name of {PFS}").fill("PFS by review")
        page.keyboard.press("Enter")
        expect(switch).to_have_value("PFS by review")
        for width in (1024, 1366):
            page.set_viewport_size({"width": width, "height": 768})
            expect(switch).to_be_in_viewport(ratio=1)
            assert page.locator(".masthead").bounding_box()["height"] < 50

        press(page, "Derived variables")
        choose(page, "Column", "marker")
        page.get_by_role("textbox", name="Name", exact=True).fill("Rise")
        expect(page.locator("#derived-known")).to_contain_text(f"Rise has a value at {len(table):,} of {len(table):,}")
        press(page, "Add the variable")
        expect(switch).to_have_value("PFS by review")
        page.goto("about:blank")

    with running() as server:
        page.goto(server)
        expect(switch).to_have_value("PFS by review")
        expect(main).to_contain_text("Progression-free at 1 year")
        page.goto(f"{server}/?study={key}")
        expect(main).to_contain_text("Alive at 1 year")
        visit(page, "Data")
        press(page, "Derived variables")
        expect(page.locator("#derived-list")).to_contain_text("change(marker)")
        page.goto(f"{server}/?study={key}&endpoint=Other")
        expect(main).to_contain_text("an endpoint that this study does not have")
        expect(page.get_by_role("button", name="Delete it")).to_have_count(0)
        choose(page, "Cohort", "Biliary cholangitis")
        expect(main).to_contain_text("Cause-specific survival")
        expect(switch).to_have_count(0)
        page.goto("about:blank")
