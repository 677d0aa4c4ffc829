"""With the default guards, variables that tell nothing give next to no forks."""

import numpy as np
import pytest

import survpath as sp
from tests.generate import shuffled

RUNS = 300


def forks(cohort, runs, settings, **noise):
    """The share of runs in which the root forks, and the forks a map."""
    trees = (sp.SurvivalPath(**settings).fit(shuffled(cohort, seed, **noise)).tree for seed in range(runs))
    forked = [[len(node.children) > 1 for node in tree] for tree in trees]
    return np.mean([nodes[0] for nodes in forked]), np.mean([sum(nodes) for nodes in forked])


@pytest.mark.parametrize("category", [False, True], ids=["numbers", "with 10 levels"])
@pytest.mark.parametrize("whole_patients", [False, True], ids=["rows", "patients"])
@pytest.mark.parametrize("name", ["hcc", "simulated"])
def test_noise_rarely_forks(request, name, whole_patients, category):
    root, per_map = forks(request.getfixturevalue(name), RUNS, {}, whole_patients=whole_patients, category=category)
    assert root <= 0.08
    assert per_map <= 0.8


def test_without_the_guards_it_does(simulated):
    root, per_map = forks(simulated, 30, {"adjust": False, "min_node": 1}, whole_patients=False)
    assert root > 0.3
    assert per_map > 4
