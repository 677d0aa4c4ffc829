import json

import pytest

import survpath as sp


def test_json_holds_the_librarys_figures_and_progress_goes_to_standard_error(survpath, pbc):
    run = survpath("validate", "pbc", "--slices", 2, "--repeats", 1, "--staging", "stage", "--refits", 20, "--json")
    cross, stability = json.loads(run.out)["results"]
    model = sp.SurvivalPath(365, 2, 1826).fit(pbc)
    [found] = [s for s in cross["scores"] if (s["model"], s["metric"], s["slice"]) == ("staging:stage", "uno", 0)]
    expected = sp.cross_validate(model, repeats=1, staging="stage").score("staging:stage", "uno")
    assert (found["value"], found["lower"], found["upper"]) == expected
    assert stability["forks"][0]["same"] == sp.fork_stability(model, 20).forks[0].same
    assert "Cross-validating" in run.err


def test_a_saved_map_is_tested_on_the_data(survpath, pbc, tmp_path):
    (model := sp.SurvivalPath(365, 2, 1826).fit(pbc.keep(pbc.day[pbc.first_row[1:] - 1] < 2500, "Long"))).freeze().save(
        file := tmp_path / "map.json"
    )
    run = survpath("validate", "pbc", "--map", file)
    assert run.status == 0
    assert sp.validate_external(model, pbc).finding in run.out and "Apparent" not in run.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--later"], "no calendar dates"),
        (["--map", "m.json", "--forest"], "--forest does not apply"),
        (["--folds", 1], "folds"),
    ],
)
def test_bad_input_gives_one_message(survpath, options, message):
    run = survpath("validate", "pbc", *options)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1) and message in run.err


def test_fit_prints_no_apparent_score_alone(survpath):
    assert "apparent" not in survpath("fit", "pbc", "--json").out
