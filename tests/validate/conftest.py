from dataclasses import replace
from functools import partial

import pytest

import survpath as sp
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import simulate_hcc


@pytest.fixture(scope="package")
def small():
    """A simulated liver cohort of 500, with dates."""
    return replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, 500)).load()


@pytest.fixture(scope="package")
def small_map(small):
    return sp.SurvivalPath(slices=3).fit(small)


@pytest.fixture(scope="package")
def checked(small_map):
    return sp.cross_validate(small_map, folds=3, staging="Child_pugh_score")
