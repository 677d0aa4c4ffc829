import json
import shlex
from pathlib import Path

import pandas as pd

INPUTS = Path(__file__).parents[1] / "inputs"
ROLES = ("--id", "patient", "--visit", "date", "--time", "os_days", "--event", "dead")


def test_a_table_is_echoed_in_words(survpath):
    result = survpath("check", INPUTS / "lab_bounds.csv", *ROLES)
    assert result.status == 0
    assert result.out.startswith("lab_bounds: 60 patients, 36 died, median follow-up 24.2 months, 283 visits.")
    assert "afp: 5 to 1,000" in result.out
    assert "read as just past the bound" in result.out


def test_an_example(survpath):
    assert json.loads(survpath("check", "pbc", "--json").out)["cohort"]["events"] == 140


def test_without_roles_it_proposes_a_command_that_works(survpath):
    result = survpath("check", INPUTS / "two_sheets.xlsx")
    assert "Sheet Patients: 60 rows" in result.out
    assert "36 died" not in result.out
    assert "36 died" in survpath(*shlex.split(result.out.splitlines()[-1])[1:]).out
    assert json.loads(survpath("check", INPUTS / "chinese.csv", "--json").out)["proposal"]["id"] == "住院号"


def test_json_holds_what_was_inferred(survpath):
    report = json.loads(survpath("check", INPUTS / "european.csv", *ROLES, "--json").out)
    assert report["options"]["date_format"] == "day first"
    assert [one["option"] for one in report["inferences"]] == ["encoding", "time_from", "date_format"]


def test_a_question_lists_its_answers(survpath):
    result = survpath("check", INPUTS / "status_1_2.csv", *ROLES)
    assert (result.status, result.out) == (2, "")
    assert "--event-value 2  (36 patients)" in result.err
    result = survpath("check", INPUTS / "status_1_2.csv", *ROLES, "--json")
    assert (result.status, json.loads(result.out)["option"]) == (2, "event_value")
    assert survpath("check", INPUTS / "ambiguous_dates.csv", *ROLES, "--date-format", "day-first").status == 0


def test_contradictions_are_written_and_can_be_left_out(survpath, tmp_path):
    command = ("check", INPUTS / "negative_time.csv", *ROLES)
    assert survpath(*command, "--problems", tmp_path / "problems.csv").status == 2
    problems = pd.read_csv(tmp_path / "problems.csv", dtype=str)
    assert problems[["row", "column", "patient"]].to_numpy().tolist() == [["3", "os_days", "001"]]
    assert len(json.loads(survpath(*command, "--json").out)["contradictions"]) == 1
    assert "1 patient left out, 59 kept" in survpath(*command, "--contradictions", "leave-out").out
    assert "58 patients" in survpath(*command, "--leave-out", "001,002").out


def test_a_formula_is_checked_without_a_fit(survpath, pbc):
    result = survpath("check", "pbc", "--derive", "Twice = 2 * Bilirubin", "--derive", "Odd = bili / ascites")
    assert "Twice: 0.2 to 82\n" in result.out
    gaps, by_zero = (pbc.variables["ascites"] != 1).sum(), (pbc.variables["ascites"] == 0).sum()
    assert f"({gaps:,} gaps, {by_zero:,} where the formula has no answer)" in result.out
    report = json.loads(survpath("check", "pbc", "--derive", "Twice = 2 * Bilirubin", "--json").out)
    assert (report["derived"], report["variables"][-1]) == ({"Twice": "2 * bili"}, "Twice")


def test_a_faulty_formula_is_refused_as_a_fit_refuses_it(survpath):
    faulty = ("pbc", "--derive", "Twice = 2 * bilirubn")
    result = survpath("check", *faulty)
    assert (result.status, result.out, result.err) == (2, "", survpath("fit", *faulty).err)
    assert "bilirubn" in json.loads(survpath("check", *faulty, "--json").out)["error"]


def test_the_proposed_command_keeps_the_formula(survpath):
    proposed = survpath("check", INPUTS / "lab_bounds.csv", "--derive", "Capped = min(afp, 20)").out.splitlines()[-1]
    assert "Capped: 5 to 20" in survpath(*shlex.split(proposed)[1:]).out
