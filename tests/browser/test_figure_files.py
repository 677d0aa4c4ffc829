"""Panels, the legend as text, and slides, from the browser."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation

from tests.browser.driver import choose, downloaded, press, running, settled
from tests.report.reading import says, slide_words, svg_lines


def slides(path):
    return Presentation(io.BytesIO(path.read_bytes())).slides


def test_two_pages_give_one_figure_in_panels_with_its_legend_apart(page, server_without_hcc):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(server_without_hcc)
    page.get_by_role("navigation").get_by_role("link", name="Compare", exact=True).click()
    press(page, "Download the figure: Survival")
    expect(page.get_by_role("textbox", name="Write on the plot")).to_be_hidden()
    page.get_by_text("Colours and marks").click()
    choose(page, "Write on the plot", "The test")
    choose(page, "Colours", "Your own")
    page.get_by_label("A colour for each group").fill("navy, reed")
    expect(page.locator("#export-preview")).to_contain_text("“reed” is not a colour")
    page.get_by_label("A colour for each group").fill("navy, red")
    drawn = downloaded(page, "SVG").read_text("utf-8")
    assert "stroke: #000080" in drawn and "Log-rank p < 0.001, selected" in svg_lines(drawn)
    page.get_by_text("Panels", exact=True).click()
    press(page, "Add this figure as panel A")
    page.keyboard.press("Escape")

    page.get_by_role("navigation").get_by_role("link", name="Treatments", exact=True).click()
    press(page, "What followed")
    press(page, "Download the figure: What followed")
    expect(page.get_by_text("Colours and marks")).to_have_count(0)
    press(page, "Add this figure as panel B")
    press(page, "Move panel B up")
    page.get_by_role("switch", name="Legend on the picture").click()
    expect(page.locator("#export-legend")).to_contain_text("(B) Kaplan-Meier curves")
    drawn = downloaded(page, "SVG").read_text("utf-8")
    assert svg_lines(drawn)[:2] == ["A", "What followed"] and "Number at risk" in drawn
    assert says(drawn, "Simulated data") and not says(drawn, "Kaplan-Meier")
    press(page, "Copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.locator("#export-legend").text_content()
    with Image.open(downloaded(page, "TIFF, 600 dpi")) as picture:
        assert (picture.mode, picture.info["dpi"]) == ("RGB", (600, 600))


@pytest.fixture
def own_server(tmp_path):
    """A saved tour copies the example, and the shared server must go on opening on the example itself."""
    with running(SURVPATH_HOME=tmp_path, SURVPATH_HCC=None) as address:
        yield address


def test_the_map_and_the_tours_as_slides(page, own_server, simulated):
    page.goto(own_server)
    press(page, "Download")
    deck = downloaded(page, "Download slides: the map, for PowerPoint, in shapes to edit")
    assert "Node 1A" in [shape.name for shape in slides(deck)[0].shapes]

    press(page, "Tour")
    tour = slides(downloaded(page, "Save as slides"))
    titles = [slide.shapes.title.text for slide in tour]
    assert [title.split(" · ", 1)[1] for title in page.locator("#tour-steps li").all_inner_texts()] == titles
    assert all("Simulated data" in slide_words(slide) for slide in tour)

    page.locator('.card[data-name="1B"]').click()
    press(page, "Add this view")
    page.get_by_label("What to say, step 1").fill("<b>肝癌</b> & more")
    settled(page)
    page.get_by_role("navigation").get_by_role("link", name="Patient", exact=True).click()
    id = simulated.visits["id"].iloc[-1]
    page.get_by_label("Find by id").fill(id)
    press(page, id)
    expect(page.locator("#patient-who")).to_contain_text(f"Patient {id}")
    press(page, "Add this view")
    own = downloaded(page, "Save as slides")

    node, patient = slides(own)
    assert "<b>肝癌</b> & more" in slide_words(node) and "Outlined, 1B" in slide_words(node)
    assert "This patient is invented" in slide_words(patient) and id not in slide_words(patient)
    (picture,) = [shape for shape in patient.shapes if not shape.has_text_frame]
    assert picture.element.xpath(".//p:cNvPr/@descr") == ["Chart: An invented patient with typical values"]
