"""How a sheet draws the colours that a chart asks for."""

from dataclasses import dataclass, field

from survpath.report.charts.figure_colours import GREYSCALE, PALETTES, lightness, substitutes
from survpath.report.charts.palette import INK

# In line widths, for each grey after the black.
_DASHES = ((4, 2), (1, 1.5), (7, 2, 1.5, 2), (9, 3), (2, 2), (5, 1.5, 1, 1.5, 1, 1.5), (1, 3.5))
_DASHES_OF = dict(zip(PALETTES[GREYSCALE][1:], _DASHES, strict=True))
LineStyle = str | tuple[float, tuple[float, ...]]


@dataclass(frozen=True)
class Inks:
    """`instead` gives a group's new colour. With `is_grey` no colour is left at all, and dashes tell curves apart."""

    instead: dict[str, str] = field(default_factory=dict)
    is_grey: bool = False

    @classmethod
    def of(cls, chart: object, choice: str | tuple[str, ...] | None) -> "Inks":
        instead = substitutes(chart, choice)
        return cls(instead, is_grey=bool(instead) and choice == GREYSCALE)

    def colour(self, usual: str) -> str:
        if usual in self.instead:
            return self.instead[usual]
        return "#" + f"{lightness(usual):02x}" * 3 if self.is_grey and usual.startswith("#") else usual

    def of_text(self, usual: str) -> str:
        """A pale grey would be hard to read."""
        return self.colour(INK if self.is_grey and usual in self.instead else usual)

    def dashes(self, usual: str) -> LineStyle:
        pattern = _DASHES_OF.get(self.instead.get(usual, "")) if self.is_grey else None
        return (0, pattern) if pattern else "solid"
