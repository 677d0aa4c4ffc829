"""Colours that readers with any common colour blindness can tell apart."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from survpath.paths.exits import Exit

# After Okabe and Ito, with the pale ones darkened to read as text on white.
GROUP_COLOURS = ("#0072b2", "#c44e00", "#007d5b", "#a8487f", "#8f6400", "#5b4bb5", "#7a1f2b", "#33373d")
GREY = "#8a929c"
INK = "#1c2530"
REFERENCE = GREY  # a dashed line to read estimates against
WHITE = "#ffffff"
LINK = "#a3aeba"  # the line from one card to the next
EXIT_COLOURS = {
    Exit.PATH_ENDED: "#b9a7d6",
    Exit.DIED: INK,
    Exit.COMPETING: "#8a6d3b",
    Exit.CENSORED: GREY,
    Exit.NO_VISIT: "#c9cfd6",
}

# From no survivors to all: red to amber below a half, and light to dark blue from there. A blend of the two would be
# grey, which means "no estimate". Lightness orders each half, and blue against amber survives colour blindness.
_BELOW_HALF = ("#8c1515", "#dc5226", "#f5b82e")
_FROM_HALF = ("#6cd0ee", "#1684ec", "#1424b4")
_SHARES = (0, 0.25, 0.5)  # where the colours of a half stand in it
SURVIVAL_SCALE = _BELOW_HALF + _FROM_HALF
# Each share with its colour, for a gradient.
SURVIVAL_STOPS = tuple(zip((*_SHARES, *(0.5 + share for share in _SHARES)), SURVIVAL_SCALE, strict=True))

_AMOUNTS = ("#e2c4f2", "#a052d0", "#3f0570")  # for any other column: one hue, which survival does not use
_REMEMBERED = 2048  # a redrawn map has mostly the colours that it had


class Named(NamedTuple):
    """An entry of a legend."""

    name: str
    colour: str


@lru_cache(_REMEMBERED)
def survival_colour(survival: float) -> str:
    """Grey for NaN."""
    if math.isnan(survival):
        return GREY
    start, colours = (0, _BELOW_HALF) if round(survival, 2) < 0.5 else (0.5, _FROM_HALF)  # as the card rounds it
    return _blend(colours, survival - start)


def amount_colour(place: float) -> str:
    """From pale at 0 to dark at 1; grey for NaN."""
    return GREY if math.isnan(place) else _blend(_AMOUNTS, place / 2)


@lru_cache(_REMEMBERED)
def card_fill(colour: str) -> str:
    """The ground of a card of this colour, pale enough for black type."""
    return tint(colour, 0.24)


def tint(colour: str, strength: float) -> str:
    """The colour thinned with white."""
    return _hex(255 - (255 - channel) * strength for channel in bytes.fromhex(colour[1:]))


def _blend(colours: Iterable[str], share: float) -> str:
    channels = zip(*(bytes.fromhex(colour[1:]) for colour in colours), strict=True)
    return _hex(float(np.interp(share, _SHARES, channel)) for channel in channels)


def _hex(channels: Iterable[float]) -> str:
    return "#" + bytes(map(round, channels)).hex()
