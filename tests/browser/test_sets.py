import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import survpath as sp
from survpath import formatting
from tests.browser.driver import card, choose, downloaded, press, running, settled
from tests.report.reading import Word


def test_a_study_is_divided_and_every_page_knows_its_sets(page, liver, tmp_path):
    sets = sp.divide(liver, shares=[0.2, 0.2], names=["Test set 1", "Kept back"])
    model = sp.SurvivalPath(slices=2).fit(sets.derivation)
    expected = sp.validate_sets(model, staging="Child_pugh_score", folds=2, repeats=1)
    with running(SURVPATH_HOME=tmp_path) as server:
        page.goto(f"{server}/validate?view=sets&slices=2&folds=2&repeats=1")
        choose(page, "Divide", "By date")
        page.get_by_role("textbox", name="Set 1 starts on").fill("31/31/2014")
        expect(page.locator("#division-preview")).to_have_text(re.compile("^“31/31/2014” cannot be read"))
        choose(page, "Divide", "At random")
        choose(page, "Test sets", "2")
        page.get_by_role("textbox", name="Share of set 1 (%)").fill("85")
        expect(page.locator("#division-preview")).to_contain_text("would take every patient")
        page.get_by_role("textbox", name="Share of set 1 (%)").fill("20")
        page.get_by_role("textbox", name="Name 2").fill("Kept back")
        settled(page)
        expect(page.locator("#division-preview")).to_contain_text(f"{sets.sizes['Kept back']}Kept back")
        press(page, "Divide the study")
        expect(page.locator("#cautions")).to_contain_text(sets.caution)
        choose(page, "Your own staging", "Child-Pugh score")
        page.keyboard.press("Escape")
        expect(page.locator("#finding")).to_have_text(expected.finding)
        page.goto(f"{server}/validate?view=sets&slices=2&folds=2&repeats=1")  # the study has kept the staging
        lead = expected.tests["Kept back"].difference("tiers", "staging:Child_pugh_score", slice=2)
        expect(page.locator("#exhibit-sets-staging")).to_contain_text(formatting.score_interval(lead, signed=True))
        press(page, "Table 1")
        expect(page.locator("#exhibit-sets-baseline")).to_contain_text("Standardised difference, Kept back")
        press(page, "On the map")
        expect(page.locator("img.map-picture")).to_have_count(2)
        press(page, "Curves by node")
        expect(page.locator(".curve-grid .curves")).to_have_count(len(model.tree) - 1)

        page.evaluate("survpath.go({refits: 20})")
        with page.expect_download(timeout=120_000) as saved:
            press(page, "Word")
        paper = Word(saved.value.path().read_bytes())
        assert expected.finding in paper.words and paper.tables[0][0][1:4] == list(sets.sizes)
        assert 'staging=["Child_pugh_score"]' in paper.words
        press(page, "Close")

        page.get_by_role("link", name="Map", exact=True).click()
        card(page, "1B").click()
        group = expected.groups["Kept back"][model.node("1B").id]
        survival = formatting.share_interval(group.curve.estimate_at(365))
        expect(page.locator("#node-by-set tr", has_text="Kept back")).to_have_text(f"Kept back{len(group)}{survival}")
        expect(page.locator("#set-curves path.curve")).to_have_count(3)

        held_out = sets.tests["Kept back"].visits["id"].iloc[0]
        page.get_by_role("link", name="Patient", exact=True).click()
        page.get_by_role("textbox", name="Find by id").fill(held_out)
        page.locator("#patient-matches").get_by_role("button", name=held_out, exact=True).click()
        expect(page.locator("#patient-who")).to_contain_text(held_out)
        expect(page.locator("#patient-set")).to_contain_text("Kept back")

        page.get_by_role("link", name="Data", exact=True).click()
        press(page, "Sets")
        listed = pd.read_csv(downloaded(page, "Download CSV: Every patient's set"), dtype=str)
        assert np.array_equal(listed["Set"], sets.membership)

        page.get_by_role("link", name="See the test sets").click()
        press(page, "Join the sets again")
        expect(page.locator("#cautions")).not_to_contain_text("Derivation set")
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#cautions")).to_contain_text(sets.caution)

        choose(page, "Add a study", "Colon cancer")
        expect(page.locator("#finding-cautions")).to_contain_text("for which this cohort has no column")
        expect(page.get_by_role("textbox", name="Column for Age")).to_have_value("Age")
        expect(page.get_by_role("textbox", name="Add a study")).to_have_value("")
        page.get_by_role("textbox", name="Factor for Age").fill("12")
        settled(page)
        page.reload()
        expect(page.get_by_role("textbox", name="Factor for Age")).to_have_value("12")
        press(page, "Remove Colon cancer")
        expect(page.locator("#column-matches")).to_have_count(0)
