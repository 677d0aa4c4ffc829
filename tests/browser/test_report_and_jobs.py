"""The list of the report's contents, and the list of running jobs."""

import html
import json
import re
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.driver import downloaded, press, running, settled
from tests.report.reading import Word

STUDY = "study=hcc-simulated&slices=3"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Of its own, since finished checks and running jobs show in every tab."""
    with running(SURVPATH_HOME=tmp_path_factory.mktemp("home")) as address:
        yield address


def visit(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    settled(page)


def open_contents(page):
    page.locator("#report-list").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#report-contents")).to_be_visible()


def faults_of_access(page):
    return [each["id"] for each in Axe().run(page, context="[role=dialog]").response["violations"]]


def listed(page):
    return page.locator("#report-contents b").all_text_contents()


def report_as_listed(page):
    report = downloaded(page, "Download the report").read_text(encoding="utf-8")
    assert [html.unescape(title) for title in re.findall("<h2>(.*?)</h2>", report)] == listed(page)
    return html.unescape(report)


def test_the_list_is_rearranged_by_keyboard_and_the_file_follows_it(page, server):
    page.goto(f"{server}/compare?{STUDY}&min_node=11")
    open_contents(page)
    expect(page.locator("#report-contents")).to_contain_text("On view now")
    page.keyboard.press("Escape")
    press(page, "Add to report")
    visit(page, "Treatments")
    press(page, "Add to report")
    visit(page, "Data")
    open_contents(page)
    _, _, _, comparison, treatment, overview, _, _, _ = listed(page)

    up = page.get_by_role("button", name=f"Move up: {treatment}")
    up.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#report-contents b").nth(3)).to_have_text(treatment)
    expect(up).to_be_focused()
    assert listed(page)[3:6] == [treatment, overview, comparison]
    report_as_listed(page)

    press(page, f"Remove: {treatment}")
    expect(page.locator("#report-contents b")).to_have_count(7)
    page.reload()
    open_contents(page)
    page.get_by_role("button", name="Put back").click()
    expect(page.locator("#report-contents b").nth(3)).to_have_text(treatment)


def test_a_stale_comparison_is_left_out_and_can_be_mended(page, server):
    page.goto(f"{server}/compare?{STUDY}&min_node=12&node=2A,2B")
    press(page, "Add to report")
    expect(page.locator("#report-list")).to_contain_text("1 added")
    page.evaluate("survpath.go({slices: 1})")
    open_contents(page)
    expect(page.locator("#report-contents")).to_contain_text("Left out. It needs a node")
    expect(page.locator("#report-contents s")).to_contain_text("2A")
    report = report_as_listed(page)
    assert "Left out of this report" in report
    assert not re.search(r"n\d-[0-9a-f]{10}", report + page.get_by_role("dialog").inner_text())
    assert faults_of_access(page) == []
    press(page, "Go back to its settings")
    expect(page.locator("#report-contents b").nth(3)).to_contain_text("2A")


def test_a_bookmark_of_the_release_gives_what_still_fits(page, server):
    def compared(*nodes):
        return {"kind": "compare", "groups": [{"kind": "node", "node": node, "name": ""} for node in nodes]}

    bookmark = quote(json.dumps([compared("n2-d79513c6ac", "1A"), compared("1A", "1B"), {"kind": "treatment"}]))
    page.goto(f"{server}/?{STUDY}&min_node=13&report={bookmark}")
    report = downloaded(page, "Report").read_text(encoding="utf-8")
    assert "A comparison of 2 groups. It needs a node" in report and 'groups=["1A", "1B"]' in html.unescape(report)
    open_contents(page)
    page.get_by_role("button", name="Choose it again on this map").first.click()
    expect(page.locator("#group-list")).to_contain_text("1A")
    expect(page.locator("#report-list")).to_contain_text("2 added")


def test_finished_checks_outlast_a_change_of_seed(page, server):
    page.goto(f"{server}/validate?study=pbc&slices=2&folds=2&repeats=1")
    for tab in ("Accuracy", "Similar patients", "Length of survival"):
        press(page, tab)
        settled(page)
        expect(page.locator(".exhibit").first).to_be_visible(timeout=120_000)
    page.evaluate("survpath.go({draw: 7, folds: 3, path: '/data', view: null})")
    open_contents(page)
    assert listed(page)[3:6] == ["Cross-validation", "Check of similar patients", "Check of length of survival"]
    expect(page.locator("#report-contents")).to_contain_text("2 folds, 1 repeat, seed 0")
    press(page, "Remove: Check of similar patients")
    expect(page.locator("#report-removed")).to_be_visible()
    report = report_as_listed(page)
    assert "sp.check_calibration(" in report and "sp.rank_measures(" not in report


def test_abandoned_jobs_give_way_are_listed_and_can_be_cancelled(page, server):
    page.goto(f"{server}/validate?{STUDY}&view=stability&refits=10000")
    for refits in (9000, 100):
        expect(page.locator("#validation-bar")).to_have_attribute("data-state", "running")
        page.evaluate(f"survpath.go({{refits: {refits}}})")
        settled(page)
    expect(page.locator("#finding")).to_contain_text("100 refits")
    visit(page, "Compare")
    press(page, "2 jobs")
    expect(page.locator("#running-jobs li").first).to_contain_text(re.compile(r"imulated.* · Running · \d+% done"))
    assert faults_of_access(page) == []
    for refits in ("10,000", "9,000"):
        press(page, f"Cancel: Stability of the forks: {refits} refits, seed 0")
    expect(page.get_by_role("dialog")).to_contain_text("Nothing is running.")
    page.keyboard.press("Escape")
    expect(page.locator("#job-list")).to_have_count(0)


def test_the_word_button_works_out_what_is_missing_and_can_be_cancelled(page, server):
    page.goto(f"{server}/compare?{STUDY}&min_node=14&folds=2&repeats=1&refits=10000")
    assert Word(downloaded(page, "Download DOCX: Survival by group").read_bytes()).tables[0][0][0] == "Group"
    press(page, "Word")
    expect(page.locator("#paper li", has_text="Cross-validation")).to_contain_text("Done", timeout=120_000)
    assert faults_of_access(page) == []
    press(page, "Cancel")
    expect(page.locator("#paper")).to_contain_text("Cancelled.")

    page.evaluate("survpath.go({refits: 20})")
    with page.expect_download(timeout=120_000) as saved:
        press(page, "Start again")
        expect(page.locator("#paper")).not_to_contain_text("Cross-validation")  # it was kept
    paper = Word(saved.value.path().read_bytes())
    assert "dealt into 2 folds" in paper.words and "20 bootstrap samples" in paper.words
    press(page, "Close")
    open_contents(page)
    assert {"Cross-validation", "Stability of the forks"} <= set(listed(page)) & set(paper.styled("Heading 2"))
