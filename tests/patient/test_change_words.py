"""A reason for a change must be true of the patient, and fit the way in which the figure moved."""

import pandas as pd
import pytest

import survpath as sp
from survpath.patient.steps import from_last_visit
from survpath.prognosis.reasons import Reason, Reasons, direction


def prognosis_of(guide, name, values):
    table = pd.DataFrame({"day": [180 * visit for visit in range(len(values))], "age": 50, name: values})
    return guide.answer(table).prognosis


@pytest.mark.parametrize(
    ("name", "values", "points", "words"),
    [
        ("bili", [1.2, 6.5], -5, "Bilirubin: 1.2 → 6.5 mg/dL"),
        ("bili", [1.2, 6.5, 6.5], -5, "Bilirubin stayed at 6.5 mg/dL"),
        ("bili", [1.2, 6.5, 6.5], 5, "Bilirubin has stopped rising, at 6.5 mg/dL"),
        ("albumin", [4, 3, 3], 5, "Albumin has stopped falling, at 3 g/dL"),
        ("albumin", [4, 3, 3], -5, "Albumin stayed at 3 g/dL"),
        ("bili", [9, 1.2, 1.5], 5, "Bilirubin: 1.2 → 1.5 mg/dL, still below the earlier 9"),
        ("bili", [9, 1.2, 1.5], -5, "Bilirubin: 1.2 → 1.5 mg/dL"),
        ("bili", [1, 9, 8], -5, "Bilirubin: 9 → 8 mg/dL, still above the earlier 1"),
        ("bili", [1, 8, 9], 5, "Bilirubin: 8 → 9 mg/dL, a smaller rise than the last"),
        ("bili", [None, 2], -5, "Bilirubin: not known → 2 mg/dL"),
        ("ascites", [0, 1, 1], -5, "Ascites at 2 visits in a row"),
        ("ascites", [0, 1, 1], 5, "Ascites, no longer a recent change"),
        ("ascites", [1, 0, 0, 0], 5, "No ascites at 3 visits in a row"),
        ("edema", [0, 1], -5, "No oedema → resistant oedema"),
        ("alk.phos", [650, None], -5, "Alk. phosphatase not measured at this visit"),
        ("alk.phos", [650, None, 700], 5, "Alk. phosphatase measured again: 700 U/L"),
    ],
)
def test_a_finding_is_worded_by_what_happened_to_it(pbc_guide, name, values, points, words):
    prognosis = prognosis_of(pbc_guide, name, values)
    reasons = Reasons(0.5, 0.5 + points / 100, (Reason(name, "", points),))
    steps = from_last_visit(reasons, pbc_guide.cohort, prognosis.patient, prognosis.outlook.forecast.formula)
    assert steps.main.label == words


def test_directions_are_those_that_a_hepatologist_knows(pbc_guide):
    formula = prognosis_of(pbc_guide, "bili", [1]).outlook.forecast.formula
    assert [direction(formula, name) for name in ("bili", "albumin", "edema", "no such")] == [1, -1, 0, 0]


def test_a_gap_that_counts_is_not_passed_off_as_the_earlier_value(pbc_guide):
    prognosis = prognosis_of(pbc_guide, "alk.phos", [650, None])
    assert prognosis.change.main.label == "Alk. phosphatase not measured at this visit"
    assert "Alk. phosphatase: 650 U/L (not measured at this visit)" in [step.label for step in prognosis.reasons.steps]


def test_a_second_new_lesion_and_the_clock_are_reasons_that_can_be_read(hcc_guide):
    def labels(visit):
        patient = sp.cohort_patient(hcc_guide.cohort, "5360263279", visit)
        return {step.name: step.label for step in hcc_guide.prognosis(patient).change.steps}, patient.day

    assert labels(3)[0]["New.Lesion"] == "New lesion: 0 → 1"
    found, day = labels(4)
    assert found["New.Lesion"] == "New lesion at 2 visits in a row"
    assert found["(visit timing)"] == f"Timing: visit 4, {day[3] - day[2]:.0f} days after the last"
