"""Read exported files back."""

import html
import io
import re
import zipfile
from xml.etree import ElementTree

import docx
from python_calamine import CalamineWorkbook

from survpath.workspace import archive

SVG = "{http://www.w3.org/2000/svg}"
MARKER = "$AFP$ <b>甲胎蛋白</b> level.in.serum"
SITE = "=Site & ward"
SITES = [
    "<script>alert(1)</script>",
    "=HYPERLINK(A1)",
    "$\\frac{1}{2}$ and $x_1$",
    "中山大学肿瘤防治中心肝脏外科与微创介入治疗科第一病区",
    "The Royal Infirmary of Somewhere Far Away, Department of Hepatobiliary Surgery",
    "One.Very.Long.Name.With.Dots.And.No.Spaces.At.All.Between.Its.Words",
    "[bold]North[/bold]",
    "≤ 5 km",
]


def svg_lines(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def says(svg, words):
    """Whether the words are in the figure, wherever its lines break."""
    return words.replace(" ", "") in "".join(svg_lines(svg)).replace(" ", "")


def sheet_rows(xlsx):
    return CalamineWorkbook.from_filelike(io.BytesIO(xlsx)).get_sheet_by_index(0, load_merged_cells=False).to_python()


def run_recipe(report, **names):
    exec(html.unescape(re.search(r"<pre><code>(.*)</code></pre>", report, re.DOTALL)[1]), names)
    return names


def export_beside(study, folder, additions=()):
    """As the Data page's Export saves it."""
    with (folder / archive.file_name(study.record)).open("wb") as file:
        archive.export_study(study.key, file, additions)


class Word:
    """A .docx file. `xml` is all of its parts but the pictures."""

    def __init__(self, content):
        self.document = docx.Document(io.BytesIO(content))
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            self.parts = {name: package.read(name) for name in package.namelist()}
        self.xml = "".join(part.decode() for name, part in self.parts.items() if not name.endswith(".png"))
        self.words = "".join(self.document.element.xpath("//w:t/text()"))
        self.tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in self.document.tables]

    def styled(self, style):
        return [each.text for each in self.document.paragraphs if each.style.name == style]


def slide_words(slide):
    return "\n".join(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)
