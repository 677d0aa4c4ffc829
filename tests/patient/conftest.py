import pytest

import survpath as sp


@pytest.fixture(scope="session")
def guide(simulated):
    return sp.PatientGuide(simulated)
