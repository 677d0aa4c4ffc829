"""Measure and wrap text. Sizes are in points."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from matplotlib import font_manager
from matplotlib.textpath import text_to_path

from survpath.report.charts.line_breaks import pieces, printable
from survpath.report.charts.palette import INK
from survpath.report.figures.fonts import families_for

_NAME_PART = re.compile(r"[^._/ -]*(?:[._/ -](?![0-9]))?|.")  # not after the point of "1.5"


class Style(NamedTuple):
    size: float = 7
    colour: str = INK
    bold: bool = False

    @property
    def leading(self) -> float:
        return 1.2 * self.size

    def font(self, words: str) -> font_manager.FontProperties:
        return _font(families_for(words, self.bold), self.bold, self.size)

    def width(self, words: str) -> float:
        return _width(printable(words), self.bold) * self.size

    def widest(self, lines: Iterable[str]) -> float:
        return max(map(self.width, lines), default=0.0)

    def least_room(self, labels: Iterable[str]) -> float:
        """The narrowest room in which the labels wrap with no word cut."""
        return self.widest(piece.strip() for words in labels for piece in pieces(words))

    def wrap(self, words: str, room: float) -> list[str]:
        """Lines no wider than `room`. Only a word that fits on no line is cut."""
        lines: list[str] = []
        for piece in pieces(words):
            if lines and self.width(lines[-1] + piece) <= room + 1e-6:
                lines[-1] += piece
            elif self.width(piece.strip()) <= room + 1e-6:
                lines.append(piece.strip())
            else:
                lines += self._cut(piece.strip(), room)
        return lines

    def _cut(self, word: str, room: float) -> list[str]:
        """After a column name's dots and underscores where that is enough, else anywhere."""
        bits: list[str] = []
        for part in _NAME_PART.findall(word):
            bits += [part] if self.width(part) <= room else list(part)
        lines = [""]
        for bit in bits:
            if lines[-1] and self.width(lines[-1] + bit) > room:
                lines.append("")
            lines[-1] += bit
        return [line.strip() for line in lines if line.strip()]


BODY = Style()
STRONG = Style(bold=True)
SMALL = Style(6)
SMALL_STRONG = Style(6, bold=True)
NOTE = Style(6, "#454e59")


class Line(NamedTuple):
    """A line of a card."""

    words: str
    style: Style = SMALL


@lru_cache(maxsize=256)
def _font(families: tuple[str, ...], bold: bool, size: float) -> font_manager.FontProperties:
    plain: Any = dict.fromkeys(["style", "variant", "stretch"], "normal")  # whatever the user's own plots have
    return font_manager.FontProperties(family=list(families), weight=700 if bold else 400, size=size, **plain)


@lru_cache(maxsize=8192)
def _width(words: str, bold: bool) -> float:
    if not words:
        return 0.0
    return text_to_path.get_text_width_height_descent(words, Style(1, bold=bold).font(words), False)[0]
