"""An elimination among many variables, against one that refits every model from nothing."""

import numpy as np
import pytest

import survpath as sp
from survpath.stats.cox import cox
from survpath.stats.cox_removal import Blocks, WideModel
from tests.generate import load, panel, sample


def plain_steps(time, event, sides):
    """`sides` has each variable's columns. The eliminated in turn and then the finalists, each with its cost."""

    def loglik(names):
        return cox(time, event, np.column_stack([np.empty((len(time), 0)), *(sides[v] for v in names)])).loglik

    left, steps = list(sides), []
    while left:
        full = loglik(left)
        cost = {v: full - loglik([other for other in left if other != v]) for v in left}
        surplus = {v: cost[v] - sides[v].shape[1] for v in left}
        weakest = max(v for v in left if surplus[v] <= min(surplus.values()) + 1e-6)
        if surplus[weakest] >= 0:
            return steps + sorted(cost.items(), key=lambda each: -each[1])
        steps.append((weakest, cost[weakest]))
        left.remove(weakest)
    return steps


@pytest.mark.parametrize("seed", range(8))
def test_every_step_is_that_of_refitting_all(seed):
    table, rng = panel(seed, 250, 28, loading=1.2, n_visits=1), np.random.default_rng(seed)
    if seed % 2:
        table["left"] = table["left"] // 60 * 60
        for name in ("x1", "x2", "x3"):
            table[name] = np.array(list("abc"))[np.digitize(table[name], [-0.7, 0.7])]
        table["x4"] = table["x4"].mask(rng.random(len(table)) < 0.2)
    if seed % 4 >= 2:
        spared = (table["died"] == 0) & (table["left"] > 1500)
        table["spared"] = spared * 1  # its coefficient diverges
        table["either"], table["both"] = (
            ((table["x5"] > 0) | (table["x6"] > 0)) * 1,
            table[["x5", "x6"]].min(axis=1) > 0,
        )
        table[["x5", "x6"]] = (table[["x5", "x6"]] > 0) * 1  # the four are linearly dependent
    variables = list(table.columns[5:])
    model = sp.SurvivalPath(slices=1, max_correlation=0.99, max_branches=3).fit(load(table, variables=variables))
    split, entries = model.node("root").split, model.node("root").onward
    found = split.eliminated + split.finalists
    sides = {v: split.codes[:, v, None] == np.unique(split.codes[:, v])[1:] for v, _ in sorted(found)}
    assert len(sides) >= 25
    expected = plain_steps(model.slices.time[entries], model.slices.event[entries], sides)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_no_removal_costs_less_than_its_bound(seed):
    time, event, x = sample(seed, n=30 + 20 * seed, columns=12, grain=50 * (seed % 2))
    order, owner = time.argsort(), np.array([0, 1, 1, 2, 3, 3, 3, 4, 5, 6, 7, 7])
    blocks = Blocks(time[order], event[order], (x[order] > seed % 3 / 2) * 1.0, owner, 0.0)
    model = WideModel.fit(blocks, np.arange(12))
    costs = np.array([model.loglik - blocks.fit(np.flatnonzero(owner != block)).loglik for block in range(8)])
    least = np.array(list(model.least_costs().values()))
    assert (least <= costs + 1e-5).all()
    assert least.sum() > 0 or model.diverging
    assert [model.loglik - model.without(block).loglik for block in range(8)] == pytest.approx(costs, abs=1e-6)


@pytest.mark.parametrize("patients", [80, 125])
def test_more_variables_than_a_model_can_hold_do_not_leave_the_fork_to_column_order(patients):
    table = panel(0, patients, 120, loading=1.6, n_visits=1)
    names = list(table.columns[5:])
    settings = {"slices": 1, "max_correlation": 0.99, "adjust": False}
    one, other = (sp.SurvivalPath(**settings).fit(load(table, variables=each)) for each in (names, names[::-1]))
    assert one.explain("root").contenders[0].variable == other.explain("root").contenders[0].variable
    assert sum(np.isnan(cost) for _, cost in one.node("root").split.eliminated) > 80
    assert "nan" not in str([each.reason for each in one.explain("root").contenders])
