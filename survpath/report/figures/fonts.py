"""Find a font for each character, by the glyphs that the installed fonts hold."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.ft2font import FaceFlags, FT2Font

from survpath.stats.arrays import Ints

# Journals ask for Arial; Liberation Sans has the same widths. DejaVu ships with matplotlib, and has the symbols.
_LATIN = ("Arial", "Liberation Sans", "DejaVu Sans")
BOXES = "Last Resort High-Efficiency"  # matplotlib's own, which has a box for every character
_SANS_SERIF, _SIMPLIFIED_CHINESE = range(11, 16), 1 << 18  # as a font's OS/2 table says them


class _Face(NamedTuple):
    """The greatest `merit` suits a figure best."""

    merit: tuple[int, ...]
    family: str
    characters: Ints  # sorted

    def holds(self, character: str) -> bool:
        place = self.characters.searchsorted(ord(character))
        return bool(place < len(self.characters) and self.characters[place] == ord(character))


def families_for(words: str, bold: bool = False) -> tuple[str, ...]:
    """As few as the words need, since matplotlib looks each one up for every line that it draws."""
    first = _latin()[0]
    if words.isascii():
        return (first,)
    needed = dict.fromkeys([first, *(_family_with(character, bold) for character in words)])
    return tuple(sorted(needed, key=lambda family: family == BOXES))


def embeds_as_truetype(words: str) -> bool:
    """matplotlib labels every font in a PDF as TrueType; readers may refuse one that is not."""
    return all(_is_truetype(_font(family, bold)) for bold in (False, True) for family in families_for(words, bold))


@cache
def _latin() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [family for family in _LATIN if family in installed]


@lru_cache(maxsize=16384)
def _family_with(character: str, bold: bool) -> str:
    def draws_it(family: str) -> bool:
        return bool(_font(family, bold).get_char_index(ord(character)))

    if family := next(filter(draws_it, _latin()), None):
        return family
    # A family's bold may lack what its regular face has.
    return next(filter(draws_it, (face.family for face in _faces() if face.holds(character))), BOXES)


def _font(family: str, bold: bool) -> FT2Font:
    wanted = font_manager.FontProperties(family=[family], style="normal", weight=700 if bold else 400)
    return font_manager.get_font(font_manager.findfont(wanted))


@cache
def _faces() -> list[_Face]:
    """Every font that can be drawn, the best first. They are opened only once a character needs it."""
    _add_new_fonts()
    faces = []
    for entry in font_manager.fontManager.ttflist:
        if entry.style != "normal" or "lastresort" in entry.name.lower().replace(" ", ""):
            continue
        with suppress(OSError, RuntimeError):  # removed since it was listed, or damaged
            font = FT2Font(entry.fname, face_index=entry.index)
            if FaceFlags.SCALABLE in font.face_flags and FaceFlags.COLOR not in font.face_flags:
                faces.append(_Face(_merit(font), entry.name, np.array(sorted(font.get_charmap()), dtype=np.int64)))
    return sorted(faces, key=lambda face: face.merit, reverse=True)


def _add_new_fonts() -> None:
    """matplotlib lists the machine's fonts once, and would never see one that was installed later."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError, ValueError):
            font_manager.fontManager.addfont(path)


def _merit(font: FT2Font) -> tuple[int, ...]:
    """One that matches Arial, that a PDF can embed, and that is large, so that a label stays in one font."""
    about: Any = font.get_sfnt_table("OS/2") or {}
    return (
        FaceFlags.FIXED_WIDTH not in font.face_flags,
        about.get("panose", b"\0\0")[1] in _SANS_SERIF,
        _is_truetype(font),
        font.num_glyphs,
        about.get("ulCodePageRange", (0,))[0] & _SIMPLIFIED_CHINESE,  # among the regional forms of one design
    )


def _is_truetype(font: FT2Font) -> bool:
    table = font.get_sfnt_table("maxp")
    return table is not None and table["version"][0] == 1
