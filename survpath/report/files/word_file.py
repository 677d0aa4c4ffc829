"""A Word file that grows at its end. python-docx keeps the package; `word_styles.xml` has every style."""

import io
from collections.abc import Iterable
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from survpath.report.charts.line_breaks import printable
from survpath.report.files.figure_options import POINTS_PER_MM

_TOP_AND_BOTTOM = 20  # mm
_LONGEST_PROPERTY = 255  # characters
# What python-docx's template brings along: another document's picture, counts and styles.
_UNWANTED = ("thumbnail", "extended-properties", "stylesWithEffects", "customXml", "numbering")
_SETTINGS = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" '
    'w:val="15"/></w:compat><w:doNotAutoCompressPictures/>'
)


class Page(NamedTuple):
    """In mm. `margin` is on either side."""

    width: float
    height: float
    margin: float

    @property
    def room(self) -> float:
        """The width between the margins, in points."""
        return (self.width - 2 * self.margin) * POINTS_PER_MM


PROSE = Page(210, 297, 25)
UPRIGHT = Page(210, 297, 13.5)  # leaves a journal's two columns, 183 mm
SIDEWAYS = Page(297, 210, 15)


def run(words: str) -> str:
    """The XML of some text. Characters that XML forbids become spaces."""
    return f'<w:r><w:t xml:space="preserve">{escape(printable(words))}</w:t></w:r>'


def field(instruction: str, shown: str) -> str:
    """The XML of text that Word can bring up to date, such as a number. The instruction is never a user's text."""
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "separate", "end"))
    code = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return begin + code + separate + run(shown) + end


def paragraph(style: str, runs: str, properties: str = "") -> str:
    """The XML of a paragraph."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


class WordFile:
    """It has page numbers, and no author. A `warning` heads every page."""

    def __init__(self, title: str, page: Page, warning: str = "") -> None:
        import docx

        self._document: Any = docx.Document()
        self._page = page
        self._strip_template()
        about = self._document.core_properties
        about.title, about.author, about.comments = printable(title)[:_LONGEST_PROPERTY], "", ""
        about.created = about.modified = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        section = self._document.sections[0]
        self._ending = section._sectPr  # the last section's properties, which close the body
        section.footer._element[:] = _parsed(paragraph("Footer", field("PAGE", "1")))
        if warning:
            section.header._element[:] = _parsed(paragraph("Header", run(warning)))
        self._lay_out(page)

    def add(self, xml: str) -> None:
        """Paragraphs and tables."""
        for element in _parsed(xml):
            # Row by row: lxml takes quadratic time to move one large tree, with its namespaces, to another document.
            placed = self._ending.makeelement(element.tag)
            self._ending.addprevious(placed)
            placed.extend(list(element))

    def write(self, style: str, lines: Iterable[str]) -> None:
        """A paragraph of plain text for each line."""
        self.add("".join(paragraph(style, run(line)) for line in lines))

    def picture(self, png: bytes, description: str, tallest: float, *, keep_with_next: bool = False) -> None:
        """At its own size, if that fits between the margins and in `tallest` mm."""
        from docx.shared import Mm, Pt

        holder = self._document.add_paragraph(style="Figure")
        holder.paragraph_format.keep_with_next = keep_with_next or None
        shape = holder.add_run().add_picture(io.BytesIO(png))
        scale = min(1, Pt(self._page.room) / shape.width, Mm(tallest) / shape.height)
        shape.width, shape.height = round(scale * shape.width), round(scale * shape.height)
        shape._inline.docPr.set("descr", printable(description))

    def new_page(self, page: Page) -> None:
        """Ends a section at the last paragraph, so that no empty one can spill onto a page of its own."""
        self._ending.getprevious().set_sectPr(deepcopy(self._ending))
        self._lay_out(page)

    def turn_to(self, page: Page) -> None:
        """A new page only if the shape changes."""
        if page != self._page:
            self.new_page(page)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        self._document.save(file)
        return file.getvalue()

    def _lay_out(self, page: Page) -> None:
        from docx.enum.section import WD_ORIENT
        from docx.section import Section
        from docx.shared import Mm

        self._page = page
        section = Section(self._ending, self._document.part)
        section.orientation = WD_ORIENT.LANDSCAPE if page.width > page.height else WD_ORIENT.PORTRAIT
        section.page_width, section.page_height = Mm(page.width), Mm(page.height)
        section.left_margin = section.right_margin = Mm(page.margin)
        section.top_margin = section.bottom_margin = Mm(_TOP_AND_BOTTOM)
        section.header_distance = section.footer_distance = Mm(_TOP_AND_BOTTOM / 2)

    def _strip_template(self) -> None:
        from docx.oxml.parser import parse_xml

        part = self._document.part
        for links in (part.package.rels, part.rels):
            for name in [name for name, link in links.items() if link.reltype.endswith(_UNWANTED)]:
                del links[name]
        self._document.styles.element[:] = parse_xml(Path(__file__).with_name("word_styles.xml").read_bytes())
        self._document.settings.element[:] = _parsed(_SETTINGS)


def _parsed(xml: str) -> list[Any]:
    from docx.oxml.ns import nsdecls
    from docx.oxml.parser import parse_xml

    return list(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>"))
