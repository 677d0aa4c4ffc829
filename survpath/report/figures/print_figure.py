"""A matplotlib figure that keeps its own settings, and its bytes as a file."""

import io
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from survpath.errors import DataError
from survpath.report.charts.line_breaks import printable
from survpath.report.figures.fonts import BOXES, embeds_as_truetype
from survpath.report.figures.opaque import make_opaque

FILE_DPI = 300
SCREEN_DPI = 144
_MOST_PIXELS = 80_000_000
_QUICK_COMPRESSION = 3  # of 9
_UNHINTED: Any = {"text.hinting": "none"}  # so that text is as wide in a PNG as it was measured
# Whatever style the user's own plots have, ours start from matplotlib's defaults.
_DEFAULTS = {key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"}
_STYLE = _DEFAULTS | _UNHINTED | {"svg.fonttype": "none", "svg.hashsalt": "survpath", "text.parse_math": False}
_ONE_AT_A_TIME = threading.RLock()  # matplotlib's settings and fonts are global

# A fallback font often has no bold. Its regular face does well, and needs no message on the terminal.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "find font weight" not in str(record.msg))


@contextmanager
def print_style(settings: Any = _STYLE) -> Iterator[None]:
    """Our settings in place of the user's, for one thread at a time."""
    with _ONE_AT_A_TIME:
        # matplotlib is slow to check a setting, and most are as we want them.
        changes = {key: value for key, value in settings.items() if mpl.rcParams[key] != value}
        with mpl.rc_context(changes):
            yield


class PrintFigure(Figure):
    """A figure that looks the same whatever `rcParams` holds, and shows itself in a notebook without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        """As `Figure.draw`, with text as wide as it was measured."""
        with print_style(_UNHINTED):
            super().draw(renderer)

    def savefig(self, *args: Any, **options: Any) -> None:
        """As `Figure.savefig`, at 300 dpi unless told otherwise, and with text that stays text."""
        options.setdefault("dpi", FILE_DPI)
        with print_style():
            words = "".join(text.get_text() for text in self.findobj(Text))
            mpl.rcParams["pdf.fonttype"] = 42 if embeds_as_truetype(words) else 3
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        return _saved(self, "png", dpi=self.dpi)


def file_bytes(figure: PrintFigure, file_format: str, title: str, dpi: int = FILE_DPI) -> bytes:
    """With no date inside, so that the same figure is the same file."""
    width, height = figure.get_size_inches() * dpi
    if file_format in ("png", "tiff") and width * height > _MOST_PIXELS:
        raise DataError(
            f"This figure is too large for a {file_format.upper()} of {dpi} dpi. Save it as PDF or SVG, or show less "
            "of it."
        )
    match file_format:
        case "svg":
            unstamped = dict.fromkeys(["Date", "Creator", "Format", "Type"])
            return _portable(_saved(figure, "svg", metadata=unstamped).decode()).encode()
        case "pdf":
            return _saved(figure, "pdf", metadata={"CreationDate": None, "Title": printable(title)})
        case "eps":
            make_opaque(figure.axes[0])
            return re.sub(rb"%%CreationDate: [^\n]*\n", b"", _saved(figure, "eps"), count=1)
        case "tiff":
            file = io.BytesIO()
            with Image.open(io.BytesIO(_saved(figure, "tiff", dpi=dpi))) as picture:
                picture.convert("RGB").save(file, "tiff", compression="tiff_lzw", dpi=(dpi, dpi))
            return file.getvalue()
    return _saved(figure, "png", dpi=dpi, pil_kwargs={"compress_level": _QUICK_COMPRESSION})


def _saved(figure: PrintFigure, file_format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=file_format, **options)
    return file.getvalue()


def _portable(svg: str) -> str:
    """Name fonts that other machines have, and drop the DOCTYPE with its outside address."""

    def families(found: re.Match[str]) -> str:
        ours = [name for name in found[2].split(", ") if BOXES not in name and re.fullmatch(r"'[\w -]+'", name)]
        return found[1] + ", ".join(dict.fromkeys(["'Arial'", "'Helvetica'", *ours, "sans-serif"]))

    svg = re.sub(r'(<text style="[^"]*?font-family: )((?:&\w+;|[^;"])*)', families, svg)
    return re.sub(r"<!DOCTYPE[^>]*>\n", "", svg, count=1)
