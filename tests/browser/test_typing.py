"""What happens around a typed number: refusals, Back, arrows, and the forms that hold one."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import card, choose, downloaded, press, settled
from tests.browser.test_data_page import params, visit
from tests.browser.test_slow_answers import ACTIONS, Held, box, opened

PAUSED = 1000  # milliseconds a key: every digit is entered


@pytest.fixture
def settings(page, server_without_hcc):
    opened(page, f"{server_without_hcc}/?study=hcc-simulated&panel=settings&variable=AFP")
    return page


def type_over(page, name, text, delay=0):
    box(page, name).select_text()
    page.keyboard.type(text, delay=delay)


def test_a_cutoff_is_the_one_typed_and_counts_after_a_pause(settings):
    for text, delay, shown in [("20.05", 350, "20.05"), ("400.0", 0, "400"), ("> 1,900 ng/mL", 0, "1,900")]:
        type_over(settings, "High is above", text, delay)
        expect(settings.locator(".chip.current")).to_have_text(f"AFP > {shown} ng/mL (fixed)")
        expect(box(settings, "High is above")).to_have_value(text)
    settings.go_back()
    expect(box(settings, "High is above")).to_have_value("400")


def test_a_run_of_typing_is_one_step_of_back(settings):
    type_over(settings, "Period (days)", "180", PAUSED)
    settled(settings)
    assert params(settings)["period"] == "180"
    settings.go_back()
    expect(box(settings, "Period (days)")).to_have_value("90")


def test_a_horizon_that_gives_no_map_leaves_the_map_as_it_was(settings):
    before = card(settings, "1A").inner_text()
    type_over(settings, "Horizon (days)", "99999", PAUSED)
    expect(settings.locator(".refusal")).to_contain_text("Still using 365.")
    settled(settings)
    assert "horizon" not in params(settings)
    assert card(settings, "1A").inner_text() == before
    press(settings, "Reset every setting")
    expect(box(settings, "Horizon (days)")).to_have_value("365")
    expect(settings.locator(".refusal")).to_have_count(0)


def test_a_time_is_typed_as_the_cards_print_it(settings):
    type_over(settings, "Horizon (days)", "2 yea", 350)
    settings.wait_for_timeout(PAUSED)
    assert settings.locator(".refusal").count() == 0
    settings.keyboard.type("rs")
    expect(card(settings, "1A")).to_contain_text("alive at 2 years")
    settings.reload()
    expect(box(settings, "Horizon (days)")).to_have_value("2 years")


def test_steps_stop_at_the_limit_and_lead_back(settings):
    period, seen = box(settings, "Period (days)"), []
    for key in ["ArrowDown"] * 3 + ["ArrowUp"] * 2:
        period.press(key)
        seen.append(period.input_value())
    assert seen == ["60", "30", "30", "60", "90"]
    settings.locator("[data-step='1']").first.click(click_count=2)
    settled(settings)
    assert params(settings)["period"] == "150"


def test_a_click_waits_for_the_number_before_it(settings):
    readings = Held(settings, ACTIONS)
    type_over(settings, "Horizon (days)", "1,095")
    settings.get_by_role("link", name="Compare", exact=True).first.click()
    readings.release()
    expect(settings).to_have_title("Compare · survpath")
    assert params(settings)["horizon"] == "1095"


def test_personalise_acts_on_its_box_and_reopens_with_its_conditions(page, server_without_hcc):
    opened(page, f"{server_without_hcc}/?study=hcc-simulated&panel=personalise")
    choose(page, "Condition on", "AFP")
    box(page, "Value").fill("400")
    settled(page)
    box(page, "Value").fill("4oo")
    press(page, "Build this map")
    expect(page.locator("#start-problem")).to_contain_text("“4oo” cannot be read")
    assert "start" not in params(page)
    box(page, "Value").fill("1,200 ng/mL")
    press(page, "Build this map")
    expect(page.locator("#cautions")).to_contain_text("AFP > 1,200 ng/mL")

    press(page, "Personalise")
    expect(page.locator("#start-summary")).to_contain_text("AFP > 1,200 ng/mL")
    choose(page, "Condition on", "Vascular invasion")
    press(page, "Build this map")
    expect(page.locator("#cautions")).to_contain_text("AFP > 1,200 ng/mL and vascular invasion")

    press(page, "Personalise")
    press(page, "Remove Vascular invasion")
    press(page, "Change AFP > 1,200 ng/mL")
    expect(box(page, "Value")).to_have_value("1200")
    box(page, "Value").fill("20")
    press(page, "Build this map")
    expect(page.locator("#cautions")).to_contain_text("AFP > 20 ng/mL")
    press(page, "Undo")
    expect(page.locator("#cautions")).to_contain_text("AFP > 1,200 ng/mL and vascular invasion")


def test_the_download_dialog_keeps_each_figures_edits_and_their_meaning(page, server_without_hcc):
    def reopen():
        page.get_by_role("button", name="Download the figure").first.click()
        expect(page.get_by_alt_text("A preview of the figure")).to_be_visible()

    opened(page, f"{server_without_hcc}/compare?study=hcc-simulated")
    reopen()
    page.get_by_label("Group 1").fill("Small tumours")
    page.get_by_label("Time axis ends at").fill("60")
    choose(page, "Time unit", "years")
    expect(page.get_by_label("Time axis ends at (years)")).to_have_value("60 months")
    press(page, "Close")
    visit(page, "Map")
    visit(page, "Compare")
    reopen()
    drawing = downloaded(page, "SVG").read_text(encoding="utf-8")
    assert [words in drawing for words in ("Small tumours", "Years since", ">5<", ">6<")] == [True, True, True, False]

    page.get_by_text("Axes", exact=True).click()
    page.get_by_label("Highest value").fill("50%")
    page.get_by_label("Lowest value").fill("80")
    expect(page.locator(".refusal")).to_contain_text("from 80 to 50")
    page.get_by_label("Highest value").fill("100")
    expect(page.locator(".refusal")).to_have_count(0)
    page.get_by_label("Time axis ends at").fill("0")
    press(page, "SVG")
    expect(page.locator("#export-problem")).to_contain_text("Time axis ends at: “0” is too low")

    opened_on_others = {"forms": {"export": {}}, "node": "2A,2B"}
    page.evaluate("changes => survpath.go(changes)", opened_on_others)
    settled(page)
    reopen()
    expect(page.get_by_label("Group 1")).not_to_have_value("Small tumours")
