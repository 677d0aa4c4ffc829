"""A unit in a header goes after the number, and nothing else in brackets does."""

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.cohort.column_values import values_of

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
