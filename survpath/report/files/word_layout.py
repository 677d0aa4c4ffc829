"""How a table fits a Word page: upright or sideways, in what size of type, and with what widths. All in points."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from survpath.report.charts.line_breaks import pieces
from survpath.report.files.word_file import SIDEWAYS, UPRIGHT, Page

PADDING = 8.0  # a cell's two margins, and a little to spare
INDENT = 8.0
_BOLD = 1.09  # how much wider a heading is
_LONGEST_WORD = 12.0  # ems; a longer one may be cut
_EASY_LINE, _TIGHT_LINE = 11.0, 8.0  # ems; words wrap no narrower, or the second where estimates are split
_LONG_LINE = 30.0  # ems; a longer cell wraps in any case
_LONG = 40  # rows; a longer table is set small
_MOST_STRETCH = 1.6  # a narrow table is not spread over the whole page
_NUMBERS = r"[\d .,%<>=+−–-]+"
_ESTIMATE = re.compile(rf"({_NUMBERS}|not reached) (\([^()]*\d[^()]*\))")
_FIGURES = re.compile(rf"{_NUMBERS}|{_ESTIMATE.pattern}")
_EMS = {" .,:;!/'|Iijlft[]": 0.28, "()r-“”": 0.34, "%mwMW@": 0.9, "<>=+−≤≥": 0.59}  # Arial's


class _Fit(NamedTuple):
    page: Page
    size: int
    splits_estimates: bool  # an interval may stand under its value


_FITS = (
    _Fit(UPRIGHT, 9, False),
    _Fit(UPRIGHT, 8, False),
    _Fit(UPRIGHT, 8, True),
    _Fit(SIDEWAYS, 8, False),
    _Fit(SIDEWAYS, 8, True),
    _Fit(SIDEWAYS, 7, True),
)


class Part(NamedTuple):
    """The columns that stand side by side, by position. `split` are those whose intervals take a second line."""

    columns: list[int]
    widths: list[float]
    split: frozenset[int]


class Layout(NamedTuple):
    """A table too wide for any page comes in several parts, each of which repeats the first column."""

    page: Page
    size: int
    parts: list[Part]


class _Needs(NamedTuple):
    """A column's width in ems: with nothing wrapped; with its heading wrapped; its words too; and estimates split."""

    whole: float
    cells: float
    wrapped: float
    split: float

    def least(self, fit: _Fit) -> float:
        return (self.split if fit.splits_estimates else self.wrapped) * fit.size + PADDING


def lay_out(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Layout:
    needs = [_needs(name, {row[position] for row in rows}) for position, name in enumerate(header)]
    fits = [fit for fit in _FITS if fit.size < _FITS[0].size or len(rows) <= _LONG]
    fit = next((fit for fit in fits if sum(each.least(fit) for each in needs) <= fit.page.room), _FITS[-1])
    groups = [[0]]
    for position in range(1, len(needs)):
        if sum(needs[each].least(fit) for each in [*groups[-1], position]) > fit.page.room:
            groups.append([0])
        groups[-1].append(position)
    return Layout(fit.page, fit.size, [_part(columns, needs, fit) for columns in groups])


def estimate_lines(cell: str) -> Sequence[str]:
    """A value and its interval apart; any other cell whole."""
    found = _ESTIMATE.fullmatch(cell)
    return found.groups() if found else [cell]


def _part(columns: list[int], needs: Sequence[_Needs], fit: _Fit) -> Part:
    """Room to spare goes first to the cells that would wrap, and then to the headings."""
    own = [needs[each] for each in columns]
    widths = [each.least(fit) for each in own]
    for wishes in ([each.cells for each in own], [each.whole for each in own]):
        wanting = [max(wish * fit.size + PADDING - width, 0) for wish, width in zip(wishes, widths, strict=True)]
        share = min((fit.page.room - sum(widths)) / sum(wanting), 1) if any(wanting) else 0
        widths = [width + share * more for width, more in zip(widths, wanting, strict=True)]
    stretch = min(fit.page.room / sum(widths), _MOST_STRETCH)
    split = [each for each in columns if fit.splits_estimates and needs[each].split < needs[each].wrapped]
    return Part(columns, [width * stretch for width in widths], frozenset(split))


def _needs(heading: str, cells: set[str]) -> _Needs:
    widest = wrapped = split = _BOLD * _longest_word(heading)
    for cell in cells:
        width = _ems(cell)
        widest = max(widest, width)
        if _FIGURES.fullmatch(cell) and width <= 2 * _LONGEST_WORD:
            wrapped, split = max(wrapped, width), max(split, *map(_ems, estimate_lines(cell)))
        else:
            word = _longest_word(cell)
            wrapped, split = max(wrapped, word, min(width, _EASY_LINE)), max(split, word, min(width, _TIGHT_LINE))
    return _Needs(max(widest, _BOLD * _ems(heading)), min(widest, _LONG_LINE), wrapped, split)


def _longest_word(words: str) -> float:
    return min(max((_ems(piece.strip()) for piece in pieces(words)), default=1.0), _LONGEST_WORD)


@lru_cache(4096)
def _ems(words: str) -> float:
    return sum(map(_character_ems, words)) + (0.5 if words.startswith("  ") else 0.0)


@cache
def _character_ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    listed = next((ems for characters, ems in _EMS.items() if character in characters), None)
    return listed or (0.72 if character.isupper() else 0.56)
