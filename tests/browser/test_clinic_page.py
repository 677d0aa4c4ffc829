import re
from urllib.parse import unquote_plus

import pandas as pd
from playwright.sync_api import expect

import survpath as sp
from survpath.patient.entry import TypedVisit
from survpath.workspace import edits
from survpath.workspace.studies import open_study
from tests.browser.driver import downloaded, press
from tests.browser.patient_steps import PASTE, box, undo

TODAY = pd.DataFrame(
    {
        "Name": ["Quill <b>", "Zeller", "Quill <b>", "Zeller", "Abbot", "Yeats"],
        "Date": pd.to_datetime(["2025-03-14", "2025-02-01", "2026-03-14", "2026-03-01", "2026-03-02", "2026-03-03"]),
        "Bilirubin": [2.5, 0.875, 1.1, 12.625, 3, "high"],
    }
)
DROP = """(target, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "clinic.csv"));
    target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def names(page):
    return page.locator(".clinic tbody .link")


def test_choose_a_workbook_sort_it_open_a_patient_and_download(page, site, home, pbc, tmp_path):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("framenavigated", lambda frame: addresses.append(frame.url))
    TODAY.to_excel(file := tmp_path / "Quill.xlsx", index=False)
    page.goto(f"{site}/clinic?study=pbc")
    expect(page.locator(".results")).to_contain_text("An example, made of the cohort's own patients.")
    with page.expect_file_chooser() as asked:
        page.locator("#clinic-drop").click()
    asked.value.set_files(file)
    expect(names(page)).to_have_text(["Quill <b>", "Zeller", "Abbot"])
    expect(page.locator("#clinic-left-out")).to_contain_text("Yeats: Row 7: 'Bilirubin' cannot be read ('high').")
    for order in (["Zeller", "Quill <b>", "Abbot"], ["Quill <b>", "Zeller", "Abbot"]):
        press(page, "Since the last visit")
        expect(names(page)).to_have_text(order)

    press(page, "3 years")
    zeller = sp.PatientGuide(pbc).clinic(file, horizon=1096).rows[1].prognosis
    row = page.locator(".clinic tr", has_text="Zeller")
    expect(row).to_contain_text(re.compile(f"1 March 2026.*{zeller.of_100}% .*−{-zeller.change.total}Bilirubin"))
    saved = pd.read_csv(downloaded(page, "Download CSV: Clinic list"))
    assert saved["Patient"].tolist() == ["Quill <b>", "Zeller", "Abbot", "Yeats"]

    row.locator("td").first.click()
    expect(page.locator("#patient-who")).to_have_text("Zeller · Visit 2, 1 March 2026")
    expect(page.locator("#patient-figure")).to_have_text(f"{zeller.of_100}%")
    expect(page.locator("#patient-change")).to_have_text(zeller.change_words)
    page.get_by_role("link", name="Back to the clinic").click()
    press(page, "Abbot")
    expect(box(page, "Bilirubin (mg/dL)")).to_have_value("3")
    expect(page.locator("#undo-offer")).to_have_count(0)
    box(page, "Bilirubin (mg/dL)").fill("4")
    page.get_by_role("link", name="Back to the clinic").click()
    press(page, "Zeller")
    undo(page, "“Zeller” replaced unsaved values.")
    expect(box(page, "Bilirubin (mg/dL)")).to_have_value("4")

    on_disk = b"".join(each.read_bytes() for each in home.rglob("*") if each.is_file()).decode(errors="ignore")
    assert not any(each in unquote_plus(" ".join(addresses)) + on_disk for each in ("Quill", "Zeller", "12.625"))


def test_paste_drop_and_clear_lose_nothing(page, site):
    page.goto(f"{site}/clinic?study=pbc")
    pasting = page.get_by_label("Paste a list")
    pasting.evaluate(PASTE, "ID\tBilirubin\nA1\t1\nA2\t7\n")
    expect(names(page)).to_have_text(["A1", "A2"])
    pasting.evaluate(PASTE, "ID\tWeight\nB1\t70\n")
    expect(page.locator("#clinic-status")).to_contain_text("No column is one of the cohort's variables.")
    page.locator(".results").evaluate(DROP, "x" * (10 * 2**20 + 1))
    expect(page.locator("#clinic-status")).to_contain_text("clinic.csv is over the limit of 10 MB.")
    page.locator(".results").evaluate(DROP, "ID;Bilirubin\nC1;1,5\n")
    expect(names(page)).to_have_text(["C1"])
    undo(page, "Read 1 patient, in place of the last list.")
    page.reload()
    expect(names(page)).to_have_text(["A1", "A2"])
    press(page, "Clear")
    assert "A1" not in page.evaluate("sessionStorage.tab")
    undo(page, "The list was cleared.")
    expect(names(page)).to_have_text(["A1", "A2"])


def test_saved_patients_and_the_examples_open_too(page, site, home, monkeypatch):
    page.goto(f"{site}/clinic?study=pbc")
    name = names(page).first.inner_text()
    figure = page.locator(".clinic .figure b").first.inner_text().split()[0]
    press(page, name)
    expect(page.locator("#patient-who")).to_contain_text(f"{name} · ")
    expect(page.locator("#patient-figure")).to_have_text(figure)

    monkeypatch.setenv("SURVPATH_HOME", str(home))
    key = "pbc"
    for name in ("Ann", "Bob"):
        key = edits.save_patient(open_study(key), name, [TypedVisit(when="0", values={"bili": "2"})])
    page.goto(f"{site}/clinic?study={key}")
    expect(names(page)).to_have_text(["Ann", "Bob"])
    page.get_by_role("textbox", name="Saved patients").click()
    page.get_by_role("option", name="Ann").click()
    expect(names(page)).to_have_text(["Bob"])
    press(page, "Bob")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Bob")


def test_the_example_has_a_patient_who_got_worse(page, site):
    page.goto(f"{site}/clinic?study=hcc-simulated")
    expect(page.locator(".results")).to_contain_text(re.compile(r"8 patients\. \d outlooks? ha(s|ve) fallen"))


def test_the_list_is_not_worked_out_again_after_opening_a_patient(page, site):
    page.goto(f"{site}/clinic?study=pbc")
    page.locator("#clinic-drop").evaluate(DROP, "Name,Bilirubin\nZeller,2\nAbbot,3")
    press(page, "Zeller")
    expect(page.locator("#patient-who")).to_contain_text("Zeller")
    with page.expect_response(lambda answer: '"/clinic"' in (answer.request.post_data or "")) as drawn:
        page.get_by_role("link", name="Back to the clinic").click()
    expect(names(page)).to_have_text(["Zeller", "Abbot"])
    assert "ClinicIntake" in drawn.value.text()
    assert "ClinicTable" not in drawn.value.text()
    page.locator("#clinic-drop").evaluate(DROP, "Name,Bilirubin\nYeats,2")
    expect(names(page)).to_have_text(["Yeats"])
