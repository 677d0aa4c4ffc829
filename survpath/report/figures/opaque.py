"""Make a figure opaque for EPS, which has no transparency, so that it looks as it did."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text

from survpath.stats.arrays import Floats

_PAPER = np.ones(3)
_HAIR = 1e-3  # points; either side of a step
_PLACES = 1500  # across the page, so that sloping edges cross where they should


class _Region(NamedTuple):
    """From `top` down to `bottom` at each place across the page, and empty where that is no distance."""

    top: Floats
    bottom: Floats
    colour: Floats


def make_opaque(page: Axes) -> None:
    """Each translucent mark gets the colour that it has on paper. Each overlap of bands becomes a shape of its own."""
    marks = [mark for mark in page.get_children() if not isinstance(mark, Text)]
    bands = [mark for mark in marks if isinstance(mark, Polygon) and (mark.get_alpha() or 1) < 1]
    xs = _places(bands, page.get_xlim()[1])
    painted: list[_Region] = []
    for rank, mark in enumerate(marks):
        mark.set_zorder(1 + rank / len(marks))  # so that an overlap can follow its band
        opacity = mark.get_alpha() or 1
        if isinstance(mark, Line2D) and opacity < 1:
            mark.set(color=_over(_PAPER, to_rgba(mark.get_color(), opacity)), alpha=None)
        elif isinstance(mark, Polygon) and opacity < 1:
            painted += _flatten(page, mark, xs, painted)


def _flatten(page: Axes, band: Polygon, xs: Floats, painted: list[_Region]) -> list[_Region]:
    """Gives the new regions. Each comes after those that contain it, so the right colour is painted last."""
    ink = to_rgba(band.get_facecolor())
    band.set(facecolor=_over(_PAPER, ink), edgecolor="none", alpha=None)
    top, bottom = _edges(band, xs)
    regions = [_Region(top, bottom, _over(_PAPER, ink))]
    for under in painted:
        overlap = _Region(np.maximum(top, under.top), np.minimum(bottom, under.bottom), _over(under.colour, ink))
        outlines = list(_outlines(overlap, xs))
        for outline in outlines:
            piece = Polygon(outline, facecolor=overlap.colour, linewidth=0, zorder=band.get_zorder(), snap=False)
            page.add_artist(piece)
            piece.set(clip_box=band.get_clip_box(), clip_on=band.get_clip_on())
        if outlines:
            regions.append(overlap)
    return regions


def _over(under: Floats, ink: tuple[float, float, float, float]) -> Floats:
    return np.asarray(under + ink[3] * (np.array(ink[:3]) - under))


def _places(bands: list[Polygon], width: float) -> Floats:
    corners = np.concatenate([[], *(band.get_xy()[:, 0] for band in bands)])
    places = np.unique(np.concatenate([corners - _HAIR, corners + _HAIR, np.linspace(0, width, _PLACES)]))
    return places[(places >= 0) & (places <= width)]


def _edges(band: Polygon, xs: Floats) -> tuple[Floats, Floats]:
    """A band's outline runs to the right along one edge, and back along the other."""
    corners = band.get_xy()
    turn = int(corners[:, 0].argmax())
    sides = corners[: turn + 1], corners[turn:][::-1]
    there, back = (np.interp(xs, side[:, 0], side[:, 1], left=np.nan, right=np.nan) for side in sides)
    return np.minimum(there, back), np.maximum(there, back)


def _outlines(region: _Region, xs: Floats) -> Iterator[Floats]:
    """One for each stretch that has some height, since PostScript would draw even none as a hairline."""
    is_open = region.bottom - region.top > _HAIR
    for start, stop in np.flatnonzero(np.diff(is_open, prepend=False, append=False)).reshape(-1, 2):
        if xs[stop - 1] - xs[start] > 3 * _HAIR:
            top, bottom = (_corners(xs[start:stop], ys[start:stop]) for ys in (region.top, region.bottom))
            yield np.concatenate([top, bottom[::-1]])


def _corners(xs: Floats, ys: Floats) -> Floats:
    """Without the points along a level stretch."""
    moves = np.diff(ys) != 0
    kept = np.append(True, moves) | np.append(moves, True)
    return np.column_stack([xs[kept], ys[kept]])
