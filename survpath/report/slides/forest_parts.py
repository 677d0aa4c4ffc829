"""A forest plot that is too long for one slide, divided between its variables."""

import math
from collections.abc import Callable
from dataclasses import replace

from survpath.report.charts.kinds import ForestChart, ForestLine

Lines = tuple[ForestLine, ...]
_FEWEST_LINES = 3


def parts_of(chart: ForestChart, fits: Callable[[ForestChart], bool]) -> list[ForestChart]:
    """Few parts of about one length, all on the axis of the whole."""
    if fits(chart):
        return [chart]
    lengths = {math.ceil(len(chart.lines) / count) + spare for count in range(2, len(chart.lines)) for spare in (0, 2)}
    for longest in sorted((each for each in lengths if each >= _FEWEST_LINES), reverse=True):
        parts = [replace(chart, lines=lines, part_of=chart) for lines in _divided(chart.lines, longest)]
        if all(map(fits, parts)):
            return parts
    return [chart]


def _divided(lines: Lines, longest: int) -> list[Lines]:
    parts: list[Lines] = [()]
    for block in _blocks(lines, longest):
        if len(parts[-1]) + len(block) > longest:
            parts.append(())
        parts[-1] += block
    return parts


def _blocks(lines: Lines, longest: int) -> list[Lines]:
    """A heading stays with its lines, and stands again over those that do not fit."""
    blocks: list[Lines] = []
    for line in lines:
        if line.is_heading or line.stands_alone or not blocks or not blocks[-1][0].is_heading:
            blocks.append((line,))
        elif len(blocks[-1]) == longest:
            blocks.append((blocks[-1][0], line))
        else:
            blocks[-1] += (line,)
    return blocks
