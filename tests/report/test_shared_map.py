"""What a shared file holds, and what it must not."""

import json
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

import survpath as sp
from survpath.cli import main
from survpath.formatting import MONTH
from survpath.report.sharing.file import shared_html
from survpath.report.sharing.grid import Grid
from survpath.report.sharing.working_out import working_out
from tests.generate import load, one_visit_each, sample, visits


def data_in(html):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', html, re.DOTALL)[1])


def numbers_in(item):
    if isinstance(item, dict | list):
        return [number for each in (item.values() if isinstance(item, dict) else item) for number in numbers_in(each)]
    return [item] if isinstance(item, int | float) else []


def root_of(time, died, **settings):
    model = sp.SurvivalPath(**settings).fit(load(one_visit_each(time, died, size=np.arange(len(time)) % 7)))
    return next(iter(data_in(shared_html(model, other=False))["views"][0]["nodes"].values()))


@pytest.fixture(scope="module")
def table():
    """Ids and times that nothing else could spell, and two levels that only one patient has."""
    table = visits(3, patients=300)
    patient = table["id"].str[1:].astype(int)
    table["left"] += 0.3137 + patient / 1000
    table["id"] = "MRN-77" + table["id"]
    table.loc[patient == 4, "site"] = "Dr Quixote's case"
    table.loc[patient == 9, "site"] = "Zanzibar clinic"
    return table


@pytest.fixture(scope="module")
def model(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("private-folder") / "ward-export.csv"
    table.to_csv(path, index=False)
    cohort = load(path, name="Ours", leave_out=["MRN-77p0001"])
    cohort = replace(cohort, notes=(*cohort.notes, f"Read {path}; MRN-77p0002 has a doubtful date."))
    fitted = sp.SurvivalPath(slices=4, **sp.PUBLISHED).fit(cohort)
    return fitted.edited({"do": "fork", "node": "1A", "variable": "site", "levels": ["a", "b"]})


@pytest.fixture(scope="module")
def html(model):
    return shared_html(model)


def test_it_holds_no_id_file_name_or_rare_level(model, html):
    assert "Zanzibar" in model.freeze().to_json()
    assert "Zanzibar" in model.notes[-1]
    assert not re.search(r"MRN|p0\d{3}|ward-export|private-folder|Quixote|Zanzibar", html)
    assert "a rare value" in html


def test_it_holds_no_patients_time_in_any_unit(model, html):
    held = np.unique(np.round(numbers_in(data_in(html)), 4))
    times = model.cohort.time[model.cohort.time > 2 * 365.25]  # less, in years, might be taken for a share
    for unit in (1, MONTH, 365.25):
        assert not np.isin((times / unit).round(4), held[held != held.round(2)]).any()
    assert not re.search(r"\d\.\d (months|mo)\b", html)


def test_moving_every_time_within_its_step_changes_no_byte():
    time, died, x = sample(2, n=400)
    step = 3 * MONTH
    time = np.where(np.abs(time - 365) < 1, 360, time)  # the horizon stands for month 12
    moved = step * (time // step + (time % step / step) ** 3)
    findings = {"size": x[:, 0].round(1), "marker": x[:, 1].round(1)}
    models = [sp.SurvivalPath(slices=1).fit(load(one_visit_each(each, died, **findings))) for each in (time, moved)]
    assert len(models[0].tree) > 2
    assert models[0].tree[0].group.curve.median != models[1].tree[0].group.curve.median
    assert shared_html(models[0]) == shared_html(models[1])


def test_a_small_node_has_only_its_size(model, html):
    assert any(node.survival is not None for node in model.freeze().nodes if model.node(node.id).group.is_small)
    for view in data_in(html)["views"]:
        small = {key for key, node in view["nodes"].items() if int(node["patients"]) < 10}
        assert small
        for key in small:
            assert not {"survival", "median", "curve", "events"} & set(view["nodes"][key])
            assert view["nodes"][key]["sections"] == []
        for scene in filter(None, view["scenes"].values()):
            assert not [card for card in scene["cards"] if card["id"] in small and re.search("%|died", str(card))]
            assert not [edge for edge in scene["edges"] if edge["source"] in small and edge["target"] is None]
        assert min(min(node["curve"]["atRisk"]) for node in view["nodes"].values() if node.get("curve")) >= 10


def test_a_curve_is_that_of_lifelines_at_the_fixed_times():
    time, died, _ = sample(5, n=200)
    curve = root_of(time, died)["curve"]
    days = np.arange(len(curve["y"])) * 3 * MONTH
    days[4] = 365
    fitter = KaplanMeierFitter().fit(time, died)
    assert curve["y"] == pytest.approx(fitter.survival_function_at_times(days).tolist(), abs=1e-4)
    assert np.transpose(curve["band"]) == pytest.approx(fitter.confidence_interval_.asof(days).to_numpy(), abs=1e-4)
    assert curve["atRisk"] == [(time >= day).sum() for day in days]
    assert (time >= days[-1] + 3 * MONTH).sum() < 10


@pytest.mark.parametrize(
    ("time", "words"),
    [
        (np.arange(1, 42) * 10.0, "6–9 months"),  # the 21st of 41 dies on day 210
        (np.arange(1, 14) * 50.0, "Over 6 months"),  # 7 are at risk at the median, and 10 on day 200
        (np.append(np.arange(1, 12) * 5.0, 400), "Not given"),
    ],
)
def test_a_median_is_the_step_that_holds_it(time, words):
    assert root_of(time, np.ones(len(time)))["median"][0] == words


@pytest.mark.parametrize(
    ("grain", "horizon", "words"),
    [(1, 365, "3 months"), (1, 1826, "12 months"), (1, 180, "1 month"), (MONTH, 180, "2 months"), (1, 100, "25 days")],
)
def test_the_fixed_times_follow_the_horizon_and_are_coarser_than_the_record(grain, horizon, words):
    time, died, x = sample(1, n=200, grain=grain)
    assert Grid.of(sp.RiskMap(horizon=horizon).fit(load(one_visit_each(time, died, size=x[:, 0])))).words == words


def test_it_says_what_it_is_and_carries_the_cautions(model):
    marked = sp.SurvivalPath(slices=1, adjust=False).fit(replace(model.cohort, simulated=True))
    text = unescape(shared_html(marked).partition('<script id="data"')[0])
    for words in ("Ours", "Overall survival", "not a medical device", "Kaplan-Meier method", *marked.phrases.cautions):
        assert words in text


def test_it_opens_on_the_map_that_was_given(model):
    risk = sp.RiskMap(slices=4, tiers=3).fit(model.cohort)
    assert [view["kind"] for view in data_in(shared_html(risk))["views"]] == ["risk", "paths"]
    assert [len(view["tiers"]) for view in data_in(shared_html(model, other=risk))["views"]] == [0, 3]


def test_what_cannot_be_shared_is_refused(model, tmp_path):
    path = tmp_path / "map.html"
    for given, other, words in [
        (model.freeze(), True, "fitted SurvivalPath or RiskMap"),
        (model, model, "takes a fitted RiskMap"),
        (model, sp.RiskMap(slices=2).fit(model.cohort), "same cohort, start, period, slices"),
    ]:
        with pytest.raises(sp.DataError, match=words):
            sp.share(given, path, other=other)
    with pytest.raises(sp.NotFittedError):
        sp.share(sp.RiskMap(), path)
    with pytest.raises(sp.DataError, match=r"an \.html file"):
        sp.share(model, tmp_path / "visits.csv")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("patients", [3, 12])
def test_a_handful_of_patients_can_be_shared(patients):
    views = data_in(shared_html(sp.RiskMap().fit(load(visits(1, patients=patients)))))["views"]
    assert any("survival" in node for node in views[0]["nodes"].values()) == (patients >= 10)
    assert (views[0]["tiers"][0]["survival"] == "too few") == (patients < 10)


def test_the_command_does_not_name_the_data_file(table, tmp_path):
    table.to_csv(tmp_path / "ward-export.csv", index=False)
    columns = "--id id --visit day --time left --event died --time-from visit --unit days --visit-unit days"
    with pytest.raises(SystemExit, match="0"):
        main(["share", str(tmp_path / "ward-export.csv"), *columns.split(), "--alone", "-o", str(tmp_path / "a.html")])
    html = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "ward-export" not in html
    assert len(data_in(html)["views"]) == 1


def test_times_in_whole_years_set_the_grid_although_follow_up_was_cut_on_a_day():
    rng = np.random.default_rng(0)
    died = rng.random(300) < 0.4
    time = np.where(died, 365.25 * rng.integers(1, 9, 300), rng.uniform(1, 3000, 300))
    cohort = sp.load(pd.DataFrame({"t": time, "e": died, "x": rng.random(300)}), time="t", event="e", unit="days")
    assert Grid.of(sp.SurvivalPath(horizon=1826).fit(cohort)).words == "24 months"


ALBI = 'albi(bili, "mg/dL", albumin, "g/dL")'
ALBI_IN_WORDS = (
    "ALBI, from Bilirubin (mg/dL) and Albumin (g/dL), is 0.66 × log10 of bilirubin in µmol/L − 0.085 × albumin in g/L "
    "(Johnson and colleagues, 2015). 1 mg/dL is 17.1 µmol/L. 1 g/dL is 10 g/L."
)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("albi_grade(ALBI)", f"{ALBI_IN_WORDS} New, from ALBI, is grade 1 up to a score of −2.60, 2 up to −1.39, and"),
        ("bili / albumin", "New, from Bilirubin (mg/dL) and Albumin (g/dL), is Bilirubin / Albumin."),
        ("change_from_first(ALBI)", f"{ALBI_IN_WORDS} New, from ALBI, is ALBI less its first recorded value."),
        ("2 * lowest(bili)", "New, from Bilirubin (mg/dL), is 2 * lowest(Bilirubin). Here lowest(x) gives the lowest"),
    ],
)
def test_a_derived_variables_field_says_how_to_work_it_out(pbc, formula, expected):
    cohort = sp.derive(pbc, {"ALBI": ALBI, "New": formula})
    start = sp.Condition("New", "!=", "Grade 3" if "grade" in formula else 99)  # so that the map must read it
    model = sp.SurvivalPath(slices=1).fit(cohort, start)
    field = next(each for each in data_in(shared_html(model, other=False))["fields"] if each["name"] == "New")
    assert field["definition"].startswith(expected)


def test_child_pugh_is_not_given_a_conversion_that_would_move_its_limits(pbc):
    formula = 'child_pugh(bili, "mg/dL", albumin, "g/dL", protime - 11, "seconds prolonged", ascites + 1, 1)'
    words = working_out(sp.derive(pbc, {"Score": formula}), "Score")
    assert "1 g/dL is 10 g/L." in words and "17.1" not in words  # 3 mg/dL is 2 points, but 51.3 µmol/L is 3
