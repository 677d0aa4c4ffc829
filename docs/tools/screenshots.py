"""Remake docs/pictures by following the walk-throughs in the real dashboard: `make screenshots`.

A step fails if it uses a control that its walk-through does not name in bold, or if the page no longer shows words
that the walk-through quotes. All the patients are invented.
"""

import io
import re
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Locator, Page, expect
from scipy.spatial import KDTree

from docs.tools.liver_unit import liver_unit
from tests.browser import driver

DOCS = Path(__file__).parents[1]
SPREADSHEET = DOCS / "liver-unit.csv"
WINDOW = {"width": 1440, "height": 800}
PATIENCE = 300_000  # milliseconds: a first run compiles


class Reader:
    """Does what one walk-through says, and nothing else."""

    def __init__(self, page: Page, walk_through: str) -> None:
        self.page, self.title = page, walk_through
        self.text = " ".join((DOCS / walk_through).read_text(encoding="utf-8").split())

    def named(self, name: str) -> str:
        if f"**{name}**" not in self.text:
            raise SystemExit(f"{self.title} does not name {name!r}.")
        return name

    def open(self, name: str) -> None:
        self.page.get_by_role("navigation").get_by_role("link", name=self.named(name), exact=True).click()
        driver.settled(self.page)

    def press(self, name: str) -> None:
        driver.press(self.page, self.named(name))

    def choose(self, box: str, option: str) -> None:
        driver.choose(self.page, self.named(box), self.named(option))
        self.page.keyboard.press("Escape")

    def enter(self, values: dict[str, str], within: str, prefix: str = "") -> None:
        for name, value in values.items():
            box = self.page.locator(within).get_by_label(prefix + self.named(name), exact=True)
            if box.evaluate("box => box.tagName") == "SELECT":
                box.select_option(label=value)
            else:
                box.fill(value)
            driver.settled(self.page)

    def finds(self, words: str) -> None:
        if words not in self.text:
            raise SystemExit(f"{self.title} does not quote {words!r}.")
        expect(self.page.locator("body")).to_contain_text(words)

    def looks(self, name: str, at: Locator | None = None, height: int = WINDOW["height"]) -> None:
        self.page.mouse.move(0, 0)
        self.page.evaluate("document.activeElement.blur()")
        driver.settled(self.page)
        if at is None:
            shot = self.page.screenshot(animations="disabled", clip={"x": 0, "y": 0, **WINDOW, "height": height})
        else:
            shot = at.screenshot(animations="disabled")
        with_palette(Image.open(io.BytesIO(shot)).convert("RGB")).save(DOCS / "pictures" / f"{name}.png", optimize=True)


def with_palette(picture: Image.Image) -> Image.Image:
    """The commonest colours stay exact, since Pillow's own methods would tint the pale backgrounds."""
    pixels = np.asarray(picture, np.int32)
    codes, places, counts = np.unique(pixels @ [65536, 256, 1], return_inverse=True, return_counts=True)
    colours = codes[:, None] >> [16, 8, 0] & 255
    spread = np.reshape(picture.quantize(128, Image.Quantize.MAXCOVERAGE).getpalette(), (-1, 3))[:128]
    palette = np.vstack([colours[np.argsort(-counts)[:128]], spread])
    nearest = KDTree(palette).query(colours)[1].astype(np.uint8)
    result = Image.fromarray(nearest[places].reshape(pixels.shape[:2]))
    result.putpalette(palette.astype(np.uint8).tobytes())
    return result


def front_page(reader: Reader) -> None:
    driver.card(reader.page, "2C").click()
    reader.looks("map")


def first_map(reader: Reader) -> None:
    page = reader.page
    reader.open("Data")
    with page.expect_file_chooser() as asked:
        page.get_by_text(reader.named("Drop files here, or choose them")).click()
    asked.value.set_files(SPREADSHEET)
    for code, meaning in (("1", "Alive or censored"), ("2", "Died")):
        page.get_by_role("radiogroup", name=re.compile(f"^{code} ")).get_by_label(reader.named(meaning)).check()
    reader.looks("columns", height=680)
    reader.press("Continue")
    reader.finds("400 patients")
    reader.looks("cohort", height=600)
    reader.press("Draw the map")
    driver.card(page, reader.named("1B")).click()
    reader.finds("Why this split?")
    reader.looks("first-map")


def tumour_board(reader: Reader) -> None:
    page = reader.page
    reader.open("Patient")
    reader.press("New patient")
    page.get_by_label(reader.named("Name"), exact=True).fill("Mr Example")
    facts = {"Age": "67", "Sex": "Male", "Stage": "II", "Vascular invasion": "No"}
    reader.enter({**facts, "Tumour size (mm)": "45", "AFP (ng/mL)": "60", "Treatment": "TACE"}, "#patient-form")
    reader.press("Add a visit")
    later = {"Day or date": "3 months", "Tumour size (mm)": "62", "AFP (ng/mL)": "420", "Treatment": "None"}
    reader.enter({**facts, **later}, "#patient-form")
    reader.finds("What changed since the last visit")
    reader.looks("patient")
    reader.enter({"Tumour size (mm)": "40"}, "#what-if", prefix="What if: ")
    expect(page.locator("#what-if-answer")).to_be_visible()
    page.locator("#exhibit-course").evaluate("course => course.scrollIntoView()")
    reader.looks("what-if")
    expect(page.get_by_role("button", name=reader.named("Print for the clinician"))).to_be_attached()
    reader.press("For the patient")
    expect(page.get_by_role("button", name=reader.named("Print for the patient"))).to_be_visible()
    reader.looks("handout")


def map_to_paper(reader: Reader) -> None:
    page = reader.page
    reader.open("Map")
    driver.card(page, reader.named("1A")).click()
    driver.card(page, reader.named("1B")).click(modifiers=["Shift"])
    driver.settled(page)
    reader.open("Compare")
    reader.press("Add to report")
    reader.looks("compare")
    page.get_by_role("button", name=re.compile(f"^{reader.named('Download')} the figure")).first.click()
    preview = page.get_by_role("dialog").locator("img").first
    expect(preview).not_to_have_js_property("naturalWidth", 0)
    reader.looks("figure", page.get_by_role("dialog"))
    page.keyboard.press("Escape")
    reader.open("Validate")
    reader.choose("Your own staging", "Stage")
    expect(page.get_by_role("rowheader", name="Staging: Stage").first).to_be_attached()
    reader.looks("validate", height=545)
    with page.expect_download():
        reader.press("Word")
    reader.press("Close")


def main() -> None:
    liver_unit().to_csv(SPREADSHEET, index=False, lineterminator="\n")
    expect.set_options(timeout=PATIENCE)
    with (
        tempfile.TemporaryDirectory() as home,
        driver.running(SURVPATH_HOME=home, SURVPATH_HCC=None) as address,
        driver.chromium() as browser,
    ):
        page = browser.new_page(viewport=WINDOW, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        front_page(Reader(page, "README.md"))
        first_map(Reader(page, "first-map.md"))
        tumour_board(Reader(page, "tumour-board.md"))
        map_to_paper(Reader(page, "map-to-paper.md"))


if __name__ == "__main__":
    main()
