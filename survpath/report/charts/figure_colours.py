"""The colours that a saved figure may have in place of its groups' own."""

import re
from collections.abc import Sequence

from survpath import formatting
from survpath.errors import DataError
from survpath.report.charts.palette import GREY, GROUP_COLOURS, INK

GREYSCALE = "greyscale"
PALETTES = {
    "standard": GROUP_COLOURS,
    "bold": ("#0b3c8c", "#d81e1e", "#1e8c2e", "#7d3fa8", "#d96c00", "#008c9e", "#8c4a1e", "#c2258f"),
    "muted": ("#3b5560", "#c27a36", "#3d8fb0", "#a84a48", "#5b8f76", "#6a6599", "#80766a", "#a8638c"),
    GREYSCALE: ("#000000", "#8a8a8a", "#4a4a4a", "#b3b3b3", "#262626", "#6b6b6b", "#9e9e9e", "#595959"),
}
_PALEST = 235  # of 255: any lighter is lost on white paper
_GROUPS = ("series", "groups", "sources", "lines", "rows")  # where the kinds of chart keep theirs


def read_colours(given: str | Sequence[str]) -> str | tuple[str, ...]:
    """A palette's name, or the user's own colours as "#rrggbb". In text they stand between commas or spaces."""
    if isinstance(given, str):
        if (name := given.strip().lower().replace("gray", "grey")) in PALETTES:
            return name
        given = re.findall(r"[^\s,;]+", given)
    colours = tuple(map(_colour, given))
    if not colours:
        raise DataError("Give a colour for each group, such as #0072b2, darkred.")
    if len(set(colours)) < len(colours):
        raise DataError("Two of the colours are the same, so their groups could not be told apart.")
    return colours


def group_colours(chart: object) -> list[str]:
    """Those that stand for groups, in order. Ink and the grey of a reference stand for none."""
    groups = [group for name in _GROUPS for group in getattr(chart, name, ())]
    groups += [getattr(chart, name, None) for name in ("before_key", "after_key")]
    colours = dict.fromkeys(getattr(group, "colour", INK) for group in groups)
    return [colour for colour in colours if colour not in (INK, GREY)]


def substitutes(chart: object, choice: str | tuple[str, ...] | None) -> dict[str, str]:
    """The new colour for each of a chart's own."""
    own = group_colours(chart)
    if choice is None or not own:
        return {}
    colours = PALETTES[choice] if isinstance(choice, str) else choice
    if isinstance(choice, str) and set(own) <= set(GROUP_COLOURS):
        own = list(GROUP_COLOURS)  # so that a group keeps its colour in a figure that lacks another
    if len(colours) < len(own):
        raise DataError(f"This figure needs {len(own)} colours, one for each group, not {len(colours)}.")
    return dict(zip(own, colours, strict=False))


def lightness(colour: str) -> int:
    """From 0 for black to 255 for white."""
    red, green, blue = bytes.fromhex(colour[1:])
    return round(0.299 * red + 0.587 * green + 0.114 * blue)


def _colour(given: str) -> str:
    from PIL import ImageColor

    name = str(given).strip().lower()
    if re.fullmatch("[0-9a-f]{6}", name):
        name = f"#{name}"
    if not (name in ImageColor.colormap or re.fullmatch("#([0-9a-f]{3}){1,2}", name)):
        raise DataError(
            f"“{str(given)[:40]}” is not a colour. Give colours such as #0072b2 or darkred, or one of the palettes "
            f"{formatting.listing(list(PALETTES), 'or')}."
        )
    colour = "#" + bytes(ImageColor.getrgb(name)).hex()
    if lightness(colour) > _PALEST:
        raise DataError(f"“{given}” is too pale to be seen on white. Choose a darker colour.")
    return colour
