"""The shared file's calculator gives every patient the node and points that the library gives."""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import survpath as sp
from survpath import typed
from survpath.cohort.patient_cells import box_reader
from tests.generate import load, visits

# Through the form's own reader. JSON text crosses to the browser many times faster than objects do.
WALK_EVERYONE = """written => {
    const { patients, names } = JSON.parse(written);
    const typed = ([time, ...texts]) => ({ time, texts: new Map(names.map((name, i) => [name, texts[i]])) });
    const read = patients.map((visits) => survpath.readVisits(visits.map(typed)));
    const places = survpath.data.views.map(({ lookup }) => read.flatMap((visits, patient) =>
        survpath.walk(lookup, visits).filter((step) => !step.isPass)
            .map((step) => [patient, step.number, step.node, step.points ?? step.at !== null])));
    const { lookup } = survpath.data.views[1];
    const points = read.flatMap((visits) => visits.map((_, row) => survpath.score(lookup, visits, row).points));
    return JSON.stringify({ places, points, problems: read.flat().flatMap((visit) => [...visit.problems.values()]) });
}"""
PBC = {"period": 365, "slices": 5, "horizon": 1826}


def as_typed(cohort, left_empty=()):
    columns = pd.concat([cohort.variables, cohort.treatments, cohort.extras], axis=1)
    texts = columns.astype(str).where(columns.notna(), "")
    for name, rows in cohort.undefined.items():
        texts.loc[rows, name] = "not defined"
    texts[list(left_empty)] = ""
    rows = np.column_stack([cohort.day.astype(str), texts.to_numpy(str)])
    patients = [each.tolist() for each in np.split(rows, cohort.first_row[1:-1])]
    return json.dumps({"names": list(columns), "patients": patients})


def until_last_visit(cohort):
    """As a typed patient is known."""
    last = cohort.visits.groupby("id")["day"].transform("max")
    return replace(cohort, visits=cohort.visits.assign(time=last - cohort.day))


def assert_agrees(page, tmp_path, model, cohort=None, left_empty=()):
    cohort = until_last_visit(cohort or model.cohort)
    common = model.settings.model_dump(include={"period", "slices", "horizon", "window", "gaps"})
    risk = sp.RiskMap(**common).fit(model.cohort, model.start)
    sp.share(model, tmp_path / "map.html", other=risk)
    page.goto((tmp_path / "map.html").as_uri())
    found = json.loads(page.evaluate(WALK_EVERYONE, as_typed(cohort, left_empty)))
    assert found["problems"] == []
    position = {id: index for index, id in enumerate(cohort.visits["id"].unique())}
    for places, each, last in zip(found["places"], (model, risk), ("placed", "points"), strict=True):
        table = each.predict(cohort)
        assert table["node"].nunique() > 3
        assert places == table.assign(id=table["id"].map(position))[["id", "slice", "node", last]].to_numpy().tolist()
    assert found["points"] == risk.score(cohort)["points"].tolist()
    return risk


@pytest.mark.parametrize("settings", [{}, {"gaps": "rejoin"}, sp.PUBLISHED], ids=["default", "rejoin", "published"])
def test_every_hcc_patient(page, tmp_path, hcc, settings):
    assert_agrees(page, tmp_path, sp.SurvivalPath(**settings).fit(hcc))
    assert (tmp_path / "map.html").stat().st_size < 2_000_000


@pytest.mark.parametrize("gaps", ["stop", "carry", "rejoin"])
def test_every_pbc_patient_with_their_gaps(page, tmp_path, pbc, gaps):
    assert_agrees(page, tmp_path, sp.SurvivalPath(**PBC, gaps=gaps, window=(0.25, 0.25)).fit(pbc))


def test_an_edited_map_with_merges(page, tmp_path, pbc):
    model = sp.SurvivalPath(**PBC, gaps="rejoin").fit(pbc)
    model = model.edited(
        {"do": "fork", "node": "1A", "variable": "chol", "cutoff": 300},
        {"do": "merge", "nodes": ["2B", "2C"]},
        {"do": "stop", "node": "3A"},
    )
    assert any(node.parts for node in model.tree)
    assert_agrees(page, tmp_path, model)


@pytest.fixture(scope="module")
def awkward():
    """Rare levels, gaps that tell the outcome at the first visit and later, a treatment, a hospital and dates."""
    table, rng = visits(4, patients=600, gaps=0.05), np.random.default_rng(0)
    patient = table["id"].str[1:].astype(int)
    table.loc[patient % 200 == 0, "site"] = "é rare"
    table.loc[patient % 200 == 1, "site"] = "罕见"
    is_dying = (table["died"] == 1) & (table["left"] < 200) & (rng.random(len(table)) < 0.7)
    table.loc[is_dying & (table["day"] > 0), "marker"] = np.nan
    table.loc[patient.isin(patient[is_dying & (table["day"] == 0)]), "noise"] = np.nan
    table["drug"] = (rng.random(len(table)) < 0.5) * 1
    cohort = load(table, treatments=["drug"])
    seen = pd.Timestamp("2015-01-01") + pd.to_timedelta(cohort.patient + cohort.day, "D")
    hospital = pd.Categorical(np.array(["North", "South", "East"])[cohort.patient % 3])
    return replace(cohort, extras=pd.DataFrame({"seen": seen, "hospital": hospital}))


def test_unknowns_later_gaps_and_rare_and_unseen_levels(page, tmp_path, awkward):
    fork = {"do": "fork", "node": "root", "variable": "site", "levels": ["a", "b", "罕见"]}
    model = sp.SurvivalPath(slices=4, gaps="rejoin", edits=[fork]).fit(awkward)
    assert model.gaps_apart
    assert model.later_gaps_apart
    others = awkward.variables.assign(
        site=awkward.variables["site"].cat.rename_categories({"c": "new"}),
        stage=awkward.variables["stage"].cat.rename_categories({"III": "IV"}),
    )
    assert assert_agrees(page, tmp_path, model, replace(awkward, variables=others)).later_gaps_apart


@pytest.mark.parametrize(
    ("gaps", "start"),
    [
        ("stop", [("size", ">=", 48), ("stage", "not in", ["I"])]),
        ("carry", [("drug", "=", 1), ("hospital", "!=", "East")]),
        ("rejoin", [("seen", ">", "2015-06-01"), ("(slice)", ">", 1)]),
    ],
)
def test_a_personalised_start(page, tmp_path, awkward, gaps, start):
    model = sp.SurvivalPath(slices=3, gaps=gaps).fit(awkward, [sp.Condition(*each) for each in start])
    assert_agrees(page, tmp_path, model)


def test_derived_variables_that_are_sometimes_not_defined(page, tmp_path):
    cohort = sp.derive(load(visits(2, patients=500)), {"Ratio": "marker / proxy", "Band": "bands(size, 48, 52)"})
    forbidden = [{"do": "forbid", "variable": name} for name in ("size", "echo", "marker", "proxy")]
    fork = {"do": "fork", "node": "root", "variable": "Ratio"}
    model = sp.SurvivalPath(slices=3, gaps="carry", edits=[*forbidden, fork]).fit(cohort)
    assert model.tree[0].fork.unknown in ("undefined", "apart")
    assert_agrees(page, tmp_path, model)
    page.get_by_role("button", name="Calculator").click()
    assert "Ratio, from marker and proxy, is marker / proxy." in page.locator("#patient").inner_text()


@pytest.mark.parametrize("function", ["change", "percent_change", "change_from_first", "percent_change_from_first"])
def test_a_change_that_is_left_empty_is_worked_out(page, tmp_path, function):
    cohort = sp.derive(load(visits(2, patients=300)), {"Rise": f"{function}(marker)"})
    model = sp.SurvivalPath(slices=3, gaps="carry").fit(cohort)
    model = model.edited({"do": "fork", "node": "1A", "variable": "Rise"})
    assert "Rise" in model.freeze().variables
    assert_agrees(page, tmp_path, model, left_empty=["Rise"])
    page.get_by_role("button", name="Calculator").click()
    page.get_by_label("marker", exact=True).fill("4")
    page.locator("#add-visit").click()
    page.get_by_label("marker", exact=True).fill("5")
    assert f"Worked out from marker: {25 if 'percent' in function else 1}." in page.locator("#patient").inner_text()


def test_text_is_read_as_the_library_reads_it(page, tmp_path, pbc):
    sp.share(sp.RiskMap(**PBC).fit(pbc), tmp_path / "map.html", other=False)
    page.goto((tmp_path / "map.html").as_uri())
    read = """texts => texts.map((text) => {
        const [{ day, values, problems }] = survpath.readVisits([{ time: text, texts: new Map([["bili", text]]) }]);
        return [problems.has("bili") ? "refused" : values.get("bili"), problems.has(null) ? "refused" : day];
    })"""

    def library(text):
        try:
            value = box_reader(pbc, "bili")(text)
        except sp.DataError:
            value = "refused"
        try:
            day = typed.read_days(text)
        except sp.DataError:
            day = -1
        return [None if value != "refused" and math.isnan(value) else value, day if 0 <= day <= 1e5 else "refused"]

    texts = ["12,5", "1,804", "1.804,5", "1 804", "0,5 mg/dL", "3 mg", ">200", "< 0,5", "≥5", "−3", "n/a", "1,2,3"]
    texts += ["6 months", "1 year 6 months", "Month 3", "2w", "1,5 years", "soon", "1e3", "Infinity", "0x10", ""]

    @given(st.lists(st.text("0123456789,. -<em", max_size=7), min_size=20, max_size=20))
    def add(more):
        texts.extend(more)

    add()
    assert dict(zip(texts, page.evaluate(read, texts), strict=True)) == {text: library(text) for text in texts}
