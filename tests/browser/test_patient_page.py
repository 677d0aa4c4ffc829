import re
from urllib.parse import unquote_plus

import pytest
from playwright.sync_api import expect

import survpath as sp
from survpath.patient.entry import read_pasted, read_typed
from survpath.workspace import edits
from survpath.workspace.studies import open_study
from tests.browser.driver import choose, downloaded, press, settled
from tests.browser.patient_steps import PASTE, box, save_as, sheets, undo


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_type_in_a_patient_compare_their_neighbours_and_print(page, site, home, simulated):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("framenavigated", lambda frame: addresses.append(frame.url))
    page.goto(f"{site}/patient?study=hcc-simulated&adjust=false")
    expect(page.locator(".pill.here")).to_contain_text("3A")
    expect(page.locator("#exhibit-path")).to_contain_text("always uses the recommended guards")
    expect(page.locator("#cautions")).to_have_text("Simulated data: these are not real patients.")

    press(page, "New patient")
    box(page, "Age (years)").click()
    for keys in ("61", "2", "87.25", "N", "N", "N", "Y", "6", "31337.5"):
        page.keyboard.type(keys)
        page.keyboard.press("Tab")
    expect(page.locator("#exhibit-timeline")).to_contain_text("Lymph node metastasisNoDistant metastasisYes")
    expect(page.locator("#exhibit-timeline")).to_contain_text("31,337.5")
    expect(page.locator(".pill.here")).to_contain_text("1B")
    press(page, "Add a visit")
    page.keyboard.type("95")
    box(page, "Lesions").fill("1")
    expect(page.locator("#exhibit-path")).to_contain_text("month 3 needs Largest lesion, which visit 2 lacks")
    box(page, "Largest lesion (mm)").fill("40")
    expect(page.locator(".pill.here")).to_have_text("2C 80%")
    expect(page.locator("#exhibit-estimates")).to_contain_text("270")

    press(page, "Similar patients")
    choose(page, "Measure", "STSM")
    expect(page.locator("#exhibit-matches")).to_contain_text("STSM")
    ids = page.locator("#exhibit-matches tbody td:nth-child(2)").all_inner_texts()[1:]
    file = downloaded(page, "Save as a file")
    patient = read_typed(simulated, read_pasted(simulated, file.read_text(), 90).visits, 90)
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
    expect(page.locator(".pill.here")).to_contain_text("3A")
    assert not any(secret in page.evaluate("sessionStorage.tab") for secret in ("31337", *ids))


def test_pick_a_patient_with_many_visits_and_open_a_profile(page, site, pbc):
    id, count = next(iter(pbc.visits["id"].value_counts().items()))
    page.goto(f"{site}/patient?study=pbc")
    page.get_by_label("Find by id").fill(id)
    press(page, id)
    expect(page.locator("#patient-who")).to_contain_text(f"Patient {id} · Visit 1, day 0")
    expect(page.locator("#exhibit-timeline thead th")).to_have_text(["Visit", "1"])
    press(page, "Edit a copy")
    expect(page.locator("#patient-who")).to_contain_text(f"Edited copy of patient {id}")
    press(page, "Similar patients")
    neighbours = page.locator("#exhibit-matches tbody td:nth-child(2)")
    expect(neighbours).to_have_count(51)
    assert id not in neighbours.all_inner_texts()
    press(page, "From the cohort")
    expect(page.get_by_role("button", name=re.compile(r"^Visit \d"))).to_have_count(1)
    press(page, "Next visit")
    expect(page.locator("#patient-who")).to_contain_text("Visit 2, day")
    press(page, "Latest")
    expect(page.locator("#exhibit-timeline thead th")).to_have_count(count + 1)
    assert (page.url, sheets(page)) == (f"{site}/patient?study=pbc&view=similar", 1)

    press(page, "What makes them similar")
    press(page, "Bilirubin: Off")
    expect(page.locator("#weight-factors tr", has_text="Bilirubin")).to_contain_text("0%")
    press(page, "Prognosis")
    press(page, "Visit 3")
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


@pytest.fixture
def own_study(page, site, home, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(home))
    key = edits.duplicate(open_study("pbc"))
    page.goto(f"{site}/patient?study={key}")
    return key


def test_a_patient_typed_on_an_example_is_kept_in_a_copy_of_it(page, site):
    page.goto(f"{site}/patient?study=colon&endpoint=Relapse-free survival")
    press(page, "New patient")
    box(page, "Positive nodes").fill("7")
    settled(page)
    expect(page.locator("#patient-state")).to_have_text("free of relapse 5 years after this visit")
    figure = page.locator("#patient-figure").inner_text()
    save_as(page, "Cy")
    expect(page.locator("#patient-status")).to_have_text("Saved as “Cy”, in your own copy of this example.")
    page.reload()
    assert "study=colon" not in page.url
    expect(page.locator("#patient-who")).to_contain_text("Cy · ")
    expect(page.locator("#patient-figure")).to_have_text(figure)
    assert len(page.evaluate("Object.keys(JSON.parse(sessionStorage.tab))")) == 1
    page.get_by_role("link", name="Clinic").click()
    expect(page.locator(".clinic tbody tr")).to_have_text([re.compile(f"^Cy.*{figure}")])


def test_saving_one_patient_never_overwrites_another(page, own_study):
    def on_disk():
        return {name: saved.visits[0].values["bili"] for name, saved in open_study(own_study).record.patients.items()}

    who, bilirubin = page.locator("#patient-who"), box(page, "Bilirubin (mg/dL)")
    press(page, "New patient")
    for name, value in [("Ann", "1"), ("Bob", "2")]:
        bilirubin.fill(value)
        save_as(page, name)
        expect(who).to_contain_text(f"{name} · ")
    press(page, "Ann")
    expect(who).to_contain_text("Ann · ")
    page.reload()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Ann")
    bilirubin.fill("3")
    expect(who).to_contain_text("Ann (changes not saved)")
    save_as(page, "bob")
    expect(page.locator("#patient-status")).to_contain_text("Another saved patient is already called")
    save_as(page, "Ann")
    expect(who).to_contain_text("Ann · ")
    assert on_disk() == {"Ann": "3", "Bob": "2"}
    press(page, "Delete Bob")
    undo(page, "Deleted “Bob”.")
    undo(page, "Saved over the earlier values of “Ann”.")
    expect(page.locator("#undo-offer")).to_have_count(0)
    assert on_disk() == {"Ann": "1", "Bob": "2"}


def test_whatever_replaces_unsaved_values_can_be_undone(page, own_study):
    bilirubin = box(page, "Bilirubin (mg/dL)")
    press(page, "Edit a copy")
    original = re.search(r"Edited copy of patient (\d+)", page.locator("#patient-who", has_text="copy").inner_text())[1]
    expect(box(page, "Age at enrolment (years)")).to_have_value(re.compile(r"^\d\d(\.\d)?$"))
    save_as(page, "Copy")
    expect(page.locator("#patient-status")).to_have_text("Saved as “Copy”.")
    ages = open_study(own_study).cohort.variables["age"].tolist()
    assert float(open_study(own_study).record.patients["Copy"].visits[0].values["age"]) in ages
    press(page, "Clear")
    press(page, "New patient")
    bilirubin.fill("7.75")
    losses = {
        "“Copy” replaced": lambda: press(page, "Copy"),
        "cleared": lambda: press(page, "Clear"),
        "A copy of patient": lambda: (press(page, "From the cohort"), press(page, "Edit a copy")),
        "Read 1 visit, in place of": lambda: bilirubin.evaluate(PASTE, "Day\tBilirubin\n0\t1\n"),
        "Visit 1 was removed": lambda: (
            press(page, "Add a visit"),
            press(page, "Visit 1"),
            press(page, "Remove this visit"),
        ),
    }
    for message, lose in losses.items():
        lose()
        undo(page, message)
        expect(page.locator("#undo-offer")).to_have_count(0)
        press(page, "New patient")
        press(page, "Visit 1")
        expect(bilirubin).to_have_value("7.75")

    press(page, "Copy")
    expect(page.locator("#patient-who")).to_contain_text(f"Copy, a copy of patient {original}")
    press(page, "Similar patients")
    neighbours = page.locator("#exhibit-matches tbody td:nth-child(2)")
    expect(neighbours).to_have_count(51)
    assert original not in neighbours.all_inner_texts()


def test_a_slip_is_refused_beside_its_box_and_the_answer_stays(page, site):
    page.goto(f"{site}/patient?study=hcc-simulated")
    press(page, "New patient")
    box(page, "AFP (ng/mL)").press_sequentially("1,804", delay=350)
    expect(page.locator("#exhibit-timeline")).to_contain_text("1,804")
    press(page, "Add a visit")
    page.keyboard.type("3 months", delay=250)
    box(page, "Lesions").fill("2")
    expect(page.locator("#patient-who")).to_contain_text("Visit 2, day 91")
    settled(page)
    finding = page.locator("#finding").inner_text()

    box(page, "Lesions").press_sequentially("x")
    for _ in range(2):
        expect(page.locator("#patient-form label:has([aria-invalid])")).to_have_text(
            re.compile("LesionsWrite a number")
        )
        expect(page.locator("#patient-outdated")).to_contain_text("“Lesions” at visit 2 cannot be read.")
        expect(page.locator("#finding")).to_have_text(finding)
        page.reload()
    press(page, "Save as a file")
    expect(page.locator("#patient-status")).to_contain_text("cannot be read")
    box(page, "Lesions").fill("3")
    expect(page.locator("#patient-outdated, #patient-form .refusal")).to_have_count(0)


def test_a_typed_name_lasts_as_long_as_the_values(page, site):
    page.goto(f"{site}/patient?study=pbc")
    press(page, "New patient")
    page.get_by_label("Name", exact=True).fill("Mrs Dupont")
    box(page, "Bilirubin (mg/dL)").fill("2")
    expect(page.locator("#patient-who")).to_contain_text("Mrs Dupont")
    page.reload()
    expect(page.locator("#patient-who")).to_contain_text("Mrs Dupont")
    press(page, "Clear")
    press(page, "New patient")
    expect(page.get_by_label("Name", exact=True)).to_have_value("")


def test_enter_opens_the_id_that_was_typed(page, site):
    page.goto(f"{site}/patient?study=pbc")
    page.get_by_label("Find by id").fill("21")
    page.keyboard.press("Enter")
    expect(page.locator("#patient-who")).to_contain_text("Patient 21 · Visit 1")
