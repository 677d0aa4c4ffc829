"""A 16:9 presentation, and shapes and text on its slides. Everything is placed in points from the top left corner."""

import io
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from survpath.report.charts.line_breaks import printable
from survpath.report.figures import SLIDE
from survpath.report.figures.lettering import Line
from survpath.report.figures.sheet import Align


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def without(self, *, left: float = 0, top: float = 0, bottom: float = 0) -> "Area":
        return Area(self.left + left, self.top + top, self.width - left, self.height - top - bottom)

    def in_file_units(self) -> list[Any]:
        return [Pt(each) for each in self]


TITLE = Area(28, 14, SLIDE[0] - 56, 42)
CONTENT = Area(28, 60, SLIDE[0] - 56, SLIDE[1] - 74)
TITLE_SIZE = 26
_TITLE_ONLY = 5  # among the template's layouts
_LEFT_SIDE, _RIGHT_SIDE = 1, 3  # of the points on a rectangle to which a connector is glued
_ALIGNMENTS = {"left": PP_ALIGN.LEFT, "center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_LONGEST_PROPERTY = 255


class Slide:
    """A shape's `name` is for whoever edits the slide. It is not drawn."""

    def __init__(self, slide: Any) -> None:
        self._shapes = slide.shapes
        self._shapes.turbo_add_enabled = True  # or each new shape searches all the others for a free id

    def text(self, area: Area, lines: Sequence[Line], align: Align = "left", *, at_top: bool = False) -> Any:
        """A paragraph for each line."""
        shape = self._shapes.add_textbox(*area.in_file_units())
        _write(shape, lines, align)
        shape.text_frame.vertical_anchor = MSO_ANCHOR.TOP if at_top else MSO_ANCHOR.MIDDLE
        return shape

    def card(self, area: Area, lines: Sequence[Line], fill: str, edge: str, name: str, thickness: float = 1) -> Any:
        shape = self._shapes.add_shape(MSO_SHAPE.RECTANGLE, *area.in_file_units())
        shape.fill.solid()
        shape.fill.fore_color.rgb = _rgb(fill)
        _outline(shape, edge, thickness, name)
        _write(shape, lines, "center")
        return shape

    def rule(self, start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
        _outline(self._shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *map(Pt, (*start, *end))), colour, 0.75, "Rule")

    def join(
        self, source: Any, target: Any, colour: str, thickness: float, opacity: float = 1, *, dashed: bool = False
    ) -> None:
        """Glued to both cards, so that it follows when either is moved, and behind them."""
        connector = self._shapes.add_connector(MSO_CONNECTOR.CURVE, 0, 0, 0, 0)
        connector.begin_connect(source, _RIGHT_SIDE)
        connector.end_connect(target, _LEFT_SIDE)
        _outline(connector, colour, thickness, f"From {source.name} to {target.name}")
        if dashed:
            connector.line.dash_style = MSO_LINE.SQUARE_DOT
        if opacity < 1:
            ink = connector.element.find(f".//{_DRAWING}srgbClr")
            ink.append(ink.makeelement(f"{_DRAWING}alpha", val=str(round(100_000 * opacity))))
        self._shapes.title.element.addnext(connector.element)

    def picture(self, area: Area, png: bytes, description: str) -> None:
        picture = self._shapes.add_picture(io.BytesIO(png), *area.in_file_units())
        picture.element.nvPicPr.cNvPr.set("descr", printable(description))


class Deck:
    """It says nothing of who made it, or when."""

    def __init__(self, title: str) -> None:
        self._file = Presentation()
        _widen(self._file)
        _drop_the_templates_traces(self._file)
        self._file.core_properties.title = printable(title)[:_LONGEST_PROPERTY]

    def __len__(self) -> int:
        return len(self._file.slides)

    def slide(self, title: Line) -> Slide:
        slide = self._file.slides.add_slide(self._file.slide_layouts[_TITLE_ONLY])
        _write(slide.shapes.title, [title], "left")
        return Slide(slide)

    def to_bytes(self) -> bytes:
        """With no date inside, so that the same slides are the same file. Its font is Arial, as measured."""
        saved, undated = io.BytesIO(), io.BytesIO()
        self._file.save(saved)
        with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(undated, "w") as file:
            for name in parts.namelist():
                part = parts.read(name)
                if name.startswith("ppt/theme/"):
                    part = part.replace(b'typeface="Calibri"', b'typeface="Arial"')
                file.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
        return undated.getvalue()


def _widen(file: Any) -> None:
    """The template is 4:3. Its layouts are stretched too, for the slides that the user adds."""
    stretch = Pt(SLIDE[0]) / file.slide_width
    file.slide_width, file.slide_height = map(Pt, SLIDE)
    file.element.sldSz.attrib.pop("type", None)
    for layout in (file.slide_master, *file.slide_layouts):
        for frame in layout.element.xpath(".//p:sp//a:xfrm"):
            frame.x, frame.cx = round(stretch * frame.x), round(stretch * frame.cx)
    title = file.slide_master.placeholders[0]
    title.left, title.top, title.width, title.height = TITLE.in_file_units()
    (style,) = file.slide_master.element.xpath(".//p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find(f"{_DRAWING}defRPr").attrib.update({"sz": str(100 * TITLE_SIZE), "b": "1"})


def _drop_the_templates_traces(file: Any) -> None:
    """Its author, dates, thumbnail and printer."""
    file.core_properties._element.clear()
    kinds = RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES, RELATIONSHIP_TYPE.PRINTER_SETTINGS
    for links in (file.part.package._rels, file.part.rels):
        for key in [key for key, link in links.items() if link.reltype in kinds]:
            links.pop(key)


def _write(shape: Any, lines: Sequence[Line], align: Align) -> None:
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for rank, (words, style) in enumerate(line for line in lines if line.words):
        paragraph = frame.add_paragraph() if rank else frame.paragraphs[0]
        paragraph.alignment = _ALIGNMENTS[align]
        run = paragraph.add_run()
        run.text = printable(words)
        run.font.size, run.font.bold, run.font.color.rgb = Pt(style.size), style.bold, _rgb(style.colour)


def _outline(shape: Any, colour: str, thickness: float, name: str) -> None:
    for themed in shape.element.xpath("p:style"):  # which would give it a shadow
        shape.element.remove(themed)
    shape.name = printable(name)
    shape.line.color.rgb, shape.line.width = _rgb(colour), Pt(thickness)


def _rgb(colour: str) -> Any:
    return RGBColor(*bytes.fromhex(colour[1:]))
