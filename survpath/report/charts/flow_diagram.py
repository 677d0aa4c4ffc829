"""The flow of patients as boxes and arrows, whichever library draws it."""

from dataclasses import dataclass
from typing import NamedTuple

from survpath.report.charts.palette import GREY, GROUP_COLOURS, WHITE, tint

STAGE_FILL, STAGE_EDGE = tint(GROUP_COLOURS[0], 0.1), GROUP_COLOURS[0]
SIDE_FILL, SIDE_EDGE = WHITE, GREY


class Count(NamedTuple):
    """Some patients, and what sets them apart."""

    words: str
    n: int

    def __str__(self) -> str:
        return f"{self.words}: {self.n:,}"


@dataclass(frozen=True)
class Stage:
    """A box of `n` patients. They are those of the box before it, less the `leaving` and with the `joining`.

    Attributes
    ----------
    details
        Some of its own patients, listed in the box.
    leaving_title
        Heads the box of those who leave on the way here, with their total.
    """

    title: str
    n: int
    details: tuple[Count, ...] = ()
    leaving: tuple[Count, ...] = ()
    joining: tuple[Count, ...] = ()
    leaving_title: str = "Left out"

    @property
    def n_before(self) -> int:
        """How many set out towards it from the box before."""
        return self.n + _total(self.leaving) - _total(self.joining)

    @property
    def lines(self) -> list[str]:
        """The words of its box. The first is the heading."""
        return [f"{self.title} (n = {self.n:,})", *map(str, self.details)]

    @property
    def leaving_lines(self) -> list[str]:
        """The same for the box beside the arrow; empty if nobody leaves."""
        heading = f"{self.leaving_title} (n = {_total(self.leaving):,})"
        return [heading, *map(str, self.leaving)] if self.leaving else []

    @property
    def joining_lines(self) -> list[str]:
        """The same for those who join."""
        return [f"{each.words} (n = {each.n:,})" for each in self.joining]


@dataclass(frozen=True)
class FlowDiagram:
    """A column of `stages`. It may end in `branches` side by side, each a column that its first stage's title names."""

    stages: tuple[Stage, ...]
    branches: tuple[tuple[Stage, ...], ...] = ()

    @property
    def is_centred(self) -> bool:
        """Whether the column needs room on its left too."""
        return bool(self.branches) or any(stage.joining for stage in self.stages)


def _total(counts: tuple[Count, ...]) -> int:
    return sum(each.n for each in counts)
