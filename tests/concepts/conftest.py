import pytest

import survpath as sp


@pytest.fixture(scope="session")
def colon_map():
    return sp.SurvivalPath(slices=1, horizon=1826).fit(sp.load("colon"))


@pytest.fixture(scope="session")
def hcc_map(hcc):
    return sp.SurvivalPath().fit(hcc)
