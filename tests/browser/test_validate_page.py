import json
from dataclasses import replace
from functools import partial

import pytest
from playwright.sync_api import expect

import survpath as sp
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import simulate_hcc
from tests.browser.driver import card, choose, press


@pytest.fixture(scope="module")
def model(liver):
    return sp.SurvivalPath(slices=3).fit(liver)


def figures(estimate):
    return "{:.3f} ({:.3f}–{:.3f})".format(*estimate)


def test_a_validation_runs_is_cancelled_and_survives_a_reload(page, server, model):
    expected, bar = sp.cross_validate(model), page.locator("#validation-bar")
    page.goto(f"{server}/validate?gaps=stop&slices=3")
    expect(page.locator("#finding")).to_have_text(expected.finding)
    expect(bar).to_be_hidden()
    expect(page.locator("#exhibit-scores")).to_contain_text(figures(expected.score("tiers", "auc")))
    expect(page.locator("#exhibit-scores")).to_contain_text(figures(expected.score("prognosis", "brier")))

    page.get_by_role("switch").click()
    expect(bar.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(bar).to_have_attribute("data-state", "running")
    expect(page.locator("#finding")).to_have_text(expected.finding)  # the quick result stays meanwhile
    bar.get_by_role("button", name="Cancel").click()
    expect(bar).to_contain_text("Cancelled.")
    page.reload()
    expect(bar).to_contain_text("Cancelled.")
    bar.get_by_role("button", name="Run again").click()
    expect(bar).to_have_attribute("data-state", "running")
    bar.get_by_role("button", name="Cancel").click()
    expect(bar).to_contain_text("Cancelled.")

    page.get_by_role("switch").click()
    page.get_by_role("button", name="Calibration", exact=True).click()
    expect(page.locator("#finding")).to_have_text(expected.calibration_finding())
    with page.expect_download() as report:
        page.get_by_role("button", name="Report", exact=True).click()
    assert all(words in report.value.path().read_text() for words in (figures(expected.score()), "sp.cross_validate("))


def test_the_map_marks_its_fragile_forks_once_they_are_tested(page, server, model):
    expected = sp.fork_stability(model)
    fragile = next(fork for fork in expected.forks if fork.grade == "fragile")
    child = model.node(fragile.node).children[0]
    fork = expected.decisions[fragile.node]
    page.goto(f"{server}/?gaps=stop&slices=3&node={child.name}&panel=settings&variable=AFP")
    page.get_by_role("button", name="Test the forks").click()
    expect(card(page, child.name).locator(".card-fork")).to_have_text(f"fragile fork, {fork.same:.0%}")
    page.reload()
    expect(page.locator("#fork-stability")).to_contain_text(fork.sentence)
    expect(page.locator("#cutoff-range")).to_contain_text(expected.cutoffs["AFP"].interval)
    expect(page.locator("#fragile-key")).to_be_visible()
    expect(page.locator("#tree path.fragile")).to_have_count(2 * sum(f.grade == "fragile" for f in expected.forks))
    page.get_by_role("link", name="All forks").click()
    expect(page.locator("#finding")).to_have_text(expected.finding)


def test_a_map_is_saved_and_tested_on_another_cohort(page, server, model, simulated, liver_key):
    page.goto(f"{server}/validate?gaps=stop&slices=3&view=outside&test=study:colon")
    expect(page.locator("#validation-bar")).to_contain_text("which the cohort's variables lack")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save the map").click()
    content = saved.value.path().read_bytes()
    assert json.loads(content) == json.loads(model.freeze().to_json())

    if liver_key == "hcc-simulated":  # a map is not tested on its own patients
        model = sp.SurvivalPath(slices=3).fit(replace(EXAMPLES[liver_key], read=partial(simulate_hcc, seed=1)).load())
        content = model.freeze().to_json().encode()
    page.goto(f"{server}/validate?study=hcc-simulated&view=outside&test=study:pbc")
    for given, words in (
        (b"[]", "not a saved map"),
        (content, figures(sp.validate_external(model, simulated).score())),
    ):
        page.locator("#map-files input").set_input_files(
            {"name": "map.json", "mimeType": "application/json", "buffer": given}
        )
        expect(page.locator("#page")).to_contain_text(words)


def test_the_prognosis_is_saved_and_tested_on_another_cohort(page, server, simulated):
    page.goto(f"{server}/validate?study=hcc-simulated&slices=2&view=outside&test=study:colon")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save the prognosis").click()
    own = saved.value.path().read_bytes()
    assert sp.load_prognosis(own).formula.n_patients == simulated.n_patients

    others = replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, 300, seed=1)).load()
    from_elsewhere = sp.LengthOfSurvival().fit(others)
    for given, words in (
        (own, "patients who made this prognosis"),
        (own.replace(b'"centre":[', b'"centre":[0,'), "This saved prognosis is damaged"),
        (from_elsewhere.to_json().encode(), sp.validate_external(from_elsewhere, simulated).finding),
    ):
        page.locator("#map-files input").set_input_files(
            {"name": "prognosis.json", "mimeType": "application/json", "buffer": given}
        )
        expect(page.locator("#page")).to_contain_text(words)
    expect(page.locator("#validate-choices")).to_contain_text("A saved prognosis, made from")


def test_subgroups_are_chosen_and_calibration_leads_with_its_figures(page, server, pbc):
    model = sp.SurvivalPath(period=365, slices=2, horizon=1826).fit(pbc)
    expected = sp.cross_validate(model, 2, 1, subgroups="ascites")
    page.goto(f"{server}/validate?study=pbc&gaps=stop&slices=2&folds=2&repeats=1")
    expect(page.locator("#headline")).to_contain_text(figures(expected.score()))
    expect(page.locator(".results [role=img]")).to_have_count(0)  # Plotly would slow the page's opening
    assert page.locator(".results tbody tr").count() < 15
    press(page, "Subgroups")
    expect(page.locator("#exhibit-subgroups-chart")).to_contain_text("Sex: Female (276 patients)")
    choose(page, "Subgroups", "Ascites")
    expect(page.locator("#exhibit-subgroups-chart")).to_contain_text(figures(expected.subgroups[0].c["path"]))
    press(page, "By visit")
    expect(page.locator("#exhibit-slice-horizon")).to_be_visible()

    page.get_by_role("button", name="Calibration", exact=True).click()
    expect(page.locator("#headline")).to_contain_text(f"{expected.smooth_of().ratio.value:.2f}")
    for key in ("smooth-calibration", "decision-curves"):
        expect(page.locator(f"#exhibit-{key} .js-line").last).to_be_attached()
    per_point = page.locator("#exhibit-smooth-calibration .js-plotly-plot").evaluate(
        "({_fullLayout: {xaxis, yaxis}}) => [xaxis, yaxis].map(({_length, range}) => _length / (range[1] - range[0]))"
    )
    assert per_point[0] == pytest.approx(per_point[1], rel=0.01)

    page.set_viewport_size({"width": 375, "height": 667})
    expect(page.locator("#headline")).to_be_in_viewport()
