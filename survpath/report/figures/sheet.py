"""A page of fixed width that grows downwards. Everything is placed in points from its top left corner.

Text is measured before it is placed, so nothing overlaps and the page never has to be cropped to fit.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.transforms import Bbox, TransformedBbox
from numpy.typing import ArrayLike

from survpath.report.charts.line_breaks import printable
from survpath.report.charts.palette import INK, REFERENCE, WHITE, Named
from survpath.report.figures.inks import Inks
from survpath.report.figures.lettering import BODY, NOTE, SMALL, Line, Style
from survpath.report.figures.print_figure import FILE_DPI, SCREEN_DPI, PrintFigure
from survpath.report.figures.quick_text import QuickText

MARGIN = 3.0
RULE = 0.5  # the thinnest line that journals accept
FAINT = "#d5dae0"
Align = Literal["left", "center", "right"]
Box = tuple[float, float, float, float]  # left, top, right, bottom
Look = dict[str, Any]  # matplotlib's properties of a line or its markers
DOT: Look = {"marker": "o", "markersize": 3.2}
RING: Look = {"marker": "o", "markersize": 4, "markerfacecolor": WHITE}
SQUARE: Look = {"marker": "s", "markersize": 3.2}
SWATCH: Look = {"marker": "s", "markersize": 5}
_LEAST_PLOT = 105.0
_STRIPE = 1.0  # a card's left edge, in its full colour


class Sheet:
    """`y` is how far down the page is filled. `key` explains the chart's marks in words.

    A mark's `label`, such as "band" or a curve's name, is for whoever restyles the figure. It is not drawn.
    A page that is `too_tall_by` some points for a slide is drawn again, and its plots give up that much.
    """

    def __init__(self, width: float, margin: float = MARGIN, too_tall_by: float = 0) -> None:
        self.width, self.left, self.right, self.y = width, margin, width - margin, margin
        self.margin, self.too_tall_by = margin, too_tall_by
        self.key = ""
        self.inks = Inks()
        self._marks: list[tuple[Text | Line2D | Polygon, Box | None]] = []

    @property
    def room(self) -> float:
        return self.right - self.left

    def plot_height(self, usual: float) -> float:
        return max(usual - self.too_tall_by, min(usual, _LEAST_PLOT))

    def row(self, height: float) -> float:
        """Fill a further `height` of the page. Gives its middle."""
        self.y += height
        return self.y - height / 2

    def text(
        self, x: float, y: float, lines: str | list[str], style: Style = BODY, align: Align = "left", label: str = ""
    ) -> None:
        """Lines centred on the height `y`."""
        listed = [lines] if isinstance(lines, str) else lines
        for rank, line in enumerate(listed):
            baseline = y + (rank - (len(listed) - 1) / 2) * style.leading + 0.35 * style.size
            self._letter(x, baseline, line, style, ha=align, label=label)

    def stack(self, x: float, y: float, lines: Sequence[Line], align: Align = "left") -> None:
        """Small lines, each in its own style, centred on the height `y`. Empty ones take no room."""
        filled = [line for line in lines if line.words]
        for rank, line in enumerate(filled):
            self.text(x, y + (rank - (len(filled) - 1) / 2) * SMALL.leading, line.words, line.style, align)

    def upright(self, x: float, y: float, lines: list[str], style: Style = BODY) -> None:
        """Lines that read upwards, from `x` rightwards and centred on the height `y`."""
        for rank, line in enumerate(lines):
            baseline = x + rank * style.leading + 0.85 * style.size
            self._letter(baseline, y, line, style, ha="center", rotation=90, rotation_mode="anchor")

    def paragraph(self, words: str, style: Style = BODY, centre: float | None = None) -> None:
        """Wrapped text, below all that is there."""
        if centre is None:
            for line in style.wrap(words, self.room):
                self.text(self.left, self.row(style.leading), line, style)
        else:
            for line in style.wrap(words, 2 * min(centre - self.left, self.right - centre)):
                self.text(centre, self.row(style.leading), line, style, "center")

    def title(self, words: str) -> None:
        if words.strip():
            self.paragraph(words, Style(8, bold=True))
            self.y += 4

    def notes(self, notes: Sequence[str], style: Style = NOTE) -> None:
        """At the foot."""
        if notes:
            self.y += 5
        for note in notes:
            self.paragraph(note, style)
            self.y += 1

    def legend(self, entries: Sequence[Named], marks: Sequence[Look], left: float) -> None:
        """Entries in as many columns as fit; each of `marks` styles the sample before a name."""
        sample, room = 26.0 if self.inks.is_grey else 15.0, self.right - left
        pitch = min(BODY.widest([entry.name for entry in entries]) + sample + 10, room)
        across = int(room // pitch)
        for first in range(0, len(entries), across):
            row = [BODY.wrap(entry.name, pitch - sample) for entry in entries[first : first + across]]
            for column, lines in enumerate(row):
                x = left + column * pitch
                colour, look = entries[first + column].colour, marks[first + column]
                self.sample(x, x + sample - 4, self.y + BODY.leading / 2, colour, look)
                self.text(x + sample, self.y + len(lines) * BODY.leading / 2, lines)
            self.y += max(map(len, row)) * BODY.leading + 1
        self.y += 3

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str = INK, width: float = RULE, clip: Box | None = None, **look: Any
    ) -> None:
        look = {"solid_capstyle": "butt", "solid_joinstyle": "miter", "markeredgewidth": RULE, **look}
        if "label" in look:  # a curve, and not an interval or a rule
            look.setdefault("linestyle", self.inks.dashes(colour))
        line = Line2D(np.asarray(x), np.asarray(y), color=self.inks.colour(colour), linewidth=width, **look)
        self._marks.append((line, clip))

    def horizontal(
        self, left: float, right: float, y: float, colour: str = INK, width: float = RULE, **look: Any
    ) -> None:
        self.line([left, right], [y, y], colour, width, **look)

    def vertical(
        self, x: float, top: float, bottom: float, colour: str = INK, width: float = RULE, **look: Any
    ) -> None:
        self.line([x, x], [top, bottom], colour, width, **look)

    def reference(self, x: ArrayLike, y: ArrayLike) -> None:
        """A dashed line to read estimates against."""
        self.line(x, y, REFERENCE, linestyle=(0, (4, 3)), label="reference")

    def mark(self, x: float, y: float, colour: str, look: Look) -> None:
        self.line([x], [y], colour, **look)

    def shape(self, x: ArrayLike, y: ArrayLike, fill: str, clip: Box | None = None, **look: Any) -> None:
        look = {"linewidth": RULE, **look, "edgecolor": self.inks.colour(look.get("edgecolor", "none"))}
        self._marks.append((Polygon(np.column_stack([x, y]), facecolor=self.inks.colour(fill), **look), clip))

    def box(self, box: Box, fill: str, edge: str = "none", label: str = "") -> None:
        left, top, right, bottom = box
        self.shape([left, right, right, left], [top, top, bottom, bottom], fill, edgecolor=edge, label=label)

    def card(self, box: Box, fill: str, colour: str, outline: str = "") -> None:
        """A pale box with a stripe of its full colour, as on screen."""
        left, top, _, bottom = box
        self.box(box, fill, outline or colour, label="card")
        self.box((left, top, left + _STRIPE, bottom), colour, outline or colour)

    @property
    def height(self) -> float:
        return self.y + self.margin

    def finished(self, scale: float = 1, height: float | None = None) -> PrintFigure:
        """The figure, with everything `scale` times as large, and cut to the height that is filled unless given one."""
        # A whole number of pixels, or a PNG would lose its last row.
        inches = (height / 72 if height else np.ceil(scale * self.height / 72 * FILE_DPI) / FILE_DPI) + 1e-9
        figure = PrintFigure((scale * self.width / 72 + 1e-9, inches), dpi=SCREEN_DPI)
        page = figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[])  # even hidden ticks take time
        page.set_axis_off()
        page.set(xlim=(0, self.width), ylim=(72 * inches / scale, 0))
        for mark, clip in self._marks:
            if scale != 1:
                _enlarge(mark, scale)
            # Later marks cover earlier ones, and text covers them all.
            mark.set_zorder(2 if isinstance(mark, Text) else 1)
            mark.set_snap(False)
            mark.set_clip_on(clip is not None)
            page.add_artist(mark)
            if clip:
                mark.set_clip_box(TransformedBbox(Bbox.from_extents(*clip), page.transData))
        return figure

    def sample(self, left: float, right: float, y: float, colour: str, look: Look) -> None:
        """What stands for a group beside its name."""
        if "marker" not in look:
            self.horizontal(left, right, y, colour, **{"label": "sample", **look})
            return
        if look is DOT and self.inks.is_grey and colour in self.inks.instead:
            self.horizontal(left, right, y, colour, 0.9, label="sample")
        self.mark((left + right + 1) / 2, y, colour, look)

    def _letter(self, x: float, y: float, words: str, style: Style, **placing: Any) -> None:
        if words := printable(words):
            look = {"color": self.inks.of_text(style.colour), "fontproperties": style.font(words), **placing}
            self._marks.append((QuickText(x, y, words, style.width(words) / style.size, **look), None))


def _enlarge(mark: Text | Line2D | Polygon, scale: float) -> None:
    if isinstance(mark, Text):
        mark.set_fontsize(scale * float(mark.get_fontsize()))
        return
    mark.set_linewidth(scale * mark.get_linewidth())
    if isinstance(mark, Line2D):
        mark.set(markersize=scale * mark.get_markersize(), markeredgewidth=scale * mark.get_markeredgewidth())
