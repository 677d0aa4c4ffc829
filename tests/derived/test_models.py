"""Derived variables on the map, for new patients, in saved maps and reports, and at the command line."""

import html
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.cli import main
from survpath.cohort.column_values import values_of
from survpath.cohort.derived.deriving import without_derived
from survpath.cohort.later_gaps import telling_later_gaps
from survpath.patient.entry import TypedVisit, as_file, columns_of, read_pasted, read_typed
from tests.generate import without_outcome

FORMULAS = {
    "ALBI": 'albi(Bilirubin, "mg/dL", Albumin, "g/dL")',
    "Worst ALBI": "highest(ALBI)",
    "Grade": "albi_grade(ALBI)",
    "Rise": "percent_change(bili)",
}
SETTINGS = {"period": 365, "slices": 4, "horizon": 1826}


@pytest.fixture(scope="module")
def raw():
    return sp.load("pbc", variables=["bili", "albumin"])


@pytest.fixture(scope="module")
def cohort(raw):
    return sp.derive(raw, FORMULAS, labels={"ALBI": "ALBI score"})


@pytest.fixture(scope="module", params=[sp.SurvivalPath, sp.RiskMap])
def model(request, cohort):
    fitted = request.param(**SETTINGS).fit(cohort)
    assert fitted.freeze().derived
    return fitted


def test_a_saved_map_needs_only_the_raw_columns(model, cohort, raw):
    saved, expected = sp.load_map(model.freeze().to_json()), model.predict(cohort)
    pd.testing.assert_frame_equal(saved.predict(raw), expected)
    pd.testing.assert_frame_equal(saved.predict(without_outcome(raw)), expected)
    stale = without_outcome(cohort).assign(ALBI=0.0, Rise=999.0)
    pd.testing.assert_frame_equal(saved.predict(stale), expected)
    with pytest.raises(sp.DataError, match="lacks 'Albumin'"):
        saved.predict(without_outcome(raw).drop(columns="albumin"))
    with pytest.raises(sp.DataError, match="worked out from 'albumin'"):
        saved.predict(sp.load("pbc", variables=["bili"]))


def test_another_cohort_is_validated_from_its_raw_columns_in_the_same_units(cohort, raw):
    is_early = np.arange(raw.n_patients) % 2 == 0
    saved = sp.RiskMap(**SETTINGS).fit(cohort.keep(is_early, "Later")).freeze()
    other = raw.keep(~is_early, "Earlier")
    ready = sp.validate_external(saved, cohort.keep(~is_early, "Earlier"), workers=1)
    assert sp.validate_external(saved, other, workers=1).finding == ready.finding
    in_grams_a_litre = replace(other, variables=other.variables.assign(albumin=other.variables["albumin"] * 10))
    with pytest.raises(sp.DataError, match="Albumin cannot be in g/dL"):
        sp.validate_external(saved, in_grams_a_litre)


@pytest.mark.parametrize(
    "formula",
    ["__import__('os')", "ALBI + 1", "Rise * 2", "time", "1", "bili +", "bili ^ 1e9", "(" * 99, "x" * 9000],
    ids=lambda text: text[:16],
)
def test_a_damaged_recipe_is_refused_when_the_map_is_opened(model, formula):
    saved = json.loads(model.freeze().to_json())
    saved["derived"][0]["formula"] = formula
    with pytest.raises(sp.DataError, match="damaged"):
        sp.load_map(json.dumps(saved))


def test_a_typed_patient_is_never_asked_for_them(cohort):
    assert list(columns_of(cohort)) == ["bili", "albumin", "trt"]
    visits = [
        TypedVisit(when="0", values={"bili": "2", "albumin": "3.5"}),
        TypedVisit(when="365", values={"bili": "3"}),
    ]
    patient = read_typed(cohort, visits, 365)
    assert patient.variables["Rise"].tolist() == [0, 50]
    assert patient.variables["Worst ALBI"].tolist() == pytest.approx([-1.96254] * 2, abs=1e-5)
    file = as_file(cohort, visits, patient)
    assert "Rise" not in file
    assert read_typed(cohort, read_pasted(cohort, file.to_csv(index=False), 365).visits, 365).digest == patient.digest
    assert sp.PatientGuide(cohort, **SETTINGS).answer(patient).refusals == {}


def test_the_other_models_work_them_out_too(cohort, raw):
    few = np.arange(raw.n_patients) < 5
    ready, plain = cohort.keep(few, "Others"), raw.keep(few, "Others")
    length = sp.LengthOfSurvival().fit(cohort)
    search = sp.SimilarPatients(**SETTINGS).fit(cohort)
    for patients in (plain, without_outcome(plain)):
        pd.testing.assert_frame_equal(length.predict(patients), length.predict(ready))
        pd.testing.assert_frame_equal(search.query(patients, 5), search.query(ready, 5))


def shrinking_tumours(cohort_of, seed):
    """Those whose tumour is gone at the second visit live long. Its log has no answer there."""
    rng = np.random.default_rng(seed)
    is_gone = rng.random(600) < 0.3
    size = np.column_stack([rng.uniform(10, 99, 600), np.where(is_gone, 0, rng.uniform(10, 99, 600))]).ravel()
    cohort = cohort_of(ids=np.arange(600).repeat(2), size=size)
    end = np.repeat(100 + rng.exponential(np.where(is_gone, 3000, 300)), 2)
    visits = cohort.visits.assign(time=end - cohort.day, event=True, cause=pd.Categorical(["death"] * 1200))
    return sp.derive(replace(cohort, visits=visits), {"Log size": "ln(size)"}), is_gone


def test_where_a_formula_has_no_answer_nothing_is_filled_in_and_no_gap_is_a_finding(cohort_of):
    cohort, is_gone = shrinking_tumours(cohort_of, 0)
    assert np.isnan(values_of(cohort, "Log size").by_visit[1::2][is_gone]).all()
    assert telling_later_gaps(cohort) == ()
    assert telling_later_gaps(replace(cohort, derived=())) == ("Log size",)
    for kind in (sp.SurvivalPath, sp.RiskMap):
        model = kind(slices=2).fit(cohort)
        assert model.later_gaps_apart == []
        assert not model.filled.to_numpy().any()
    assert "recorded" not in set(sp.SurvivalPath(slices=2).fit(cohort).nodes["side"])


@pytest.mark.parametrize("kind", [sp.SurvivalPath, sp.RiskMap])
def test_a_patient_who_was_never_measured_is_not_taken_for_one_whose_tumour_is_gone(cohort_of, kind):
    cohort, _ = shrinking_tumours(cohort_of, 0)
    size = cohort.variables["size"].to_numpy()
    end = 100 + np.random.default_rng(1).exponential(np.select([size == 0, size < 60], [5000, 900], 200))[1::2]
    cohort = replace(cohort, visits=cohort.visits.assign(time=end.repeat(2) - cohort.day))
    model = kind(slices=2, **({"cutoffs": {"Log size": 4.1, "size": 1000}} if kind is sp.SurvivalPath else {}))
    saved = sp.load_map(model.fit(cohort).freeze().to_json())
    typical = np.median(size[::2])
    new = pd.DataFrame({"id": list("aabbcc"), "day": [0, 90] * 3, "size": [typical, 0, None, None, typical, typical]})
    gone, unmeasured, usual = saved.predict(new).query("slice == 2").itertuples()
    assert "Log size" in saved.variables
    assert unmeasured.node == usual.node
    assert gone.survival > usual.survival + 0.1


def test_an_unmeasured_visit_takes_the_latest_value_as_any_variable_does(cohort_of):
    cohort = sp.derive(
        cohort_of(a=[8, np.nan, 8, np.nan, 9], b=[2, 2, 0, 2, 3]), {"ratio": "a / b", "twice": "2 * ratio"}
    )
    np.testing.assert_array_equal(values_of(cohort, "twice").by_visit, [8, 8, np.nan, np.nan, 6])


def test_the_map_finds_a_rise_that_the_level_hides(cohort_of):
    rng = np.random.default_rng(1)
    start, rises = rng.uniform(100, 900, 600), rng.random(600) < 0.5
    cohort = cohort_of(ids=np.arange(600).repeat(2), x=np.column_stack([start, start + 10 * rises - 5]).ravel())
    end = np.repeat(100 + rng.exponential(np.where(rises, 300, 1500)), 2)
    visits = cohort.visits.assign(time=end - cohort.day, event=True, cause=pd.Categorical(["death"] * 1200))
    model = sp.SurvivalPath(slices=2).fit(sp.derive(replace(cohort, visits=visits), {"Change": "change(x)"}))
    assert model.nodes["rule"].tolist()[-2:] == ["Change ≤ 0", "Change > 0"]
    assert model.nodes["n"].tolist()[-1] == rises.sum()


def test_bands_and_flags_read_plainly_on_the_map():
    liver = sp.load("hcc-simulated", variables=["AFP"])
    for formula, expected in {
        "bands(AFP, 20, 400, 1000)": r"New (≤|>) (20|400|1,000) ng/mL",
        "ever(AFP > 400)": "New: (yes|no)",
    }.items():
        cohort = sp.derive(liver, {"New": formula})
        rules = sp.SurvivalPath(slices=1).fit(replace(cohort, variables=cohort.variables[["New"]])).nodes["rule"][1:]
        assert [bool(re.fullmatch(expected, rule)) for rule in rules] == [True, True]


def test_a_treatment_comparison_loses_nobody_to_a_formula_with_no_answer():
    rng = np.random.default_rng(0)
    x = rng.normal(size=800)
    treated = rng.random(800) < np.where((x > 0.4) & (x < 1), 0.1, 0.9)
    table = pd.DataFrame({"id": range(800), "days": rng.exponential(500, 800), "dead": 1, "x": x, "drug": 1 * treated})
    roles = {"id": "id", "time": "days", "event": "dead", "treatments": ["drug"], "settled": ["drug"]}
    table.loc[::10, "dead"] = 0
    cohort = sp.derive(sp.load(table, **roles), {"Middling": "(0.4 < x < 1) / (x > -1)"})

    def required(cohort):
        return sp.treatment_association(sp.SurvivalPath(slices=1).fit(cohort), "root", "drug").required

    assert required(cohort) == []
    assert required(replace(cohort, derived=())) == ["Middling"]


def test_a_report_states_each_formula_and_its_lines_repeat_them(model, capsys):
    page = sp.html_report(model)
    assert "“Worst ALBI” was highest(ALBI score)." in html.unescape(page)
    assert "0.66 × log10 of bilirubin" in page
    lines = html.unescape(re.search(r"(import survpath as sp.*?)</", page, re.DOTALL)[1])
    names = {}
    exec(lines, names)
    assert names["cohort"].labels == model.cohort.labels
    pd.testing.assert_frame_equal(names["model"].nodes, model.nodes)


def test_the_command_derives_in_order(cohort, capsys):
    options = [word for name, formula in FORMULAS.items() for word in ("--derive", f"{name} = {formula}")]
    with pytest.raises(SystemExit) as stop:
        main(["fit", "pbc", "--variables", "bili,albumin", *options, "--json"])
    assert stop.value.code == 0
    assert cohort.digest in capsys.readouterr().out
    with pytest.raises(SystemExit) as stop:
        main(["fit", "pbc", "--derive", "ever(stage = 4)"])
    assert stop.value.code == 2
    assert "NAME = FORMULA" in capsys.readouterr().err


def test_taking_them_away_gives_the_cohort_back(cohort, raw):
    assert without_derived(cohort, FORMULAS).digest == raw.digest
