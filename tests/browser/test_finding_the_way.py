"""The map opens whole, and the selected node stays in sight."""

from playwright.sync_api import expect

from tests.browser.driver import card, press, settled, visit
from tests.browser.legibility import cards_out_of_view, illegible
from tests.browser.test_slow_answers import opened


def test_the_real_map_opens_whole_and_legible(page, real_server):
    opened(page, real_server)
    assert cards_out_of_view(page) == illegible(page) == []
    for words in ("Largest lesion", "70 mm", "79%", "1,284"):
        expect(card(page, "1A")).to_contain_text(words, use_inner_text=True)
    expect(page.locator(".tree-overview")).to_be_hidden()


def test_an_overview_leads_to_what_is_out_of_view(page, server, liver_key, liver_map):
    page.set_viewport_size({"width": 1024, "height": 768})
    opened(page, f"{server}/?study={liver_key}")
    last, overview = liver_map.tree[-1].name, page.locator(".tree-overview")
    assert last in cards_out_of_view(page) and illegible(page) == []
    overview.click(position={"x": 125, "y": 42})
    assert last not in cards_out_of_view(page)
    press(page, "Fit the whole map")
    expect(overview).to_be_hidden()


def test_the_selected_node_stays_in_sight(page, server, liver_map):
    last = liver_map.tree[-1].name
    opened(page, f"{server}/?node={last}")
    press(page, "Settings")
    assert last not in cards_out_of_view(page)
    page.locator("#node-panel").evaluate("panel => panel.scrollTo(0, 200)")
    card(page, "1A").press("Enter")
    settled(page)
    assert page.locator("#node-panel").evaluate("panel => panel.scrollTop") == 0
    page.go_back()
    settled(page)
    assert last not in cards_out_of_view(page)


def test_a_collapsed_branch_never_hides_the_selection(page, server):
    opened(page, f"{server}/?node=2A")
    card(page, "1A").hover()
    press(page, "Collapse 1A")
    expect(card(page, "2A")).to_have_count(0)
    expect(card(page, "1A")).to_have_attribute("aria-pressed", "true")
    page.locator("#fates").get_by_role("button", name="2B").click()
    expect(card(page, "2B")).to_have_attribute("aria-pressed", "true")
    card(page, "1A").press("c")
    expect(card(page, "2B")).to_have_count(0)


def test_pan_and_zoom_outlast_another_page(page, server):
    opened(page, server)
    press(page, "Zoom in")
    card(page, "2A").press("Enter")
    settled(page)
    before = card(page, "2A").bounding_box()
    visit(page, "Compare")
    visit(page, "Map")
    cards_out_of_view(page)
    assert card(page, "2A").bounding_box() == before


def test_the_tiers_curves_have_their_cards_colours(page, server):
    opened(page, f"{server}/?model=risk")
    cards = page.locator('.card[data-name^="1"]').evaluate_all(
        "all => all.map(e => getComputedStyle(e).borderLeftColor)"
    )
    assert page.locator("#node-curves .curve").evaluate_all("all => all.map(e => getComputedStyle(e).stroke)") == cards


def test_answers_come_first_and_fit_any_width(page, server, liver_map):
    opened(page, f"{server}/compare")
    shares = [f"{liver_map.node(name).group.curve.at(365):.0%}" for name in ("1A", "1B")]
    expect(page.locator("#headline strong")).to_contain_text(shares)
    for name in ("Compare", "Treatments", "Profiles"):
        visit(page, name)
        for width in (390, 1024, 1280):
            page.set_viewport_size({"width": width, "height": 768})
            assert illegible(page) == [], (name, width)
        expect(page.locator(".exhibit").first).to_be_in_viewport(ratio=0.9)
    assert page.locator(".profile-scroll").evaluate("holder => holder.scrollWidth <= holder.clientWidth")
