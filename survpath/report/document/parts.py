"""A report in no format: sections of paragraphs, and numbered figures and tables. `html.py` and `word.py` write it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from survpath.report.charts.kinds import BalanceChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.files.figure_options import FigureOptions
from survpath.report.files.table_cells import table_cells
from survpath.tables import Table

_WIDE_TABLE = 190  # characters, before any wrap


@dataclass(frozen=True, eq=False)
class Item:
    """A figure or table under its exhibit's `key`. The supplement counts its own, as S1, S2 and so on.

    The exhibit has lost what its section's text already says, but not its marks, such as that on simulated data.
    `subject` is its section's title, where the exhibit's own does not say what it is of.
    """

    key: str
    exhibit: Exhibit
    number: int
    is_supplementary: bool
    subject: str = ""

    @property
    def full_title(self) -> str:
        """For where it stands apart from its section."""
        if self.subject.lower().endswith(self.exhibit.title.lower()):
            return self.subject
        return f"{self.subject}. {self.exhibit.title}" if self.subject else self.exhibit.title

    @property
    def kind(self) -> str:
        return kind_of(self.exhibit)

    @property
    def series(self) -> str:
        """What stands before the number, such as "Table S"."""
        return f"{self.kind} S" if self.is_supplementary else f"{self.kind} "

    @property
    def label(self) -> str:
        return f"{self.series}{self.number}"

    @property
    def anchor(self) -> str:
        return self.label.lower().replace(" ", "_")

    @property
    def drawn_with(self) -> FigureOptions:
        """A figure's title and legend are text beside it."""
        width = "medium" if isinstance(self.exhibit.content, BalanceChart) else None
        return FigureOptions.checked(title="", legend=False, width=width)

    @property
    def cells(self) -> list[list[str]]:
        """A table's header and rows."""
        assert isinstance(self.exhibit.content, Table | pd.DataFrame)
        return table_cells(self.exhibit.content, _WIDE_TABLE)


Paragraph = list[str | Item]  # running text, in which an item stands for its label


@dataclass(frozen=True, eq=False)
class Part:
    """A section under its heading. `absent` has the exhibits with nothing to show, by key; a caption says why.

    Only the `paragraphs` are a manuscript's text. The `advice`, `cautions` and `notes` are for its authors.
    """

    kind: str
    title: str
    paragraphs: list[Paragraph]
    advice: str
    cautions: list[str]
    notes: list[str]
    items: list[Item]
    absent: dict[str, Exhibit]


@dataclass(frozen=True, eq=False)
class Reproduction:
    """`facts` are names and values; `needs` say what a colleague must have or do for the `code` to run."""

    facts: list[tuple[str, str]]
    needs: list[str]
    code: str


@dataclass(frozen=True, eq=False)
class Document:
    """`cautions` hold for all of it, and `left_out` says what was asked for and could not be given."""

    title: str
    stamp: str
    is_simulated: bool
    cautions: list[str]
    left_out: list[str]
    methods: dict[str, list[str]]  # paragraphs by heading
    results: list[Part]
    reproduction: Reproduction
    checklist: Item

    @property
    def figures(self) -> list[Item]:
        return [item for part in self.results for item in part.items if item.kind == "Figure"]

    def items(self, kind: str, *, supplementary: bool) -> Iterator[Item]:
        """The results' figures or tables, in the order of their numbers."""
        for part in self.results:
            yield from (item for item in part.items if (item.kind, item.is_supplementary) == (kind, supplementary))


def kind_of(exhibit: Exhibit) -> str:
    return "Table" if isinstance(exhibit.content, Table | pd.DataFrame) else "Figure"


def general_key(key: str) -> str:
    """Without the number of its test set: "set-2-calibration" gives "calibration", and "sets-map-2" "sets-map"."""
    return re.sub(r"^set-\d+-|(?:(?<=^sets-map)|(?<=^sets-flow))-\d+$", "", key)
