import pytest

import survpath as sp


@pytest.fixture(scope="session")
def hcc_map(hcc):
    return sp.SurvivalPath().fit(hcc)
