import json
import sys

import pandas as pd
import pytest

import survpath as sp
from survpath.cohort.patient import cohort_patient
from survpath.folders import bundle_folder


def test_a_patient_of_the_cohort_is_left_out_and_a_typed_one_is_not(survpath, pbc, tmp_path):
    patient = cohort_patient(pbc, 2, 3)
    found = json.loads(survpath("prognosis", "pbc", "--patient", 2, "--visits", 3, "--json").out)
    expected = sp.LengthOfSurvival(1826).fit(pbc).discounting(2).outlook(patient)
    assert (found["day"], found["worst"], found["survival"]) == (365, expected.worst, expected.survival)
    assert [visit["survival"] for visit in found["course"]] == expected.course["survival"].tolist()
    for steps in (found["reasons"], found["change"]):
        assert steps["start"] + sum(step["points"] for step in steps["steps"]) == expected.alive_of_100

    patient.variables.assign(day=patient.day, trt=1).to_csv(file := tmp_path / "patient.csv", index=False)
    printed = survpath("prognosis", "pbc", "--new", file).out
    assert "\n".join(sp.LengthOfSurvival(1826).fit(pbc).outlook(patient).sentences) in printed


def test_a_patient_can_be_typed_as_values(survpath, pbc):
    found = json.loads(survpath("prognosis", "pbc", "--values", "bili=3.2,ascites=yes", "--json").out)
    patient = sp.typed_patient(pbc, pd.DataFrame({"bili": [3.2], "ascites": ["yes"]}))
    assert found["worst"] == sp.LengthOfSurvival(1826).fit(pbc).outlook(patient).worst


def test_a_patients_figures_are_saved(survpath, tmp_path):
    assert survpath("prognosis", "pbc", "--patient", 2, "-o", tmp_path, "--visits", 3).status == 0
    assert {"course.pdf", "reasons.pdf", "course-table.csv"} <= {file.name for file in tmp_path.iterdir()}


def test_a_list_is_printed_saved_and_given_as_numbers(survpath, pbc, tmp_path):
    (file := tmp_path / "clinic.csv").write_text("Name,Month,Bilirubin\nAnn,0,1.1\n=Bob,0,high\nAnn,12,6\n")
    expected = sp.PatientGuide(pbc, horizon=1826).prognosis(pd.DataFrame({"month": [0, 12], "bili": [1.1, 6]}))
    printed = survpath("prognosis", "pbc", "--list", file, "-o", tmp_path / "out.csv")
    assert f"{expected.of_100}% (" in printed.out
    assert "! Left out. =Bob: Row 3: 'Bilirubin' cannot be read ('high')." in printed.out
    assert pd.read_csv(tmp_path / "out.csv")["Patient"].tolist() == ["Ann", "'=Bob"]
    found = json.loads(survpath("prognosis", "pbc", "--list", file, "--json").out)
    ((ann,), (bob,)) = found["list"], found["left_out"]
    assert (ann["survival"], ann["change"]["end"], bob["patient"]) == (
        expected.outlook.survival,
        expected.of_100,
        "=Bob",
    )
    assert "is the input file" in survpath("prognosis", "pbc", "--list", file, "-o", file).err


def test_the_check_prints_saves_and_gives_numbers(survpath, tmp_path):
    assert "death or transplant before the worst case (10% expected)" in survpath("prognosis", "pbc").out
    found = json.loads(survpath("prognosis", "pbc", "--json", "-o", tmp_path).out)
    before_median = found["groups"][0]["died_before"]["median"]
    assert before_median["lower"] < 0.5 < before_median["upper"]
    assert {file.name for file in tmp_path.iterdir()} == {"ranges.csv", "ranges-chart.pdf", "ranges-accuracy.csv"}


def test_half_of_pbcs_deaths_come_before_the_median(survpath):
    roles = [
        "--id",
        "id",
        "--visit",
        "day",
        "--time",
        "futime",
        "--event",
        "status",
        "--event-value",
        "2",
        "--treatments",
        "trt",
    ]
    found = json.loads(survpath("prognosis", bundle_folder() / "data" / "pbcseq.csv", *roles, "--json").out)
    assert found["groups"][0]["died_before"]["median"]["value"] == pytest.approx(0.5, abs=0.05)


def test_the_study(survpath, monkeypatch):
    monkeypatch.setattr(sys.modules["survpath.cli.prognosis"], "USUAL", [sp.Representation()])
    found = json.loads(survpath("prognosis", "pbc", "--study", "--reference", "last", "--no-log-time", "--json").out)
    assert found["plan"] == {"seed": 0, "reference": "last", "log_time": False}
    assert (found["studied"], len(found["errors"])) == (140, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--patient 2 --study", "only one of"),
        ("--patient 2 --values bili=1", "only one of"),
        ("--patient 2 --workers 1", "Leave them out for a patient"),
        ("--list a.csv --patient 2", "only one of"),
        ("--list a.csv -o a.pdf", ".csv, .xlsx or .docx"),
        ("--list a.csv", "cannot be opened"),
        ("--visits 2", "--patient"),
        ("--reference last", "--study"),
        ("--patient 2 --visits 99", "Choose one from 1 to 9"),
        ("--horizon 0", "horizon cannot be"),
    ],
)
def test_bad_input(survpath, options, message):
    result = survpath("prognosis", "pbc", *options.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err
