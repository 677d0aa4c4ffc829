"""Nothing is cut off, broken or too small on a phone or a small projector."""

from playwright.sync_api import expect

from tests.browser.driver import press, settled, visit
from tests.browser.legibility import illegible
from tests.browser.test_slow_answers import opened

PHONE = {"width": 375, "height": 800}


def test_every_tab_fits_a_phone(page, server):
    page.set_viewport_size(PHONE)
    opened(page, f"{server}/?study=hcc-simulated&slices=4")
    for link in page.get_by_role("navigation").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)
    for name in ("Compare", "Treatments", "Profiles"):
        visit(page, name)
        for tab in page.locator(".view-tab").all():
            tab.click()
            settled(page)
            assert illegible(page) == [], (name, tab.inner_text())


def test_a_long_path_keeps_its_words_and_opens_at_the_patient(page, server):
    page.set_viewport_size(PHONE)
    opened(page, f"{server}/patient?study=hcc-simulated&gaps=stop")
    here = page.locator(".pill.here")
    page.locator("#exhibit-path").scroll_into_view_if_needed()
    assert page.locator("#exhibit-path .table-holder").evaluate("holder => holder.scrollWidth > holder.clientWidth")
    expect(here).to_be_in_viewport(ratio=0.99)
    assert illegible(page) == []


def test_a_job_does_not_wrap_the_masthead_and_paths_show_their_survival(page, server):
    page.set_viewport_size({"width": 1024, "height": 768})
    opened(page, server)
    press(page, "Paths")
    expect(page.locator("#paths").get_by_role("columnheader", name="Alive at 1 year")).to_be_in_viewport(ratio=1)
    page.get_by_role("navigation").evaluate(
        """nav => nav.insertAdjacentHTML("afterend", '<button class="button">2 jobs</button>')"""
    )
    assert page.locator(".masthead").bounding_box()["height"] < 50
