import numpy as np
import pandas as pd
import pytest

import survpath as sp


def fitted(seed, effects, n=600, **settings):
    """One visit a patient. Each effect is the log hazard ratio of a flag, or of a `size` above 60."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({name: rng.integers(2, size=n) for name in effects}).assign(size=rng.integers(101, size=n))
    log_hazard = sum(effect * (table[name] > (60 if name == "size" else 0)) for name, effect in effects.items())
    table = table.assign(id=range(n), days=np.ceil(rng.exponential(900 / np.exp(log_hazard))), died=1)
    cohort = sp.load(table, id="id", time="days", event="died", unit="days", variables=list(effects))
    return sp.SurvivalPath(slices=1, **settings).fit(cohort)


def test_a_strong_fork_is_firm_and_its_cutoff_is_near_the_truth():
    result = sp.fork_stability(fitted(0, {"a": 0, "size": 1.5}), 60)
    [fork], (_, lower, upper) = result.forks, result.cutoffs["size"].cutoff
    assert (fork.variable, fork.same, fork.grade, list(result.cutoffs)) == ("size", 1, "firm", ["size"])
    assert 52 <= lower <= 60 <= upper <= 68


def test_equal_rivals_share_the_wins():
    forks = [sp.fork_stability(fitted(seed, dict.fromkeys("abc", 0.7)), 40).forks[0] for seed in range(8)]
    assert 0.45 < np.mean([fork.same for fork in forks]) < 0.8
    fork = min(forks, key=lambda fork: fork.same)
    assert fork.same + sum(share for _, share in fork.others) == pytest.approx(1)
    assert {fork.label, *dict(fork.others)} == {"a", "b", "c"}


def test_copies_of_a_patient_do_not_make_noise_significant():
    """Counted as patients, copies would double the variance of every test."""
    split = []
    for seed in range(12):
        root = sp.fork_stability(fitted(seed, dict.fromkeys("abcdef", 0), 300), 30).decisions["root"]
        split.append(1 - (root.same if root.variable is None else dict(root.others).get("No split", 0)))
    assert np.mean(split) < 0.1


def test_a_fixed_cutoff_has_no_interval():
    assert sp.fork_stability(fitted(0, {"size": 1.5}, cutoffs={"size": 50}), 20).cutoffs == {}


@pytest.mark.parametrize("start", [None, sp.Condition("Age", ">", 40)])
def test_every_fork_is_tested_alike_by_any_number_of_workers(simulated, start):
    model = sp.SurvivalPath(slices=3).fit(simulated, start)
    result = sp.fork_stability(model, 20, workers=1)
    assert result == sp.fork_stability(model, 20, workers=2) != sp.fork_stability(model, 20, seed=1)
    assert result.table["node"].tolist() == [node.id for node in model.tree if len(node.children) > 1]
    for fork in result.forks[1:]:
        assert fork.whole_path <= min(fork.same, result.decisions[model.node(fork.node).parent.id].whole_path)


def test_a_risk_map_has_no_forks(small):
    with pytest.raises(sp.DataError, match="a risk map has none"):
        sp.fork_stability(sp.RiskMap(slices=1).fit(small))
