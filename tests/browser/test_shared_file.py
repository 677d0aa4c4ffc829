"""A colleague opens the shared file: at a desk, on a phone, and in a notebook."""

import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

import survpath as sp
from survpath import formatting
from survpath.patient.tier_position import tier_position
from tests.browser.driver import card, downloaded, press
from tests.browser.test_accessibility import violations_now
from tests.generate import load, visits

MARKUP = "</script><img src=x onerror=a()><!--"


@pytest.fixture(scope="module")
def maps(simulated):
    return sp.SurvivalPath(gaps="rejoin").fit(simulated), sp.RiskMap(gaps="rejoin").fit(simulated)


@pytest.fixture(scope="module")
def address(maps, tmp_path_factory):
    path = tmp_path_factory.mktemp("shared") / "map.html"
    sp.share(maps[0], path, other=maps[1])
    return path.as_uri()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_typed_patient_gets_the_librarys_node_and_points_and_leaves_no_trace(page, address, maps, simulated):
    paths, risk = maps
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    click(page, "Calculator")
    answers = page.locator("#answers")
    expect(answers).to_contain_text("Enter the findings")
    on_the_cutoff = paths.tree[0].fork
    assert simulated.label(on_the_cutoff.variable).text == "Largest lesion"
    page.get_by_label("Largest lesion").fill("seventy")
    expect(answers).to_have_text("Correct Largest lesion at visit 1 to see the answer.")
    expect(page.locator(".problem")).to_contain_text("“seventy” cannot be read. Type a number in mm")
    page.get_by_label("Largest lesion").fill(str(on_the_cutoff.cutoff).replace(".", ","))
    page.get_by_label("AFP").fill("1,804")
    page.get_by_label("Vascular invasion").select_option("Yes")
    click(page, "+ Add a visit")
    page.get_by_label("Time since the first visit").fill("6 months")
    page.get_by_label("AFP").press_sequentially("12,5")
    page.get_by_label("Distant metastasis").select_option("No")

    columns = {"month": [0, 6], "Largest lesion": [on_the_cutoff.cutoff, None], "AFP": [1804, 12.5]}
    columns |= {"Vascular invasion": ["Yes", None], "Distant metastasis": [None, "No"]}
    patient = sp.typed_patient(simulated, pd.DataFrame(columns))
    place, tier = (model.predict(patient).iloc[-1] for model in maps)
    node = paths.node(place["node"])
    assert node.slice == 3
    on_path, in_tier = answers.locator(".outcome").all()
    expect(on_path).to_contain_text(f"{paths.phrases.title(node)}{formatting.percent(place['survival'])} alive at 1")
    points = f"{tier['points']} points · tier {tier['risk']:.0f} of {len(risk.card.tiers)}"
    expect(in_tier).to_contain_text(points + formatting.percent(tier["survival"]))
    low, high = tier_position(risk, patient, 365).possible
    expect(in_tier).to_contain_text(f"could be tier {low} to {high}")
    expect(page.locator("#working")).to_contain_text("Not known, so taken as typical")
    expect(card(page, node.name)).to_have_attribute("aria-pressed", "true")

    page.get_by_label("Time since the first visit").fill("5 years")
    expect(on_path).to_have_text("Survival-path mapNo node at this visitThis visit is after the map's last slice.")
    click(page, "Clear all")
    expect(answers).to_contain_text("Enter the findings")
    click(page, "Undo")
    expect(page.get_by_label("AFP")).to_have_value("12,5")

    assert (page.url, requests) == (address, [address])
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    page.reload()
    click(page, "Calculator")
    expect(page.get_by_label("AFP")).to_have_value("")


def test_the_map_and_its_curves_work_from_the_keyboard(page, address, maps):
    page.goto(address)
    expect(page.locator(".banner:visible")).to_contain_text("not real patients")
    card(page, "1A").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    node = maps[0].node("1B")
    expect(page.locator("#node-title")).to_have_text(maps[0].phrases.rule(node))
    page.locator(".curve-pointer").focus()
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".readout")).to_contain_text("12.0 months")
    expect(page.locator(".readout")).to_contain_text(f"1B: {node.group.curve.at(365):.0%}")
    card(page, "2A").click(modifiers=["Shift"])
    expect(page.locator("#node-title")).to_have_text("2 nodes")
    click(page, "Risk tiers")
    expect(page.locator(".card")).to_have_count(len(maps[1].tree) - 1)


def test_a_folded_map_unfolds(page, tmp_path, hcc):
    model = sp.SurvivalPath(gaps="rejoin").fit(hcc)
    sp.share(model, tmp_path / "map.html", other=False)
    page.goto((tmp_path / "map.html").as_uri())
    folded = page.locator(".card").count()
    assert folded < len(model.tree)
    assert violations_now(page) == []
    page.locator(".card-toggle").first.click()
    expect(page.locator(".card")).to_have_count(len(model.tree))
    click(page, "Show all")
    expect(page.locator(".card")).to_have_count(folded)


def test_it_fits_a_phone_and_answers_a_tap(browser, address):
    with browser.new_context(viewport={"width": 375, "height": 740}, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(address)
        card(page, "All").tap()
        expect(page.locator("#node-title")).to_have_text("All patients")
        page.get_by_role("button", name="Calculator").tap()
        page.get_by_label("AFP").fill("400")
        expect(page.locator(".outcome")).to_have_count(2)
        page.get_by_role("button", name="Risk tiers").tap()
        assert violations_now(page) == []
        page.get_by_text("Risk map: every node").tap()
        assert page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.fixture(scope="module")
def marked_up():
    table = visits(1, patients=400)
    table["stage"] = table["stage"] + MARKUP
    table.loc[table["id"] == "p0000", "stage"] = "Unheard of"
    labels = {"size": sp.Label(f"Size {MARKUP}", MARKUP)}
    model = sp.SurvivalPath(slices=2).fit(load(table, labels=labels, name=f"Ours {MARKUP}"))
    return model.edited(
        {"do": "fork", "node": "root", "variable": "stage"},
        {"do": "note", "node": "1A", "text": f"Note {MARKUP}"},
        {"do": "name", "node": "1B", "text": MARKUP},
    )


def test_markup_stays_text(page, tmp_path, marked_up):
    sp.share(marked_up, tmp_path / "map.html")
    page.goto((tmp_path / "map.html").as_uri())
    expect(page.locator("h1")).to_have_text(f"Ours {MARKUP}")
    expect(page.locator("#node-panel")).to_contain_text(f"Note {MARKUP}")
    expect(card(page, "1B")).to_contain_text(MARKUP)
    click(page, "Calculator")
    page.get_by_label("stage", exact=True).select_option(f"III{MARKUP}")
    page.get_by_label(f"Size {MARKUP}").fill(MARKUP)
    expect(page.locator(".problem")).to_contain_text(MARKUP)
    page.get_by_label(f"Size {MARKUP}").fill("50")
    expect(page.locator("#working")).to_contain_text(f"III{MARKUP}")
    assert [page.locator(tag).count() for tag in ("img", "script")] == [1, 2]


def test_a_rare_level_is_typed_by_its_name(page, tmp_path, marked_up):
    sp.share(marked_up, tmp_path / "map.html", other=False)
    page.goto((tmp_path / "map.html").as_uri())
    click(page, "Calculator")
    page.get_by_label("stage", exact=True).select_option("Another value")
    page.get_by_label("stage: the other value").fill("Unheard of")
    node = marked_up.node(marked_up.predict(sp.cohort_patient(marked_up.cohort, "p0000", 1))["node"][0])
    expect(page.locator(".outcome b")).to_have_text(re.compile(f"{node.name} .*a rare value$"))
    expect(page.locator(".assumed")).to_have_count(0)
    page.get_by_label("stage: the other value").fill("Never seen")
    expect(page.locator("#working")).to_contain_text("Not known")


def test_the_policy_refuses_a_request(browser, address, tmp_path):
    (tmp_path / "beside.js").write_text("window.wasLoaded = true")
    attempt = """source => new Promise((tell) => {
        document.addEventListener("securitypolicyviolation", (event) => tell(event.effectiveDirective));
        document.body.append(Object.assign(document.createElement("script"), { src: source, onload: () => tell("") }));
    })"""
    with browser.new_page() as page:
        page.goto(address)
        assert page.evaluate(attempt, (tmp_path / "beside.js").as_uri()) == "script-src-elem"
        assert page.locator("meta[http-equiv]").get_attribute("content").startswith("default-src 'none';")


def test_two_maps_in_one_notebook_do_not_clash(page, marked_up):
    risk = sp.RiskMap(slices=2).fit(marked_up.cohort)
    page.set_content(marked_up._repr_html_() + risk._repr_html_())
    first, second = (page.frame_locator("iframe").nth(index) for index in range(2))
    card(first, "All").click()
    expect(first.locator("#node-title")).to_have_text("All patients")
    expect(second.locator("#node-title")).to_contain_text("Tier")
    assert [page.locator(tag).count() for tag in ("img", "script", "style")] == [0, 0, 0]
    assert page.locator("details tbody tr").count() == len(marked_up.tree) + len(risk.tree)


def test_the_button_shares_the_map_on_view(page, server, tmp_path):
    page.goto(f"{server}/?study=pbc&model=risk&tiers=3")
    press(page, "Download")
    shutil.copy(downloaded(page, "Share as one file"), tmp_path / "map.html")
    page.goto((tmp_path / "map.html").as_uri())
    expect(page.get_by_role("button", name="Risk tiers")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".tiers tbody tr")).to_have_count(3)
    click(page, "Survival paths")
    expect(card(page, "All")).to_contain_text("312")


def test_the_title_is_seen_and_can_keep_the_studys_name_out(page, server, pbc):
    page.goto(f"{server}/?study=pbc&slices=2")
    press(page, "Download")
    title = page.get_by_label("Title that its readers will see")
    expect(title).to_have_value(pbc.name)
    for typed, shown in (("Our trial", "Our trial"), (" ", "Study cohort")):
        title.fill(typed)
        text = downloaded(page, "Share as one file").read_text(encoding="utf-8")
        assert f"<h1>{shown}</h1>" in text
        assert pbc.name not in text
