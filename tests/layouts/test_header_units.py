"""A unit in a header goes after the number, and nothing else in brackets does."""

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.cli.conditions import read_conditions
from survpath.cohort.column_values import values_of
from survpath.cohort.derived.syntax import column_in_formula
from survpath.cohort.patient import column_spellings
from survpath.cohort.patient_cells import CellReader
from survpath.cohort.reading.table import Table, loose
from survpath.validate.column_matching import unit_factor

AMOUNTS = np.arange(60) * 37 % 23 + 1.0


def loaded(columns, **options):
    table = pd.DataFrame({"id": range(60), "time": np.arange(60) * 30 + 10, "event": np.arange(60) % 3 > 0, **columns})
    return sp.load(table, id="id", time="time", event="event", unit="days", variables=list(columns), **options)


@pytest.mark.parametrize(
    ("header", "side"),
    [
        ("Tumour size (mm)", "Tumour size > 9 mm"),
        ("AFP [ng/mL]", "AFP > 9 ng/mL"),
        ("Platelets (×10⁹/L)", "Platelets > 9 ×10⁹/L"),
        ("CD4 (/mm3)", "CD4 > 9 /mm3"),
        ("eGFR (mL/min/1.73m²)", "eGFR > 9 mL/min/1.73m²"),
        ("BMI(kg/m2)", "BMI > 9 kg/m2"),
        ("Bilirubin (total) (µmol/L)", "Bilirubin (total) > 9 µmol/L"),
        ("Prothrombin time (s)", "Prothrombin time > 9 s"),
        ("年龄\uff08岁\uff09", "年龄 > 9 岁"),
    ],
)
def test_a_unit_is_split_off_and_the_column_keeps_its_name(header, side):
    cohort = loaded({header: AMOUNTS})
    assert (list(cohort.variables), values_of(cohort, header).side(9, above=True)) == ([header], side)


@pytest.mark.parametrize(
    "header", ["Lesion(s)", "Size (CT)", "Stage (MM)", "Diagnosis (year)", "Score (0-10)", "Ratio (L/R)", "(mm)"]
)
def test_other_brackets_stay(header):
    assert loaded({header: AMOUNTS}).label(header) == sp.Label(header)


def test_flags_categories_namesakes_and_the_users_labels_stay():
    columns = {"Neutrophils (%)": AMOUNTS, "Neutrophils (10^9/L)": AMOUNTS / 3, "Size (mm)": AMOUNTS, "size": AMOUNTS}
    columns |= {"Over 50 (years)": AMOUNTS % 2, "Age (years)": np.where(AMOUNTS > 9, "<60", ">60"), "Hb (g/L)": AMOUNTS}
    assert loaded(columns, labels={"Hb (g/L)": "Haemoglobin"}).labels == {"Hb (g/L)": sp.Label("Haemoglobin")}


@pytest.mark.parametrize("title", ["Tumour size (mm)", "Tumour size [mm]", "Tumour size(mm)"])
def test_a_label_that_lost_its_unit_is_still_known_by_its_whole_wording(title, tmp_path):
    table = pd.DataFrame({"id": range(60), "time": np.arange(60) * 30 + 10, "event": np.arange(60) % 2, "v1": AMOUNTS})
    table.to_stata(tmp_path / "visits.dta", write_index=False, variable_labels={"v1": title})
    cohort = sp.load(tmp_path / "visits.dta", id="id", time="time", event="event", unit="days")
    assert cohort.label("v1") == sp.Label("Tumour size", "mm")
    assert sp.derive(cohort, {"Twice": f"2 * {column_in_formula(title)}"}).derived[0].inputs == ["v1"]
    assert [each.column for each in read_conditions([f"{title}>9"], cohort)] == ["v1"]
    assert column_spellings(cohort)[loose(title)] == "v1"
    assert sp.match_columns(cohort, loaded({title: AMOUNTS}, labels={title: "Other"}))["v1"].column == title


def test_a_derived_variable_may_be_called_as_a_header_less_its_unit():
    cohort = sp.derive(loaded({"Size (mm)": AMOUNTS}), {"Size": f"{column_in_formula('Size (mm)')} / 10"})
    assert [cohort.label(name).text for name in cohort.variables] == ["Size (mm)", "Size"]
    with pytest.raises(sp.DataError, match="already a column"):
        sp.derive(loaded({"v1": AMOUNTS}, labels={"v1": sp.Label("Size", "mm")}), {"Size": "v1 / 10"})


@pytest.mark.parametrize(
    ("ours", "theirs", "factor"),
    [
        ("years", "yrs", 1),
        ("years", "岁", 1),
        ("mL", "cc", 1),
        ("kg/m2", "kg/m^2", 1),
        ("mm", "cm", 10),
        ("years", "months", None),
    ],
)
def test_units_that_are_only_spelled_otherwise_need_no_factor(ours, theirs, factor):
    columns = [values_of(loaded({f"X ({unit})": AMOUNTS}), f"X ({unit})") for unit in (ours, theirs)]
    assert unit_factor(*columns) == factor


def test_a_patients_cells_may_spell_the_headers_unit_otherwise():
    def read(cell):
        table = Table(pd.DataFrame({"Age": pd.Categorical([cell])}))
        return CellReader(table).values("Age", values_of(loaded({"Age (years)": AMOUNTS}), "Age (years)")).tolist()

    assert read("63 yrs") == [63]
    with pytest.raises(sp.DataError, match="in years"):
        read("63 months")
