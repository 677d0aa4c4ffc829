import json

import pytest

import survpath as sp
from tests.endpoints import trial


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
    assert sp.validate_external(model.freeze(), pbc).finding in run.out and "Apparent" not in run.out


def test_the_prognosis_is_saved_and_tested_on_other_data(survpath, tmp_path):
    table = trial.visits(300).eval("left = os_day - day")
    columns = ["--id", "id", "--visit", "day", "--time", "left", "--event", "os", "--variables", "size,age"]
    here, there, file = tmp_path / "here.csv", tmp_path / "there.csv", tmp_path / "prognosis.json"
    for path, own in [(here, table["id"] < "P00150"), (there, table["id"] >= "P00150")]:
        table[own].to_csv(path, index=False)
    run = survpath("validate", here, *columns, "--folds", 2, "--repeats", 1, "--save-prognosis", file)
    assert (run.status, "Patient's prognosis" in run.out) == (0, True), run.err
    assert survpath("fit", here, *columns, "--save-map", tmp_path / "map.json").status == 0

    other = sp.load(there, id="id", visit="day", time="left", event="os", variables=["size", "age"])
    expected = sp.validate_external(sp.load_prognosis(file), other)
    assert expected.finding in survpath("validate", there, *columns, "--prognosis", file).out
    both = survpath("validate", there, *columns, "--prognosis", file, "--map", tmp_path / "map.json", "--json")
    assert list(json.loads(both.out)["results"][0]["models"]) == ["path", "prognosis"]
    for source, option, words in [
        (here, "--prognosis", "patients who made this prognosis"),
        (there, "--map", "saved prognosis, not a map"),
    ]:
        run = survpath("validate", source, *columns, option, file)
        assert (run.status, words in run.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--later"], "no calendar dates"),
        (["--map", "m.json", "--forest"], "--forest does not apply"),
        (["--prognosis", "p.json", "--save-prognosis", "q.json"], "--save-prognosis does not apply"),
        (["--save-prognosis", "p.csv"], "json"),
        (["--folds", 1], "folds"),
    ],
)
def test_bad_input_gives_one_message(survpath, options, message):
    run = survpath("validate", "pbc", *options)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1) and message in run.err


def test_fit_prints_no_apparent_score_alone(survpath):
    assert "apparent" not in survpath("fit", "pbc", "--json").out


def test_json_holds_the_subgroups_that_were_asked_for_and_the_curves(survpath, pbc):
    run = survpath("validate", "pbc", "--slices", 2, "--folds", 2, "--repeats", 1, "--subgroups", "ascites", "--json")
    [found] = json.loads(run.out)["results"]
    expected = sp.cross_validate(sp.SurvivalPath(365, 2, 1826).fit(pbc), 2, 1, subgroups="ascites")
    assert [group["c"].get("path") for group in found["subgroups"]] == [expected.subgroups[0].c["path"]._asdict(), None]
    assert found["calibration_measures"][1]["value"] == expected.smooth_of().slope.value
    assert found["decision_curves"][19]["net_benefit"] == expected.decisions[0].net_benefit[19]
    assert all(found[key] for key in ("differences", "smooth_calibration", "horizon_scores"))
