"""Derived variables, from the Data page to a typed patient."""

from playwright.sync_api import expect

from tests.browser.driver import choose, press, running


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def test_add_change_and_remove_then_restart_and_type_a_patient(page, tmp_path):
    listed, preview = page.locator("#derived-list li"), page.locator("#derived-preview")
    with running(SURVPATH_HOME=tmp_path) as address:
        page.goto(f"{address}/data?study=pbc")
        press(page, "Derived variables")
        choose(page, "Kind", "ALBI grade")
        expect(preview).to_contain_text("ALBI grade has a value at 1,945 of 1,945 visits")
        choose(page, "Unit of albumin", "g/L")
        expect(preview).to_contain_text("Albumin is labelled g/dL")
        choose(page, "Unit of albumin", "g/dL")
        press(page, "Add the variable")
        expect(box(page, "Name of the study")).to_have_value("Biliary cholangitis (PBC), my copy")

        choose(page, "Column", "Bilirubin")
        box(page, "Name").fill("Rise")
        press(page, "Add the variable")
        press(page, "Change Rise")
        choose(page, "As", "a percentage")
        press(page, "Save the change")
        expect(listed.last).to_contain_text("Rise (%)percent_change(Bilirubin)")
        press(page, "Undo")
        expect(listed.last).to_contain_text("Rise (mg/dL)change(Bilirubin)")

        choose(page, "Kind", "Formula")
        box(page, "Formula").fill("ever(Rize > 1)")
        expect(preview).to_contain_text("Did you mean “Rise”?")
        box(page, "Formula").fill("ever(Rise > 1)")
        press(page, "Add the variable")
        expect(page.locator("#derived-problem")).to_contain_text("Give the variable a name")
        box(page, "Name").fill("Jumped")
        press(page, "Add the variable")
        press(page, "Remove Rise")
        expect(page.locator("#derived-list")).to_contain_text("it is used by the variable “Jumped”")
        press(page, "Remove ALBI grade")
        expect(listed).to_have_count(2)
        press(page, "Undo")
        expect(listed).to_contain_text(["ALBI grade", "Rise", "Jumped"])
        on_map = page.get_by_role("switch", name="On the map: ALBI grade")
        on_map.click()
        expect(page.locator("#undo-offer")).to_contain_text("“ALBI grade” is off the map.")
        expect(on_map).not_to_be_checked()
        press(page, "Undo")
        expect(on_map).to_be_checked()
        page.goto("about:blank")

    with running(SURVPATH_HOME=tmp_path) as address:
        page.goto(f"{address}/data?view=derived")
        expect(listed).to_contain_text(["ALBI grade", "Rise", "Jumped"])
        page.get_by_role("link", name="Patient", exact=True).click()
        expect(page.locator("#patient-who")).to_be_visible(timeout=120_000)
        press(page, "New patient")
        form, worked_out = page.locator("#patient-form"), page.locator("#patient-derived tbody tr")
        form.get_by_label("Bilirubin (mg/dL)").fill("0.5")
        form.get_by_label("Albumin (g/dL)").fill("40")
        expect(page.locator(".results")).to_contain_text("Albumin cannot be in g/dL")
        form.get_by_label("Albumin (g/dL)").fill("4")
        expect(worked_out).to_have_text(["ALBI gradeGrade 1", "Rise (mg/dL)0", "JumpedNo"])
        expect(form).not_to_contain_text("ALBI")
        press(page, "Add a visit")
        form.get_by_label("Day or date").fill("365")
        form.get_by_label("Bilirubin (mg/dL)").fill("6")
        form.get_by_label("Albumin (g/dL)").fill("3")
        expect(worked_out).to_have_text(["ALBI gradeGrade 3", "Rise (mg/dL)5.5", "JumpedYes"])
        page.goto("about:blank")
