import json

import pandas as pd
import pytest

import survpath as sp


def test_a_patient_of_the_cohort_is_left_out_of_the_fit(survpath, pbc):
    found = json.loads(survpath("similar", "pbc", "--patient", 4, "--visits", 2, "-k", 20, "--json").out)
    others = pbc.visits["id"][pbc.first_row[:-1]].to_numpy() != "4"
    expected = sp.SimilarPatients(period=365).fit(pbc, others).query(sp.cohort_patient(pbc, 4, 2), 20)
    assert pd.DataFrame(found["neighbours"])[["id", "distance"]].equals(expected[["id", "distance"]])
    assert (found["slice"], found["similar"]["n"], len(found["explanation"])) == (2, 20, 20 * 14)


def test_typed_values_and_a_file_of_visits_agree(survpath, tmp_path):
    (tmp_path / "new.csv").write_text("Day;Bilirubin;Ascites\n0;1,5;yes\n370;99;\n")
    common = "similar", "pbc", "--method", "stsm", "--weights", "bili=2", "-k", 12
    typed = survpath(*common, "--values", "bili=99,ascites=yes", "--slice", 2, "-o", tmp_path / "a.csv")
    filed = survpath(*common, "--new", tmp_path / "new.csv", "-o", tmp_path / "b.csv", "--figure", tmp_path / "c.svg")
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    assert "Survival of similar patients" in (tmp_path / "c.svg").read_text()
    for run in (typed, filed):
        assert "The 12 most similar patients at the month 12 visit" in run.out
        assert "above the cohort's 0.1 to 41 mg/dL" in run.out


def test_many_queries(survpath, tmp_path):
    (path := tmp_path / "many.csv").write_text("id,age,nodes\n1,43,5\nx,70,0\n")
    found = json.loads(survpath("similar", "colon", "--queries", path, "-k", 2, "--json").out)["neighbours"]
    assert [(row["query"], row["rank"]) for row in found] == [("1", 1), ("1", 2), ("x", 1), ("x", 2)]
    assert "distance" in survpath("similar", "colon", "--queries", path, "-k", 2).out
    assert "is the file of patients" in survpath("similar", "colon", "--queries", path, "-o", path).err


def test_weights_and_ranking(survpath):
    assert "Positive nodes ≤" in survpath("similar", "colon", "--area", "nodes").out
    run = survpath("similar", "pbc", "--rank", "--slices", 1, "--folds", 2, "--repeats", 1, "--json")
    assert {row["method"] for row in json.loads(run.out)["scores"]} == {"cox", "kernel", "stsm", "heom", "dvdm"}
    assert "Ranking" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--patient", 1, "--rank"], "only one of"),
        (["--visits", 2], "needs --patient"),
        (["--identical"], "Identical cases need"),
        (["--values", "age"], "--values takes NAME=VALUE"),
        (["--values", "age=old"], "Write a number"),
        (["--weights", "age=heavy"], "weights age cannot be 'heavy'"),
        (["--patient", 1, "-k", 0], "k cannot be 0"),
        (["--new", "absent.csv"], "cannot be opened"),
    ],
)
def test_bad_input(survpath, arguments, message):
    run = survpath("similar", "colon", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
