"""The figure, its reasons and its context agree with each other, and tell nothing of a hidden outcome."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import survpath as sp
from app import create_app
from components.runtime.markup import as_json
from components.runtime.page import registered
from components.runtime.state import Context, read_state
from components.server.launch import Keeper
from survpath.patient.differences import FAR
from survpath.patient.steps import MOST_NAMED, from_average
from survpath.patient.tier_position import tier_position
from survpath.prognosis.cautions import CANNOT_TELL_APART
from survpath.prognosis.reasons import Reason, Reasons
from survpath.prognosis.unseen import fold_members
from survpath.report.export import export, formats
from survpath.workspace.studies import Study, open_study
from tests.patient.people import SPREAD, visits


@cache
def patient_page():
    create_app(Keeper("secret"))
    return next(page for page in registered() if page.path == "/patient")


def drawn(cohort, tab, **address):
    """The Patient page as a tree of plain data, on the settings of the PBC example."""
    study = Study("pbc", cohort, cohort, open_study("pbc").record)
    state = read_state({"study": "pbc", "path": "/patient", "tab": tab, **address}, {}, Context(study=study))
    return json.loads(
        as_json(patient_page().view(state)), object_hook=lambda item: item["view"] if "part" in item else item
    )


def within(view, id):
    if isinstance(view, dict):
        if view.get("id") == id:
            return view
        view = list(view.values())
    return next(filter(None, (within(each, id) for each in view)), None) if isinstance(view, list) else None


def at_each_visit(guide, count):
    for id in fold_members(guide.cohort, 0)[:count]:
        for visit in range(1, len(sp.cohort_patient(guide.cohort, id).day) + 1):
            yield guide.answer(sp.cohort_patient(guide.cohort, id, visit))


def test_one_more_millimetre_or_a_metastasis_never_raises_the_figure(hcc_guide):
    usual = {"Age": 61, "Lesions": 2, "AFP": 8.5, "Largest lesion": 70}

    def figure(changes):
        return hcc_guide.answer(visits(0, changes={0: usual | changes})).lead.estimate.value

    assert figure({}) - 0.01 < figure({"Largest lesion": 71}) <= figure({})
    assert figure(SPREAD) < figure({}) - 0.01


@pytest.mark.parametrize("name", ["hcc_guide", "pbc_guide"])
def test_the_parts_of_an_answer_agree_or_say_why_not(name, request):
    quoted = [answer for answer in at_each_visit(request.getfixturevalue(name), 20) if answer.lead]
    assert len(quoted) > 50
    for answer in quoted:
        prognosis, outlook, exhibits = answer.prognosis, answer.length, sp.patient_exhibits(answer)
        assert (outlook.survival < 0.5) == (outlook.median < outlook.horizon)
        assert sum(kind.number for kind in exhibits["chances"]().content.kinds) == 100
        for steps in filter(None, (prognosis.reasons, prognosis.change)):
            assert steps.start + sum(step.points for step in steps.steps) == steps.end == answer.alive_of_100
        if prognosis.change and prognosis.patient.day[-1]:
            *_, before, now = exhibits["course"]().content.figure.marks
            assert (before.words, now.words) == (f"{prognosis.change.start}%", f"{answer.alive_of_100}%")
        groups = [*answer.estimates, *answer.profile_estimates]
        far = [each for each in groups if each.group and abs(each.estimate.value - outlook.survival) > FAR]
        assert [each.context for each in answer.differences] == far


def test_a_worse_tier_is_never_quoted_a_better_figure_at_month_15(hcc_guide):
    slices, figures = hcc_guide.risk.slices, {}
    for row in slices.row[slices.number == 6].tolist():
        cohort = hcc_guide.cohort
        id, visit = cohort.visits["id"][row], row - cohort.first_row[cohort.patient[row]] + 1
        position = tier_position(hcc_guide.risk, sp.cohort_patient(cohort, id, visit), 365)
        figures.setdefault(position.tier, set()).add(position.survival.estimate.value)
        if len(figures) == 5:
            break
    shares = [share for tier in sorted(figures) for share in figures[tier]]
    assert len(shares) == len(figures) >= 3 and shares == sorted(shares, reverse=True)


def test_a_metastatic_patient_is_shown_no_profile_without_the_metastasis(hcc_guide):
    for days in ([0], [0, 90], [0, 90, 180]):
        answer = hcc_guide.answer(visits(*days, changes=dict.fromkeys(days, SPREAD)))
        for match in answer.profiles:
            assert (hcc_guide.cohort.variables["Distant.Metastasis"].iloc[match.profile.group.rows] == 1).all()


@given(st.floats(0.001, 0.999), st.floats(0.001, 0.999), st.lists(st.floats(-9, 9), min_size=12, max_size=12))
def test_the_steps_shown_add_up_whatever_the_parts(simulated, guide, start, end, points):
    points[0] += 100 * (end - start) - sum(points)
    parts = tuple(map(Reason, [*simulated.variables, *simulated.treatments], "abcdefghijkl", points))
    patient = sp.cohort_patient(simulated, "S0007")
    formula = guide.prognosis(patient).outlook.forecast.formula
    steps = from_average(Reasons(start, end, parts), simulated, patient, formula)
    assert steps.start + sum(step.points for step in steps.steps) == steps.end == np.clip(round(100 * end), 1, 99)
    assert len(steps.steps) <= MOST_NAMED + 1
    assert not {step.name for step in steps.steps} & set(simulated.treatments)


def test_the_page_is_the_same_whatever_became_of_the_patient(pbc):
    id, outcomes = "2", pbc.visits.copy()
    own = (outcomes["id"] == id).to_numpy()
    outcomes.loc[own, "time"] = 400 - outcomes["day"][own]
    outcomes.loc[own, ["event", "cause"]] = True, "death"
    died_soon = replace(pbc, visits=outcomes).at_rows(~own | (pbc.day < 400))
    tab = {"picked": [id, 2]}
    before, after = drawn(pbc, tab), drawn(died_soon, tab)
    for part in ("patient-headline", "exhibit-course", "exhibit-reasons", "exhibit-change", "patient-visits"):
        assert within(before, part) == within(after, part) is not None
    sheets = [within(drawn(cohort, tab, view="handout"), "handout") for cohort in (pbc, died_soon)]
    assert sheets[0] == sheets[1] is not None


def test_the_figures_of_all_patients_do_not_tell_who_is_on_view(pbc_guide, pbc):
    def of_all(id):
        exhibits = sp.patient_exhibits(pbc_guide.answer(sp.cohort_patient(pbc, id, 1)))
        everyone = exhibits["similar-curves"]().content.series[1]
        return exhibits["similar-survival"]().content.text_rows()[1], everyone.values.tolist(), everyone.counts.n

    first = pbc.visits.iloc[pbc.first_row[:-1]]
    dead, living = (of_all(first["id"][first["event"] == died].iloc[0]) for died in (True, False))
    assert dead == living
    assert dead[0][:3] == ["All patients", "312", "–"]


def test_in_a_tiny_cohort_no_two_counts_differ_by_the_patient(pbc):
    few = pbc.keep(np.arange(pbc.n_patients) < 40, "Few")
    answer = sp.PatientGuide(few, period=365).answer(sp.cohort_patient(few, 1, 1))
    similar, everyone = sp.patient_exhibits(answer)["similar-curves"]().content.series
    assert similar.values.tolist() == everyone.values.tolist() and similar.counts.n == 39
    assert re.findall(r"\d+", answer.basis) == ["50", "25"]


def test_a_cohort_with_no_signal_says_so_above_the_figure():
    random = np.random.default_rng(1)
    table = pd.DataFrame({"days": np.ceil(random.exponential(3000, 200)), "died": 1, "noise": random.random(200)})
    cohort = sp.load(table, time="days", event="died", unit="days", variables=["noise"])
    view = drawn(cohort, {"source": "typed", "typed": [{"when": "0", "values": {"noise": "0.9"}}]})
    assert CANNOT_TELL_APART in json.dumps(within(view, "patient-headline")["children"][0], ensure_ascii=False)


def test_every_exhibit_can_be_saved_in_a_long_case_and_names_no_one(pbc_guide, pbc):
    id = pbc.visits["id"].value_counts().index[0]
    answer = pbc_guide.answer(sp.cohort_patient(pbc, id, 13), horizon=90)
    exhibits = sp.patient_exhibits(answer, answer.what_if({"Oedema": "Resistant oedema"}))
    for key in ("chances", "patient-curve", "cases", "course", "course-table", "reasons", "change"):
        exhibit = exhibits[key]()
        content = export(exhibit, formats(exhibit)[0]).decode()
        assert not re.search(r"\bnan\b", content) and f"atient {id}" not in content
    assert "If this visit had shown" in export(exhibits["course"](), "svg").decode()
