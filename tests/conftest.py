import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import survpath as sp
from survpath.cohort.hcc import hcc_file

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _keep_out_of_the_users_folder(tmp_path_factory):
    """No test reads or writes the user's own studies; a copy of HCC that they downloaded is still found."""
    with pytest.MonkeyPatch.context() as patch:
        if path := hcc_file():
            patch.setenv("SURVPATH_HCC", str(path))
        patch.setenv("SURVPATH_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def hcc_path():
    """The real HCC file, which is never committed."""
    path = hcc_file()
    if path is None:
        pytest.skip("needs the real HCC cohort: set SURVPATH_HCC to DTSDHCC.RData, or run `survpath fit hcc` once")
    return Path(path)


@pytest.fixture(scope="session")
def hcc(hcc_path):
    return sp.load("hcc")


@pytest.fixture(scope="session")
def pbc():
    return sp.load("pbc")


@pytest.fixture(scope="session")
def simulated():
    return sp.load("hcc-simulated")


@pytest.fixture(scope="session")
def colon_map():
    return sp.SurvivalPath(slices=1, horizon=1826).fit(sp.load("colon"))


def pytest_sessionfinish(session):
    """With SURVPATH_NO_SKIPS set, as in CI, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("SURVPATH_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which SURVPATH_NO_SKIPS forbids.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
