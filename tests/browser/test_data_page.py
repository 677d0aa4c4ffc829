"""A clinician's own spreadsheet, from the drop to the next day."""

import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from survpath.cohort.intake import MAX_BYTES
from tests.browser.driver import card, choose, downloaded, press, running, settled, until
from tests.workspace.messy import MARKER, STAGE, STAGES, TREATMENT, TREATMENTS, write_workbook
from tests.workspace.test_archive import FIXTURE


@pytest.fixture(scope="module")
def own_server(home):
    """Apart from the other tests' server, which must go on opening on an example."""
    with running(SURVPATH_HOME=home, SURVPATH_HCC=None) as address:
        yield address


def upload(page, path):
    expect(page.locator("#drop-zone")).to_be_visible()
    with page.expect_file_chooser() as asked:
        page.locator("#drop-zone").press("Enter")
    asked.value.set_files(path)


def imported(page, server, name):
    """The fixture, as a study of this name."""
    page.goto(f"{server}/data?study=colon")
    upload(page, FIXTURE)
    expect(page.locator("#finding")).to_contain_text("136 patients")
    type_in(page, "Name of the study", name)
    expect(page.get_by_role("textbox", name="Cohort")).to_have_value(name)
    return params(page)["study"]


def type_in(page, box, words):
    page.get_by_role("textbox", name=box, exact=True).fill(words)
    page.keyboard.press("Tab")


def visit(page, title):
    page.get_by_role("navigation").get_by_role("link", name=title, exact=True).click()


def params(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def test_a_messy_workbook_reaches_its_map_and_is_there_after_a_restart(page, tmp_path):
    workbook, addresses = write_workbook(tmp_path / "Liver unit.xlsx"), []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("framenavigated", lambda frame: addresses.append(frame.url))
    with running(SURVPATH_HOME=tmp_path / "home", SURVPATH_HCC=None) as server:
        page.goto(f"{server}/data")
        upload(page, workbook)
        press(page, "Cancel, or use another file")
        press(page, "Undo")
        press(page, "Cancel, or use another file")
        upload(page, workbook)
        expect(page.get_by_role("textbox", name="Survival time", exact=True)).to_have_value("OS days")
        expect(page.locator("#exhibit-preview-0")).to_contain_text(STAGES[0])

        expect(page.locator("#draft-step")).to_contain_text("Which values of Status mean that the patient died?")
        page.get_by_role("radiogroup", name="2 (117 patients)").get_by_label("Died").check()
        press(page, "Continue")
        expect(page.locator("#draft-problem")).to_have_text("Give an answer on every line.")
        page.get_by_role("radiogroup", name="1 (43 patients)").get_by_label("Alive").check()
        press(page, "Continue")
        assert "Patients,6,OS days,003," in downloaded(page, "Download CSV: Contradictions").read_text("utf-8")
        page.reload()
        press(page, "Leave out 1 patient and go on")
        expect(page.locator("#echo")).to_have_text("159 patients, 116 died, median follow-up 37.7 months, 544 visits.")
        expect(page.locator("#inferences")).to_contain_text("'OS days' counts from the patient's first visit")
        expect(page.locator("#exhibit-unmatched")).to_contain_text("999")
        press(page, "Confirm and draw the map")
        expect(card(page, "1B")).to_contain_text("79 patients")

        press(page, "Settings")
        type_in(page, "Slices", "3")
        settled(page)
        visit(page, "Compare")
        page.get_by_role("button", name=re.compile("^Save 1B")).click()
        page.get_by_role("dialog").get_by_role("textbox").fill("Late <stage>")
        page.keyboard.press("Enter")
        page.get_by_role("tab", name="Saved").click()
        expect(page.locator("#saved-groups")).to_contain_text("Late <stage>")
        page.goto("about:blank")
    assert not [address for address in addresses if "Liver" in address or "=003" in address]

    with running(SURVPATH_HOME=tmp_path / "home", SURVPATH_HCC=None) as server:
        page.goto(server)
        expect(card(page, "1B")).to_contain_text("79 patients")
        expect(page.get_by_role("textbox", name="Cohort")).to_have_value("Liver unit")
        assert params(page) | {"study": ""} == {"study": "", "period": "180", "slices": "3", "gaps": "rejoin"}
        visit(page, "Compare")
        press(page, "Remove all")
        page.get_by_role("tab", name="Saved").click()
        press(page, "Add Late <stage>")
        expect(page.locator("#group-list li")).to_have_text([re.compile("Late <stage>79 patients")])
        page.goto("about:blank")


def test_names_and_values_show_as_typed_on_every_page(page, own_server):
    key = imported(page, own_server, "<u>As typed</u>")

    def shows(selector, *texts):
        for text in texts:
            expect(page.locator(selector)).to_contain_text(text)
        assert page.locator('main :is(img[src="x"], i:not(:empty), u, a[*|href="//x"])').count() == 0

    press(page, "Columns")
    shows("#data-cards", MARKER, STAGE, TREATMENT, *STAGES, *TREATMENTS)
    address = f"?study={key}&period=180"
    page.goto(f"{own_server}/{address}")
    shows("#page", f"{STAGE}: {STAGES[0]}", f"{STAGE}: {STAGES[1]}", f"{MARKER} >")
    visit(page, "Compare")
    press(page, "How they differ")
    shows("#exhibit-baseline", MARKER, STAGES[0], TREATMENT, TREATMENTS[1])
    press(page, "Distributions")
    shows("#exhibit-distribution .js-plotly-plot", MARKER)
    shows("#exhibit-distribution .legend", STAGES[0])
    visit(page, "Treatments")
    shows("#page", TREATMENT)
    press(page, "What followed")
    shows("#page", TREATMENT, MARKER)
    for name in ("Patient", "Profiles"):
        visit(page, name)
        shows("#page", MARKER, STAGE)
    visit(page, "Validate")
    press(page, "Stability")
    shows("#page", MARKER, STAGE)


def test_two_tabs_on_two_studies_stay_apart(page, own_server):
    other = page.context.new_page()
    first, second = imported(page, own_server, "First"), imported(other, own_server, "Second")
    press(page, "Restrict")
    choose(page, "Condition on", "Age at entry")
    expect(page.get_by_role("textbox", name="Value")).not_to_have_value("")
    type_in(page, "Value", "60")
    press(page, "Restrict the cohort")
    expect(page.locator("#cautions")).to_contain_text("Age at entry > 60 years")
    expect(page.locator("#finding")).to_contain_text("64 patients")
    type_in(other, "Period (days)", "200")
    settled(other)
    other.reload()
    expect(other.locator("#finding")).to_contain_text("136 patients")
    assert (params(page)["study"], params(page)["period"], params(other)["study"]) == (first, "180", second)

    other.goto(f"{own_server}/data?study={second}")  # an old bookmark: the fixed defaults, and nothing is saved
    expect(other.get_by_role("textbox", name="Period (days)")).to_have_value("90")
    choose(page, "Cohort", "Second")
    expect(page.get_by_role("textbox", name="Period (days)")).to_have_value("200")
    press(page, "Use a period of 180 days")
    expect(page.locator("#suggestion")).to_contain_text("The period of 180 days suits them.")


def test_an_example_is_copied_when_changed_and_deleting_can_be_undone(page, own_server):
    page.goto(f"{own_server}/data?study=pbc&view=columns")
    type_in(page, "Label of bili", "Total bilirubin")
    expect(page.get_by_role("textbox", name="Cohort")).to_have_value("Biliary cholangitis (PBC), my copy")
    expect(page.get_by_role("textbox", name="Name of the study")).to_be_visible()
    choose(page, "Role of albumin", "Not on the map")
    link = f"{own_server}/?study={params(page)['study']}"
    press(page, "Export")
    with page.expect_download() as exported:
        page.get_by_role("link", name="Save the file").click()
    assert exported.value.suggested_filename == "Biliary-cholangitis-PBC-my-copy.survpath"

    press(page, "Delete")
    expect(page.get_by_role("button", name="Undo the deletion of Biliary")).to_be_visible()
    page.goto(link)
    expect(page.locator("#page")).to_contain_text("This study was deleted.")
    press(page, "Undo the deletion")
    expect(card(page, "1A")).to_contain_text("Total bilirubin ≤")
    expect(page.locator(".card", has_text="Albumin")).to_have_count(0)


def test_a_damaged_study_is_listed_and_a_bad_file_is_refused(page, own_server, home, tmp_path):
    key = imported(page, own_server, "Damaged")
    page.goto("about:blank")
    (home / "studies" / key / "study.json").write_text("{")
    page.goto(f"{own_server}/data")
    expect(page.locator(".studies .damaged")).to_contain_text("This study is damaged")
    expect(page.locator("#finding")).to_contain_text("patients")

    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    sent = []
    page.on("request", lambda request: request.url.endswith("/uploads") and sent.append(request))
    upload(page, tmp_path / "huge.csv")
    expect(page.locator("#upload")).to_contain_text("over the limit of 1,024 MB")
    assert sent == []

    dropped = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File([], 'a.csv')); return d }"
    )
    page.dispatch_event("#drop-zone", "drop", {"dataTransfer": dropped})
    expect(page.locator("#draft-step")).to_contain_text("This file cannot be read")


def test_an_export_says_what_it_holds_and_erasing_asks_first(page, own_server, home):
    def members():
        with page.expect_download() as exported:
            page.get_by_role("link", name="Save the file").click()
        with zipfile.ZipFile(exported.value.path()) as packed:
            return set(packed.namelist())

    key = imported(page, own_server, "To erase")
    press(page, "Export")
    expect(page.locator("#export-contents")).to_contain_text("159 patients, of whom the restriction leaves out 23")
    assert members() == {"study.json", "columns.json", "cells.bin"}
    press(page, "Export")
    page.get_by_role("switch", name="The whole uploaded file").check()
    assert "source.xlsx" in members()

    press(page, "Delete")
    press(page, "Erase for good: To erase")
    expect(page.get_by_role("button", name="Keep it")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert (home / "deleted" / key).exists()
    press(page, "Erase for good: To erase")
    press(page, "Erase for good")
    expect(page.get_by_role("button", name="Erase for good: To erase")).to_have_count(0)
    assert not (home / "deleted" / key).exists()


def test_a_label_that_was_not_left_outlasts_a_reload_and_a_closed_tab(page, own_server, home):
    label = page.get_by_role("textbox", name="Label of adhere")
    page.goto(f"{own_server}/data?study=colon&view=columns")
    label.fill("Fixation")
    page.reload()
    expect(page.get_by_role("textbox", name="Cohort")).to_have_value("Colon cancer, my copy")
    expect(page.get_by_role("textbox", name="Words for 0 of adhere")).to_have_value("No fixation")

    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("textbox", name="Label of adhere").fill("Tethering")
    other.close(run_before_unload=True)
    until(page, lambda: b"Tethering" in (home / "studies" / params(page)["study"] / "study.json").read_bytes())
    page.reload()
    expect(label).to_have_value("Tethering")


def test_the_user_says_when_a_constant_treatment_was_decided(page, own_server, tmp_path):
    rows = [f"{n},{30 * n},{n % 3},{n % 7},{n % 2}" for n in range(1, 60)]
    (tmp_path / "Timed.csv").write_text("\n".join(["id,OS days,Status,Size,Treatment", *rows]))
    page.goto(f"{own_server}/data?study=colon")
    upload(page, tmp_path / "Timed.csv")
    expect(page.locator("#draft-step")).to_contain_text("no longer the share who are alive")
    for code, meaning in [("0", "Alive"), ("1", "Died"), ("2", "A competing event")]:
        page.get_by_role("radiogroup", name=re.compile(f"^{code} ")).get_by_label(meaning).check()
    press(page, "Continue")
    page.get_by_label("Settled by the first visit").check()
    type_in(page, "Name of the study", "Timed early")
    settled(page)
    page.reload()
    expect(page.get_by_label("Settled by the first visit")).to_be_checked()
    page.get_by_role("button", name=re.compile("raw the map")).click()
    expect(page.get_by_role("textbox", name="Cohort")).to_have_value("Timed early")
    visit(page, "Data")
    press(page, "Columns")
    expect(page.get_by_label("Settled by the first visit")).to_be_checked()
    page.get_by_label("Randomised by the first visit").check()
    settled(page)
    page.reload()
    expect(page.get_by_label("Randomised by the first visit")).to_be_checked()
