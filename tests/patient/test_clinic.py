import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.patient.entry import TypedVisit
from survpath.patient.listing import MOST_PATIENTS, MOST_ROWS, template
from survpath.patient.steps import NO_EFFECT
from survpath.report.files.spreadsheets import to_csv

CLEAN = pd.DataFrame(
    {
        "ID": ["007", "7", "007", "B-2", "7"],
        "Date": ["2026-03-14", "2026-02-01", "2025-12-10", "2026-03-15", "2026-03-20"],
        "Bilirubin": [6.5, 0.8, 1.2, 2.25, 0.9],
        "Ascites": ["yes", "no", "no", None, "no"],
    }
)


def figures(clinic):
    return [(row.prognosis.outlook.survival, row.prognosis.dates) for row in clinic.rows]


@pytest.mark.parametrize(("n_worse", "words"), [(0, "No outlook has"), (1, "1 outlook has"), (2, "2 outlooks have")])
def test_the_finding_counts_the_outlooks_that_fell(pbc_guide, n_worse, words):
    later = [15.0] * n_worse + [1.0] * (2 - n_worse)
    table = pd.DataFrame({"id": list("ABAB"), "day": [0, 0, 365, 365], "Bilirubin": [1.0, 1.0, *later]})
    finding = pbc_guide.clinic(table, horizon=1826).finding
    assert finding == f"2 patients. {words} fallen by 10 points or more since the last visit."


def test_a_treatment_given_as_the_reason_is_not_left_to_pass_for_its_effect():
    random, treated = np.random.default_rng(0), np.arange(400) % 2
    lived = 91 + random.exponential(np.where(treated, 200, 900))
    first = pd.DataFrame({"id": range(400), "day": 0, "left": lived, "died": 1, "TACE": treated})
    table = pd.concat([first, first.assign(day=90, left=lived - 90, TACE=0)]).assign(size=random.normal(50, 9, 800))
    cohort = sp.load(table, id="id", visit="day", time="left", event="died", treatments=["TACE"], event_value=[1])
    guide = sp.PatientGuide(cohort)
    for given in (0, 1):
        clinic = guide.clinic(pd.DataFrame({"id": "A", "day": [0, 90], "size": 50, "TACE": [given, 0]}))
        assert (clinic.tables["clinic"]["reason"][0] == "Treatment history") == (NO_EFFECT in clinic.cautions) == given


def test_each_row_is_that_patients_own_answer(pbc_guide):
    clinic = pbc_guide.clinic(CLEAN, horizon=730)
    table = clinic.tables["clinic"]
    assert (table["patient"].tolist(), table["visits"].tolist()) == (["007", "7", "B-2"], [2, 2, 1])
    for row in table.to_dict("records"):
        alone = pbc_guide.answer(CLEAN[CLEAN["ID"] == row["patient"]].drop(columns="ID"), horizon=730)
        assert (row["survival"], row["survival_lower"], row["survival_upper"]) == alone.lead.estimate
        assert row["date"] == CLEAN["Date"][CLEAN["ID"] == row["patient"]].max()
        assert row["change"] == alone.prognosis.change.total if row["visits"] > 1 else pd.isna(row["change"])
    assert table["change"][0] < 0 and table["reason"][0] == "Bilirubin: 1.2 → 6.5 mg/dL"
    shown = sp.exhibits(clinic)["clinic"]().content.to_text()
    assert [sum(int(cell.partition("%")[0]) for cell in row) for row in shown.iloc[:, 3:6].to_numpy()] == [100] * 3


def european(path):
    table = CLEAN.assign(Date=pd.to_datetime(CLEAN["Date"]).dt.strftime("%d.%m.%Y"), Ward="Süd")
    table.rename(columns={"Date": "Exam date", "ID": "Patient no."}).to_csv(
        path, sep=";", decimal=",", index=False, encoding="cp1252"
    )


def workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Tuesday"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame([["Liver clinic"]]).to_excel(book, sheet_name="List", index=False, header=False)
        table = CLEAN.assign(Date=pd.to_datetime(CLEAN["Date"]), DOB=pd.Timestamp("1960-01-01"))
        table.rename(columns={"Bilirubin": "Bilirubin (mg/dL)"}).to_excel(
            book, sheet_name="List", index=False, startrow=2
        )


def filled_in_template(path):
    blank = template(sp.load("pbc"))
    names = {"ID": "Patient ID", "Date": "Day or date", "Bilirubin": "Bilirubin (mg/dL)"}
    path.write_bytes(to_csv(CLEAN.rename(columns=names).reindex(columns=blank.columns)))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("european.csv", european),
        ("clinic.xlsx", workbook),
        ("unicode.txt", lambda path: CLEAN.to_csv(path, sep="\t", index=False, encoding="utf-16")),
        ("template.csv", filled_in_template),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_list(pbc_guide, tmp_path, name, write):
    write(tmp_path / name)
    clinic = pbc_guide.clinic(tmp_path / name)
    assert (figures(clinic), clinic.left_out) == (figures(pbc_guide.clinic(CLEAN)), ())
    assert [row.listed.name for row in clinic.rows] == ["007", "7", "B-2"]


def test_bad_rows_are_named_and_cost_only_their_own_patients(pbc_guide, tmp_path):
    rows = [
        "MRN,Surname,Date,Bilirubin,Ascites",
        "a1,Lee,2026-01-15,1.2,no",
        "a2,Roy,2026-01-15,1.2,no",
        "a2,,2026-03-15,high,no",
        "a3,Fox,soon,1.2,no",
        "a4,Kay,2026-01-15,1.2,maybe",
        "a5,Day,2026-01-15,,",
        "a6,Ott,2026-01-15,1.2,no",
        ",,2026-03-15,9,yes",
        "a1,Lee,2026-04-15,,",
        "a7,Poe,2026-01-15,very high,no",
    ]
    (file := tmp_path / "clinic.csv").write_text("\n".join(rows))
    clinic = pbc_guide.clinic(file)
    ((listed, _),) = clinic.rows
    assert listed == ("Lee (a1)", (TypedVisit(when="2026-01-15", values={"ascites": "0", "bili": "1.2"}),), None)
    assert [str(each).partition(". ")[0] for each in clinic.left_out] == [
        "Roy (a2): Row 4: 'Bilirubin' cannot be read ('high')",
        "Fox (a3): Row 5: 'Date' cannot be read ('soon')",
        "Kay (a4): Row 6: 'Ascites' cannot be read ('maybe')",
        "Day (a5): None of their values is given.",
        "Ott (a6): Row 9 may be theirs, with no id or name",
        "Poe (a7): Row 11: 'Bilirubin' cannot be read ('very high')",
    ]
    assert clinic.finding == "1 patient. Another 6 could not be answered."
    assert len(clinic.tables["clinic"]) == 7


def test_without_ids_each_row_is_a_patient(pbc_guide):
    clinic = pbc_guide.clinic(pd.DataFrame({"bili": [1, 9]}, index=[2, 3]))
    assert [row.listed.name for row in clinic.rows] == ["Row 2", "Row 3"]
    assert "taken as their first visit" in clinic.cautions[-1]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (CLEAN.drop(columns="ID"), "nothing says whose visits"),
        (CLEAN.drop(columns="Date"), "nothing says when"),
        (CLEAN.assign(Date=["01/02/2026", "01/03/2026", "05/04/2026", "06/07/2026", "02/08/2026"]), "the month first"),
        (CLEAN.assign(Date=["2026-01-02", "2026-01-03", "15/04/2026", "16/07/2026", "22/08/2026"]), "have swapped"),
        (CLEAN.rename(columns={"Date": "Next visit"}), "nothing says when"),
        (CLEAN.rename(columns={"Bilirubin": "Bilirubine"}), "Did you mean"),
        (pd.DataFrame({"ID": [1], "Weight": [70]}), "No column is one of the cohort's"),
        (pd.DataFrame({"ID": range(MOST_PATIENTS + 1), "bili": 1}), "the limit is 500"),
        (pd.DataFrame({"ID": 1, "bili": range(MOST_ROWS + 1)}), "the limit is 10,000"),
    ],
)
def test_a_table_that_could_be_misread_or_is_too_large_is_refused(pbc_guide, table, words):
    with pytest.raises(sp.DataError, match=words):
        pbc_guide.clinic(table)


def test_a_cohorts_own_patient_gets_the_fit_that_never_saw_them_but_a_namesake_does_not(pbc_guide, pbc):
    own = sp.cohort_patient(pbc, 2, 3)
    table = pd.concat([own.variables, own.treatments], axis=1).assign(id="2", day=own.day)
    namesake = pd.DataFrame({"id": ["3"], "day": 0, "bili": 20})
    again, other = pbc_guide.clinic(pd.concat([table, namesake], ignore_index=True)).rows
    assert (again.listed.copy_of, other.listed.copy_of) == ("2", None)
    assert again.prognosis.estimate == pytest.approx(pbc_guide.answer(own).lead.estimate)


def test_a_derived_variable_that_fails_for_one_patient_leaves_the_others(pbc):
    guide = sp.PatientGuide(sp.derive(pbc, {"ALBI": 'albi(bili, "mg/dL", albumin, "g/dL")'}))
    clinic = guide.clinic(pd.DataFrame({"id": ["a", "b"], "bili": 1, "albumin": [4, 40]}))
    assert [row.listed.name for row in clinic.rows] == ["a"]
    assert "Albumin cannot be in g/dL" in clinic.left_out[0].reason


@pytest.mark.parametrize(("header", "times", "day"), [("year", [0, 2], 730.5), ("Weeks", [0, 6], 42)])
def test_visits_may_be_timed_in_weeks_or_years(pbc, header, times, day):
    (row,) = sp.PatientGuide(pbc).clinic(pd.DataFrame({"id": "A", header: times, "bili": [1, 2]})).rows
    assert row.prognosis.patient.day.tolist() == [0, day]


def test_an_age_in_years_is_not_the_time_of_a_visit(pbc):
    table = pd.DataFrame({"id": "A", "Years": [57, 58], "Exam date": ["2025-01-20", "2025-03-21"], "bili": [1, 2]})
    (row,) = sp.PatientGuide(pbc).clinic(table).rows
    assert row.prognosis.patient.day.tolist() == [0, 60]
