"""The exhibits that reviewers ask for, from their pages to the report."""

import pandas as pd
from playwright.sync_api import expect

import survpath as sp
from tests.browser.driver import choose, downloaded, press, settled


def report_titles(page):
    page.locator("#report-list").click()
    page.locator("#report-contents").wait_for()
    titles = page.locator("#report-contents b").all_inner_texts()
    page.keyboard.press("Escape")
    page.locator("#report-contents").wait_for(state="detached")
    return titles


def test_a_cox_table_is_chosen_saved_and_takes_the_usual_ones_place(page, server, liver_map):
    page.goto(f"{server}/compare?gaps=stop")
    assert "Cox models at the first visit" in report_titles(page)
    press(page, "Cox table")
    expect(page.locator("#finding")).to_have_text(sp.cox_table(liver_map).headline)
    expect(page.locator("#finding-detail")).to_have_text(sp.cox_table(liver_map).detail)
    choose(page, "Visit", "Month 6")
    page.get_by_role("switch", name="Cut as the map does").click()
    settled(page)
    question = sp.CoxQuestion(slice=3, cut=True)
    expected = sp.cox_exhibits(question.answer(liver_map))["cox-table"]()
    expect(page.locator("#exhibit-cox-table h2")).to_have_text(expected.title)
    with page.expect_download() as waiting:
        page.locator("#exhibit-cox-table").get_by_role("button", name="CSV").click()
    saved = pd.read_csv(waiting.value.path(), keep_default_na=False)
    assert saved.iloc[:, 5].tolist() == expected.content.to_text().iloc[:, 5].tolist()
    press(page, "Add to report")
    press(page, "Compare groups")
    assert [title for title in report_titles(page) if "Cox" in title] == [question.title(liver_map)]


def test_the_patients_account_and_the_forks_sensitivity_reach_the_report(page, server, liver_map):
    page.goto(f"{server}/data?gaps=stop")
    press(page, "Patient flow")
    stages = sp.cohort_exhibits(liver_map)["flow-diagram"]().content.stages
    expect(page.locator(".flow-diagram li > .flow-box b")).to_have_text([stage.lines[0] for stage in stages])
    press(page, "Follow-up and gaps")
    expect(page.locator("#exhibit-follow-up-bounds tbody tr")).to_have_count(3)

    page.goto(f"{server}/validate?gaps=stop&view=stability")
    press(page, "Other periods and gaps")
    result = sp.fork_sensitivity(liver_map)
    expect(page.locator("#finding")).to_have_text(result.finding)
    expect(page.locator("#exhibit-sensitivity tbody tr")).to_have_count(len(result.forks))
    report = downloaded(page, "Report").read_text(encoding="utf-8")
    assert all(title in report for title in ("Flow of patients", "Sensitivity of the forks", "sp.fork_sensitivity("))
