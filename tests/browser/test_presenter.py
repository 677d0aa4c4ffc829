"""The tour and the full-screen mode."""

from playwright.sync_api import expect

import survpath as sp
from tests.browser.driver import card, choose, press, settled
from tests.browser.expected import rule, share_alive, size
from tests.browser.legibility import cards_out_of_view, illegible

SCREENS = [(1024, 768), (1366, 768), (1920, 1080)]
PHONE = (375, 800)


def test_the_tour_tells_the_papers_example(page, real_server):
    page.goto(f"{real_server}/compare?study=pbc")
    press(page, "Tour")
    press(page, "Take the liver cancer tour")
    steps = [
        ("56 nodes", ".tree", "2,360 patients"),
        ("1,284 patients, 79% alive at 1 year (77–81)", "#node-summary", "Largest lesion ≤ 70 mm"),
        ("2.05 (1.84–2.29)", "#exhibit-pairwise", "177.9"),
        ("328 had a resection and 956 did not", "#headline", "0.57 (0.47–0.69)"),
        ("41 died, 31 left follow-up and 331 missed the visit", "#headline", "61% (58–65)"),
        ("754 patients had ", ".tree", "458 in slice 2"),
    ]
    for narration, place, shown in steps:
        expect(page.locator("#tour")).to_contain_text(narration)
        expect(page.locator(place)).to_contain_text(shown)
        page.keyboard.press("PageDown")
    press(page, "Back")
    expect(page.locator("#tour h2")).to_have_text("5 of 6 · Embolization")
    press(page, "End the tour")
    expect(page.locator("#tour")).to_be_hidden()


def test_the_tour_works_on_the_simulated_cohort(page, server_without_hcc, simulated):
    page.goto(server_without_hcc)
    press(page, "Tour")
    press(page, "Start the tour")
    expect(page.locator("#tour")).to_contain_text(
        f"{len(sp.SurvivalPath(**sp.PUBLISHED).fit(simulated).nodes) - 1} nodes"
    )
    for step in range(2, 7):
        press(page, "Next")
        expect(page.locator("#tour h2")).to_contain_text(f"{step} of 6")
        expect(page.locator("#tour")).not_to_contain_text("nodes 24 and 36")
        expect(page.locator("#cautions")).to_contain_text("Simulated data")
        expect(page.locator(".card, .js-plotly-plot, .curves").first).to_be_visible()


def test_full_screen_reveals_the_map_slice_by_slice(page, server, liver_map):
    page.goto(f"{server}/?gaps=stop")
    ordinary = card(page, "1A").bounding_box()["height"]
    press(page, "Present")
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".masthead")).to_be_hidden()
    page.wait_for_function("() => document.fullscreenElement !== null")
    for heading, cards in (("Month 0", 3), ("Month 3", 7)):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#presenter h2")).to_have_text(heading)
        expect(page.locator(".card")).to_have_count(cards)
    worst, *_, best = sorted(share_alive(liver_map, name) for name in ("2A", "2B", "2C", "2D"))
    expect(page.locator("#presenter p")).to_have_text(
        f"{liver_map.slice_sizes[1]:,} patients on 4 paths: {worst:.0%} to {best:.0%} alive 1 year later"
    )
    expect(card(page, "2D")).to_be_in_viewport(ratio=1)
    assert card(page, "2D").bounding_box()["height"] > 1.4 * ordinary
    expect(card(page, "2D")).to_contain_text(f"{size(liver_map, '2D')} patients", use_inner_text=True)
    press(page, "Exit")
    expect(page.locator(".masthead")).to_be_visible()
    expect(card(page, "4A")).to_be_attached()


def test_a_presented_focus_is_captioned_by_the_cards_on_view(page, server, liver_map):
    page.goto(f"{server}/?gaps=stop&node=1B")
    press(page, "Focus on 1B")
    press(page, "Present")
    expect(page.locator("#presenter p")).to_contain_text("patients in 1B: ")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.get_by_role("button", name="Back", exact=True)).to_be_disabled()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".card")).to_have_count(4)
    patients, worst = size(liver_map, "2C") + size(liver_map, "2D"), share_alive(liver_map, "2D")
    expect(page.locator("#presenter p")).to_contain_text(f"{patients} patients on 2 paths from 1B: {worst:.0%} to")


def test_presenting_one_cause_does_not_say_alive(page, server):
    page.goto(f"{server}/?study=pbc&present=1")
    expect(page.locator("#presenter p")).to_contain_text("cause-specific survival")


def test_the_tours_words_go_when_the_view_is_changed(page, server, liver, liver_map):
    cards = len(sp.SurvivalPath(**sp.PUBLISHED).fit(liver).nodes)
    page.goto(f"{server}/?gaps=stop")
    press(page, "Tour")
    press(page, "Start the tour")
    card(page, "1B").click()
    expect(page.locator("#node-summary")).to_contain_text(rule(liver_map, "1B"))
    expect(page.locator("#tour")).to_contain_text(f"{cards - 1} nodes")
    for change in (lambda: press(page, "Risk tiers"), page.get_by_role("link", name="Compare").first.click):
        change()
        expect(page.locator("#tour")).to_contain_text("You have changed the view")
        expect(page.locator("#tour")).not_to_contain_text(f"{cards - 1} nodes")
        press(page, "Return to this step")
        expect(page.locator("#tour")).to_contain_text(f"{cards - 1} nodes")
        expect(page.locator(".card")).to_have_count(cards)


def test_no_quick_press_of_a_clicker_is_lost(page, server, liver):
    for address, caption, first, fifth in (
        ("/?present=0", "#presenter h2", liver.name, "Month 9"),
        ("/?tour=1", "#tour h2", "1 of 6", "5 of 6"),
    ):
        page.goto(server + address)
        expect(page.locator(caption)).to_contain_text(first)
        for _ in range(4):
            page.keyboard.press("PageDown")
        expect(page.locator(caption)).to_contain_text(fifth)


def test_presenting_simulated_data_says_so(page, server_without_hcc):
    page.goto(f"{server_without_hcc}/?present=1")
    expect(page.locator("#presenter h2")).to_have_text("Month 0")
    expect(page.get_by_text("Simulated data")).to_be_in_viewport()


def test_every_step_is_legible_on_every_screen(page, server):
    page.goto(server)
    press(page, "Tour")
    page.keyboard.press("Enter")
    for step in range(1, 7):
        expect(page.locator("#tour h2")).to_contain_text(f"{step} of 6")
        expect(page.locator(".card, .main-svg, .curves").first).to_be_visible()
        for width, height in [PHONE, *SCREENS]:
            page.set_viewport_size({"width": width, "height": height})
            assert illegible(page) == [], (step, width)
            if (width, height) in SCREENS:
                assert cards_out_of_view(page) == [], (step, width)
                for figures in page.locator("#headline, .lead .exhibit [role=img]").all():
                    expect(figures).to_be_in_viewport(ratio=0.99)
        page.keyboard.press("ArrowRight")


def test_the_keys_work_whatever_was_used_last(page, server):
    page.goto(f"{server}/?study=hcc-simulated")
    press(page, "Tour")
    press(page, "Start the tour")
    heading = page.locator("#tour h2")
    page.keyboard.press("Space")
    expect(heading).to_contain_text("2 of 6")
    card(page, "1B").click()
    for key, step in (("ArrowRight", 3), ("PageDown", 4)):
        page.keyboard.press(key)
        expect(heading).to_contain_text(f"{step} of 6")
    choose(page, "At node", "1B")
    page.keyboard.press("PageDown")
    expect(heading).to_contain_text("5 of 6")
    press(page, "Back")
    page.keyboard.press("Space")
    expect(heading).to_contain_text("5 of 6")
    page.keyboard.press("Escape")
    expect(heading).to_have_count(0)
    assert "study=hcc-simulated" in page.url


def test_presenting_ends_on_the_whole_map_and_back_does_not_return_to_it(page, server, liver):
    liver_map = sp.SurvivalPath(gaps="rejoin").fit(liver)  # as the dashboard opens
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(server)
    press(page, "Present")
    page.mouse.move(600, 300)
    for _ in liver_map.slice_sizes:
        page.keyboard.press("PageDown")
    expect(page.locator(".card")).to_have_count(len(liver_map.nodes))
    assert cards_out_of_view(page) == illegible(page) == []
    expect(card(page, "1A")).to_contain_text(f"{size(liver_map, '1A'):,}", use_inner_text=True)
    expect(card(page, "1A")).to_contain_text("Largest lesion", use_inner_text=True)
    card(page, "1A").hover()
    expect(page.locator("#tip")).to_be_visible()
    for key, cards in (
        ("PageUp", len(liver_map.nodes.query("slice < slice.max()"))),
        ("PageDown", len(liver_map.nodes)),
    ):
        page.keyboard.press(key)
        expect(page.locator(".card")).to_have_count(cards)
    assert illegible(page) == []
    expect(page.locator("#tip")).to_be_hidden()
    press(page, "Exit")
    page.go_back()
    settled(page)
    expect(page.locator(".masthead")).to_be_visible()
