import re
from urllib.parse import unquote_plus

import pytest
from playwright.sync_api import expect

import survpath as sp
from survpath.patient.entry import read_pasted
from survpath.workspace import edits
from survpath.workspace.studies import open_study
from tests.browser.driver import choose, downloaded, press, running

PASTE = """(box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("patients")


@pytest.fixture(scope="module")
def site(home):
    with running(SURVPATH_HOME=home) as address:
        yield address


def box(page, label):
    return page.locator("#patient-form").get_by_label(label, exact=True)


def sheets(page):
    """The pages of a print, each of which must be A4."""
    printed = page.pdf(prefer_css_page_size=True)
    assert set(re.findall(rb"/MediaBox \[0 0 (\d+)\S* (\d+)", printed)) == {(b"594", b"841")}
    return len(re.findall(rb"/Type /Page\b", printed))


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_type_in_a_patient_compare_their_neighbours_and_print(page, site, home, simulated):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("framenavigated", lambda frame: addresses.append(frame.url))
    page.goto(f"{site}/patient?study=hcc-simulated&adjust=false")
    expect(page.locator("#patient-who")).to_contain_text("node 3A")
    expect(page.locator("#patient-cautions")).to_contain_text("always uses the recommended guards")
    expect(page.locator("#cautions")).to_have_text("Simulated data: these are not real patients.")

    press(page, "New patient")
    box(page, "Age (years)").click()
    for keys in ("61", "2", "87.25", "N", "N", "N", "Y", "6", "31337.5"):
        page.keyboard.type(keys)
        page.keyboard.press("Tab")
    expect(page.locator("#exhibit-timeline")).to_contain_text("Lymph node metastasisNoDistant metastasisYes")
    expect(page.locator("#exhibit-timeline")).to_contain_text("31,337.5")
    expect(page.locator("#patient-who")).to_contain_text("node 1B")
    press(page, "Add a visit")
    page.keyboard.type("95")
    box(page, "Lesions").fill("1")
    expect(page.locator("#patient-basis")).to_contain_text("month 3 needs Largest lesion, which visit 2 lacks")
    box(page, "Largest lesion (mm)").fill("40")
    expect(page.locator(".pill.here")).to_have_text("2C 80%")
    expect(page.locator("#exhibit-estimates")).to_contain_text("270")

    press(page, "Similar patients")
    choose(page, "Measure", "STSM")
    expect(page.locator("#exhibit-matches")).to_contain_text("STSM")
    ids = page.locator("#exhibit-matches tbody td:nth-child(2)").all_inner_texts()[1:]
    file = downloaded(page, "Save as a file")
    patient = read_pasted(simulated, file.read_text(), 90)
    expected = sp.PatientGuide(simulated).answer(patient, method="stsm").neighbours
    assert ids == expected.ids
    assert ids[0] in downloaded(page, "Download CSV: How each patient matches").read_text()
    assert sheets(page) == 1

    page.get_by_role("link", name="Send to Compare").click()
    expect(page.locator("#group-list")).to_contain_text("Similar patients at month 350 patients")
    press(page, "Add to report")
    page.reload()
    expect(page.locator("#group-list")).to_contain_text("Everyone else at month 31,515 patients")
    report = downloaded(page, "Report").read_text()
    assert "Similar patients at month 3" in report
    written = unquote_plus(" ".join([*addresses, page.url])) + on_disk(home).decode()
    assert not any(secret in written for secret in ("31337", "87.25", *ids))
    assert not any(id in report for id in ids)

    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".results")).to_contain_text("this tab does not have these similar patients")
    other.close()

    page.get_by_role("link", name="Patient", exact=True).click()
    expect(box(page, "Day or date")).to_have_value("95")
    press(page, "Clear")
    expect(page.locator("#patient-who")).to_contain_text("node 3A")
    assert page.evaluate("sessionStorage.tab") == "{}"


def test_pick_a_patient_with_many_visits_and_open_a_profile(page, site, pbc):
    id, count = next(iter(pbc.visits["id"].value_counts().items()))
    page.goto(f"{site}/patient?study=pbc")
    page.get_by_label("Find by id").fill(id)
    press(page, id)
    expect(page.locator("#patient-who")).to_contain_text(f"Patient {id} · visit 1, day 0")
    expect(page.locator("#exhibit-timeline thead th")).to_have_text(["Visit", "1"])
    press(page, "Edit a copy")
    expect(page.locator("#patient-who")).to_contain_text(f"Edited copy of patient {id}")
    press(page, "Similar patients")
    neighbours = page.locator("#exhibit-matches tbody td:nth-child(2)")
    expect(neighbours).to_have_count(51)
    assert id not in neighbours.all_inner_texts()
    press(page, "From the cohort")
    press(page, f"Visit {count}")
    expect(page.locator("#exhibit-timeline thead th")).to_have_count(count + 1)
    assert (page.url, sheets(page)) == (f"{site}/patient?study=pbc&view=similar", 1)

    press(page, "What makes them similar")
    press(page, "Bilirubin: Off")
    expect(page.locator("#weight-factors tr", has_text="Bilirubin")).to_contain_text("0%")
    press(page, "Summary")
    profile = page.locator("#exhibit-profiles li").first
    size = profile.locator("small").inner_text().split()[0]
    profile.get_by_role("link").click()
    expect(page.locator("#finding")).to_contain_text(f": {size} of ")


def test_a_pasted_patient_is_stored_only_on_save(page, site, home, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(home))
    page.goto(f"{site}/patient?study={edits.duplicate(open_study('pbc'))}")
    press(page, "New patient")
    box(page, "Day or date").evaluate(PASTE, "Month\tBilirubin\tSex\n0\t1.4321\tFemale\n12\t77.125\t\n")
    expect(page.locator("#patient-cautions")).to_contain_text("77.125 mg/dL at visit 2 is above the cohort's")
    assert b"77.125" not in on_disk(home)

    page.get_by_label("Name", exact=True).fill("<b>Bed 4</b>")
    press(page, "Save in the study")
    expect(page.locator("#saved-patients")).to_contain_text("<b>Bed 4</b>")
    assert b"77.125" in on_disk(home)
    press(page, "Clear")
    press(page, "New patient")
    expect(box(page, "Bilirubin (mg/dL)")).to_have_value("")
    press(page, "<b>Bed 4</b>")
    expect(box(page, "Bilirubin (mg/dL)")).to_have_value("77.125")
    press(page, "Delete <b>Bed 4</b>")
    expect(page.locator("#saved-patients")).to_be_empty()
    assert b"77.125" not in on_disk(home)
