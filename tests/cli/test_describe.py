import json

import pytest

import survpath as sp

PBC = ("pbc", "--period", 365, "--slices", 3, "--horizon", 1826)


@pytest.fixture(scope="module")
def model(pbc):
    return sp.SurvivalPath(365, 3, 1826).fit(pbc)


def test_describe_prints_and_saves_the_account(survpath, model, tmp_path):
    run = survpath("describe", *PBC, "-o", tmp_path, "--format", "svg,csv")
    assert run.status == 0 and "Patients analysed (n = 312)" in run.out and "Cholesterol" in run.out
    saved = {path.name for path in tmp_path.iterdir()}
    assert {"flow-diagram.svg", "gaps.csv", "follow-up.csv", "follow-up-bounds.csv"} <= saved
    found = json.loads(survpath("describe", *PBC, "--json").out)
    assert [stage["n"] for stage in found["flow"]] == model.slice_sizes
    assert found["tables"]["follow-up-bounds"][0]["worst_case"] == pytest.approx(
        model.tables["follow-up-bounds"]["worst_case"][0]
    )


def test_cox_gives_the_librarys_numbers(survpath, model):
    run = survpath("cox", *PBC, "--at-slice", 2, "--columns", "age,bili", "--per-doubling", "bili", "--json")
    (found,) = json.loads(run.out)["results"]
    expected = sp.cox_table(model, 2, ["age", "bili"], per_doubling=["bili"]).table
    assert [row["multivariable"] for row in found["rows"]] == pytest.approx(expected["multivariable"].tolist())
    refused = survpath("cox", *PBC, "--at-slice", 7)
    assert refused.status == 2 and "no slice 7" in refused.err


def test_validate_tries_other_periods(survpath, model):
    run = survpath("validate", *PBC, "--folds", 2, "--repeats", 1, "--other-periods", "300", "--json")
    found = json.loads(run.out)["results"][-1]
    assert [row["verdict"] for row in found["trials"]] == sp.fork_sensitivity(model, [300]).table["verdict"].tolist()
