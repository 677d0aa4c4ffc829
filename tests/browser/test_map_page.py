import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import survpath as sp
from tests.browser.driver import card, press
from tests.browser.expected import cutoff, rule, share_alive, size


@pytest.fixture
def hcc_map(page, server):
    page.goto(f"{server}/?gaps=stop")
    expect(card(page, "1A")).to_be_visible()
    return page


def test_opens_on_the_map_with_a_node_open(hcc_map, liver_map):
    page = hcc_map
    expect(page.locator(".card")).to_have_count(len(liver_map.nodes))
    expect(card(page, "1A")).to_contain_text(f"{share_alive(liver_map, '1A'):.0%} alive at 1 year")
    card(page, "2D").click()
    expect(page.locator("#path-sentence")).to_have_text(liver_map.phrases.sentence(liver_map.node("2D")))
    expect(page.locator(".card.lit")).to_have_count(3)
    expect(page.locator(".tile strong").first).to_have_text(str(size(liver_map, "2D")))
    page.get_by_role("button", name="Why was 2D split from 2C?").click()
    expect(page.locator("#contenders tbody tr").first).to_contain_text(f"{rule(liver_map, '2D')}Chosen")


def test_opens_on_the_real_map_with_a_node_open(hcc_map, hcc):
    page = hcc_map
    expect(page.locator(".card")).to_have_count(len(sp.SurvivalPath().fit(hcc).nodes))
    expect(card(page, "1A")).to_contain_text("Largest lesion ≤ 70 mm79% alive at 1 year1,284 patients · median 38.9 mo")
    expect(page.locator(".tree-heading strong").nth(3)).to_have_text("Month 6")
    expect(page.locator("#node-summary")).to_contain_text("77–81%")
    expect(page.locator("#cautions")).to_be_empty()
    clipped = "lines => lines.filter(line => line.scrollWidth > line.clientWidth).map(line => line.textContent)"
    assert page.locator(".card > span").evaluate_all(clipped) == []


@pytest.mark.usefixtures("real_server")
def test_a_click_lights_the_path_and_opens_the_node(hcc_map):
    page = hcc_map
    card(page, "2D").click()
    expect(page.locator("#path-sentence")).to_have_text(
        "Patients with largest lesion > 70 mm at the first visit, then AFP > 1,804 ng/mL at month 3."
    )
    expect(page.locator(".card.lit")).to_have_count(3)
    expect(page.locator("path.lit")).to_have_count(2)
    expect(page.locator(".tile strong")).to_have_text(["241", "41%", "9.1 months"])
    expect(page.locator("#node-curves")).to_contain_text("Months since the month 3 visit")
    expect(page.locator("#node-curves [role=cell]").first).to_have_text("464")
    expect(page.locator("#node-curves [role=cell]", has_text="241")).to_be_visible()
    expect(page.locator("#why-summary")).to_contain_text("Distant metastasis best separates survival among the 115")

    page.get_by_role("button", name="Why was 2D split from 2C?").click()
    expect(page.locator("#contenders tbody tr").first).to_contain_text("AFP > 1,804 ng/mLChosen")
    card(page, "1A").click()
    expect(page.locator("#fates tbody td:nth-child(2)")).to_have_text(["713", "168", "41", "31", "331"])


def test_as_published_gives_the_papers_map_and_back_undoes_it(hcc_map, liver):
    page = hcc_map
    nodes = sp.SurvivalPath(**sp.PUBLISHED).fit(liver).nodes
    small = nodes[nodes["n"] < 10].iloc[0]
    guarded = page.locator(".card").count()
    press(page, "Settings")
    press(page, "As published")
    expect(page.locator(".card")).to_have_count(len(nodes))
    expect(page.locator("#cautions")).to_contain_text("Unguarded map")
    expect(page.get_by_label("Significance level")).to_have_value("0.01")
    press(page, "Fit the whole map")
    card(page, small["name"]).click()
    expect(card(page, small["name"])).to_have_class(re.compile("unestimated"))
    expect(page.locator(".tile strong")).to_have_text([str(small["n"])])

    page.reload()
    expect(page.locator(".card")).to_have_count(len(nodes))
    expect(card(page, small["name"])).to_have_attribute("aria-pressed", "true")
    for _ in range(3):
        page.go_back()
    expect(page.locator(".card")).to_have_count(guarded)
    expect(page.locator("#settings-panel")).to_have_count(0)
    page.go_forward(), page.go_forward()
    expect(page.get_by_label("Significance level")).to_have_value("0.01")


def test_a_setting_redraws_the_map_and_a_bad_one_says_why(hcc_map, liver, liver_map):
    page = hcc_map
    press(page, "Settings")
    page.get_by_label("Slices", exact=True).fill("2")
    expect(page.locator(".card")).to_have_count(7)
    page.get_by_label("Horizon (days)").fill("730")
    expected = sp.SurvivalPath(slices=2, horizon=730).fit(liver).nodes.iloc[1]
    expect(card(page, "1A")).to_contain_text(f"{expected['survival']:.0%} alive at 2 years{expected['n']:,} patients")

    page.get_by_label("Horizon (days)").fill("9000")
    expect(page.locator(".refusal")).to_contain_text("nobody was followed that long")
    expect(card(page, "1A")).to_contain_text("alive at 2 years")
    page.evaluate("survpath.go({horizon: 9000})")  # as an old link could
    expect(page.locator("#map-problem")).to_contain_text("nobody was followed that long")
    press(page, "Reset the settings")
    expect(page.get_by_label("Horizon (days)")).to_have_value("365")
    expect(card(page, "1A")).to_contain_text(f"{share_alive(liver_map, '1A'):.0%} alive at 1 year")


def test_a_cutoff_shows_its_roc_curve_and_can_be_overridden(hcc_map, liver, liver_map):
    page = hcc_map
    learned = f"{liver_map.cutoffs['AFP']:,g}"
    press(page, "Settings")
    page.locator(".chip", has_text="AFP").click()
    expect(page.get_by_label("High is above")).to_have_value(cutoff(liver_map, "AFP"))
    expect(page.locator("#roc")).to_contain_text(f"> {learned}")
    page.get_by_label("High is above").fill("400")
    expected = sp.SurvivalPath(cutoffs={"AFP": 400}).fit(liver).nodes.query("variable == 'AFP'")
    expect(page.locator(".card", has_text=re.compile("AFP . 400 ng/mL"))).to_have_count(len(expected))
    press(page, f"Use the ROC cutoff, {learned}")
    expect(page.locator(".card", has_text=f"AFP > {learned} ng/mL").first).to_be_attached()
    assert "cutoffs" not in page.url

    page.locator(".chip", has_text="Child-Pugh").click()
    expect(page.locator("#roc")).to_contain_text("> 5")
    point = page.locator("#roc .point").nth(1).bounding_box()
    page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, delay=100)
    expect(page.locator(".chip.current")).to_have_text("Child-Pugh score > 6 (fixed)")


def test_shift_click_overlays_curves(hcc_map, liver_map):
    page = hcc_map
    card(page, "2A").click()
    for name in ("2B", "2D"):
        card(page, name).click(modifiers=["Shift"])
    sizes = [str(size(liver_map, name)) for name in ("2A", "2B", "2D")]
    expect(page.locator("#selected-nodes tbody td:nth-child(2)")).to_contain_text(sizes)
    expect(page.locator("#node-curves .band")).to_have_count(3)
    card(page, "2B").click(modifiers=["Shift"])
    expect(page.locator("#node-curves .band")).to_have_count(2)


def test_pan_zoom_fit_collapse_and_focus(hcc_map):
    page = hcc_map
    everything, start = page.locator(".card").count(), card(page, "1B").bounding_box()
    page.mouse.move(start["x"] + 20, start["y"] + 20)
    page.mouse.down()
    page.mouse.move(start["x"] - 60, start["y"] + 20, steps=4)
    page.mouse.up()
    assert card(page, "1B").bounding_box()["x"] == pytest.approx(start["x"] - 80, abs=1)
    assert "node=" not in page.url
    press(page, "Zoom in")
    assert card(page, "1B").bounding_box()["width"] == pytest.approx(1.25 * start["width"], abs=1)
    press(page, "Fit the whole map")
    expect(page.locator(".card").last).to_be_in_viewport(ratio=1)

    card(page, "1A").hover()
    press(page, "Collapse 1A")
    expect(card(page, "2A")).to_have_count(0)
    press(page, "Expand 1A")
    card(page, "2D").click()
    press(page, "Focus on 2D")
    expect(card(page, "1A")).to_have_count(0)
    expect(card(page, "3G")).to_be_visible()
    press(page, "Show all")
    expect(page.locator(".card")).to_have_count(everything)


def test_the_second_layout_puts_nodes_at_the_height_of_their_survival(hcc_map, liver_map):
    page = hcc_map
    page.get_by_text("By survival").click()
    expect(page.locator(".tree-gridline")).to_have_count(5)
    top, bottom = (page.locator(".tree-gridline").nth(index).bounding_box()["y"] for index in (0, 4))
    for name in ("1A", "2D"):
        survival = share_alive(liver_map, name)
        box = card(page, name).bounding_box()
        assert (bottom - box["y"] - box["height"] / 2) / (bottom - top) == pytest.approx(survival, abs=0.005)


def test_the_keyboard_walks_the_map(hcc_map, liver_map):
    page = hcc_map
    card(page, "1A").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#node-summary h2")).to_have_text(rule(liver_map, "2D"))
    page.keyboard.press("c")
    expect(card(page, "3G")).to_have_count(0)
    expect(card(page, "2D")).to_be_focused()


def test_500_nodes_never_overlap(page, server, liver):
    settings = {"alpha": 0.9, "adjust": False, "min_node": 1, "min_split": 2, "gaps": "carry", "slices": 18}
    count = len(sp.SurvivalPath(**settings).fit(liver).nodes)
    assert count > 500
    overlapping = """cards => {
        const boxes = cards.map(card => card.getBoundingClientRect());
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        return boxes.filter((a, i) => boxes.slice(0, i).some(b => meet(a, b))).length;
    }"""
    for layout in ("tree", "survival"):
        page.goto(f"{server}/?{urlencode(settings).lower()}&layout={layout}")
        expect(card(page, "1B")).to_be_in_viewport()
        assert page.locator(".card").count() < 50
        press(page, "Show all")
        expect(page.locator(".card")).to_have_count(count)
        assert page.locator(".card").evaluate_all(overlapping) == 0


def test_another_cohort_starts_from_its_own_settings(page, server_without_hcc):
    page.goto(f"{server_without_hcc}/?slices=2&panel=settings")
    expect(page.locator("#cautions")).to_contain_text("Simulated data")
    expect(page.get_by_role("button", name="Get the real HCC cohort")).to_be_visible()
    assert page.locator(".masthead").bounding_box()["height"] < 50
    page.get_by_role("textbox", name="Cohort").click()
    page.get_by_role("option", name="PBC").click()
    expect(card(page, "All")).to_contain_text(re.compile("71%.*5 years.*312 patients"))
    expect(page.locator("#cautions")).to_contain_text("Cause-specific survival")
    expect(page.locator("#cautions")).not_to_contain_text("Simulated")
    press(page, "Settings")
    expect(page.get_by_label("Period (days)")).to_have_value("365")
    press(page, "About")
    expect(page.locator("#about-panel")).to_contain_text("Cholesterol: ")
    page.go_back(), page.go_back(), page.go_back()
    expect(page.get_by_label("Slices", exact=True)).to_have_value("2")
    expect(page.get_by_role("textbox", name="Cohort")).to_have_value("Simulated liver cancer")


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("/?study=hcc", "not on this computer yet"),
        ("/?study=nonsense", "Choose one from the list"),
        ("/nowhere", "There is no page at this address"),
        ("/?node=n3-0123456789", "does not exist with these settings"),
        ("/?alpha=<b>7</b>", "The setting alpha cannot be '<b>7</b>'"),
    ],
)
def test_a_stale_or_mistyped_link_ends_in_a_clear_state(page, server_without_hcc, address, message):
    page.goto(server_without_hcc + address)
    expect(page.locator("main")).to_contain_text(message)
