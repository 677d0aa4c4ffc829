import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.validate.sensitivity import Sensitivity
from survpath.validate.variants import _routed, as_fitted, variants
from tests import generate


@pytest.fixture(scope="module")
def irregular():
    return generate.load(generate.visits(1, patients=500))


def forks_of(model):
    return [node for node in model.tree if node.fork]


def verdicts(fork):
    return {key: trial.verdict for key, trial in fork.trials.items()}


def true_forks(seed, n=900):
    """Stage acts from the start, and a relapse from day 60. Visits fall near every 90th day, and some are missed."""
    rng = np.random.default_rng(seed)
    stage, relapse = rng.integers(2, size=(2, n))
    early = rng.exponential(1500 / 4.0**stage)
    death = np.ceil(np.where(early < 60, early, 60 + rng.exponential(1500 / 4.0 ** (stage + relapse))))
    rows = []
    for patient in range(n):
        days = [0, *(90 * k + rng.integers(-25, 26) for k in (1, 2) if rng.random() > 0.15)]
        end = min(death[patient], 1500)
        for day in (day for day in days if day <= end):
            noise = rng.normal() if rng.random() > 0.1 else np.nan
            rows.append([patient, day, end - day, int(end < 1500), stage[patient], relapse[patient] * (day > 0), noise])
    return generate.load(pd.DataFrame(rows, columns=["id", "day", "left", "died", "stage", "relapse", "noise"]))


@pytest.mark.parametrize("gaps", ["stop", "carry", "rejoin"])
@pytest.mark.parametrize("start", [None, sp.Condition("marker", ">", 2)])
def test_the_maps_own_choices_give_its_own_patients(irregular, gaps, start):
    model = sp.SurvivalPath(slices=4, gaps=gaps, **sp.PUBLISHED).fit(irregular, start)
    forks = forks_of(model)
    own_period = next(variants(model, forks, [90]))
    assert max(node.slice for node in forks) >= 2
    assert all(a.same_as(b) for a, b in zip(own_period.arrivals, as_fitted(model, forks).arrivals, strict=True))


def test_another_handling_of_missed_visits_gives_the_nodes_of_that_map():
    cohort = true_forks(0)
    model = sp.SurvivalPath(slices=3).fit(cohort)
    for gaps in ("carry", "rejoin"):
        other = sp.SurvivalPath(slices=3, gaps=gaps).fit(cohort)
        members = _routed(model, other.slices)[0]
        for name in ("2A", "2D"):
            routed = members[model.node(name)]
            assert sorted(routed[routed < len(other.slices.row)]) == other.node(name).group.entries.tolist()


def test_another_period_takes_each_patients_next_visit_in_the_nearest_window(irregular):
    model = sp.SurvivalPath(slices=3, **sp.PUBLISHED).fit(irregular)
    node = next(node for node in forks_of(model) if node.slice == 2)  # it forks on day 180
    visits, expected = irregular.visits, []
    for row in node.group.rows:  # of days 140 and 280, the first is nearer
        later = visits.iloc[row + 1 :].query("id == @visits.id[@row] and 70 <= day <= 210")
        expected += later.index[:1].tolist()
    assert sorted(next(variants(model, [node], [140])).arrivals[0].row) == sorted(expected)


def test_true_forks_hold():
    result = sp.fork_sensitivity(sp.SurvivalPath(slices=2).fit(true_forks(0, n=8000)))
    assert [(fork.variable, fork.outcome) for fork in result.forks] == [("stage", "holds"), *[("relapse", "holds")] * 2]
    assert verdicts(result.forks[0])["period_60"] == "unchanged" != verdicts(result.forks[1])["period_60"]
    # Carried values are out of date, and so dilute the true ratio of 4.
    ratios = result.table.query("variable == 'relapse' and variant != 'carry'")["hazard_ratio"]
    assert ratios.tolist() == pytest.approx([4] * 8, rel=0.15)
    assert Sensitivity.model_validate_json(result.model_dump_json()).table.equals(result.table)


def test_most_chance_forks_do_not_hold(irregular):
    outcomes = []
    for seed in range(8):
        noise = generate.shuffled(irregular, seed, whole_patients=False)
        model = sp.SurvivalPath(slices=4, adjust=False).fit(noise)
        outcomes += [fork.outcome for fork in sp.fork_sensitivity(model).forks]
    assert len(outcomes) >= 15 and outcomes.count("holds") < 0.25 * len(outcomes)


def test_losing_to_another_variable_is_not_failing_to_separate():
    """Those who lack `other` are the only ones in whom `main` is the stronger, or acts at all."""
    rng, n = np.random.default_rng(0), 2400
    main, other = rng.integers(2, size=(2, n))
    has_gap = np.arange(n) % 2 == 0
    found = []
    for left in (2.0, 1.0):
        hazard = np.where(has_gap, 30.0**main / 2, left**main * 3.0**other)
        table = generate.one_visit_each(
            np.ceil(rng.exponential(1500 / hazard)), np.ones(n), main=main, other=np.where(has_gap, np.nan, other)
        )
        (fork,) = sp.fork_sensitivity(sp.SurvivalPath(slices=1).fit(generate.load(table))).forks
        found.append((fork.variable, fork.trials["complete_cases"].verdict, fork.trials["complete_cases"].winner))
    assert found == [("main", "other wins", "other"), ("main", "does not separate", "other")]


def test_edits_are_kept():
    model = sp.SurvivalPath(slices=3).fit(true_forks(0))
    forced = model.edited({"do": "fork", "node": "1A", "variable": "noise", "cutoff": 0})
    fork = sp.fork_sensitivity(forced).forks[1]
    assert (fork.variable, fork.forced, fork.outcome) == ("noise", True, "does not separate")
    assert not any(trial.winner for trial in fork.trials.values())
    merged = model.edited({"do": "merge", "nodes": ["1A", "1B"]}, {"do": "forbid", "variable": "relapse"})
    result = sp.fork_sensitivity(merged)
    assert result.forks[1].patients == model.slice_sizes[1] and set(result.table["winner"]) == {""}
    assert result.forks[1].outcome == "holds"


def test_what_cannot_be_tested_is_said(irregular):
    with pytest.raises(sp.DataError, match="risk map has none"):
        sp.fork_sensitivity(sp.RiskMap(slices=2).fit(irregular))
    with pytest.raises(sp.DataError, match="periods cannot be"):
        sp.fork_sensitivity(sp.SurvivalPath(slices=1).fit(irregular), [0])
    flat = sp.SurvivalPath(slices=1, alpha=1e-300).fit(irregular)
    assert sp.exhibits(sp.fork_sensitivity(flat))["sensitivity"]().caption == "This map has no fork to test."
