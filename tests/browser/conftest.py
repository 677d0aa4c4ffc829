import pytest
from playwright.sync_api import expect

import survpath as sp
from survpath.workspace.studies import opening_example
from tests.browser.driver import chromium, running

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def liver_key():
    """The study that `server` opens on: the real liver cancer cohort if it is at hand, else the simulated one."""
    return opening_example()


@pytest.fixture(scope="package")
def liver(liver_key):
    return sp.load(liver_key)


@pytest.fixture(scope="package")
def liver_map(liver):
    return sp.SurvivalPath().fit(liver)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with running(SURVPATH_HOME=tmp_path_factory.mktemp("home")) as address:
        yield address


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def site(home):
    """A server for one module, whose tests save things in `home`."""
    with running(SURVPATH_HOME=home) as address:
        yield address


@pytest.fixture
def real_server(hcc_path, server):
    """For the tests of the paper's own figures."""
    return server


@pytest.fixture(scope="package")
def server_without_hcc(tmp_path_factory):
    with running(SURVPATH_HCC=None, SURVPATH_HOME=tmp_path_factory.mktemp("home")) as address:
        yield address


@pytest.fixture
def page(browser):
    """A laptop's window. Any script error, failed callback or request to another host fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    faults += page.locator("#failure .notice").all_inner_texts()
    context.close()
    assert faults == []
