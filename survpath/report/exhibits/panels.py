"""Several figures as one, with a letter each and one legend."""

from collections.abc import Sequence
from string import ascii_uppercase

import pandas as pd

from survpath.errors import DataError
from survpath.report.charts.panel_chart import Panel, PanelChart
from survpath.report.exhibits.base import Exhibit
from survpath.tables import Table

MOST_PANELS = 8


def lettered(exhibits: Sequence[Exhibit]) -> Exhibit:
    """Each caption follows its letter. What several panels share is said once, after all their letters."""
    _check(exhibits)
    marks = [mark for exhibit in exhibits for mark in exhibit.marks]
    is_mixed = not all(exhibit.simulated for exhibit in exhibits)
    panels = []
    letters_of: dict[str, list[str]] = {}
    for letter, exhibit in zip(ascii_uppercase, exhibits, strict=False):
        title = f"{exhibit.title} (simulated data)" if is_mixed and exhibit.simulated else exhibit.title
        panels.append(Panel(letter, title, exhibit.content))
        for note in exhibit.notes:
            letters_of.setdefault(note, []).append(letter)
    common = [note for note, letters in letters_of.items() if len(letters) == len(exhibits)]
    notes_of: dict[str, list[str]] = {}
    for note, letters in letters_of.items():
        if note not in common and note not in marks:
            notes_of.setdefault(", ".join(letters), []).append(note)
    caption = " ".join(f"({letters}) {' '.join(notes_of[letters])}" for letters in sorted(notes_of, key=len))
    return Exhibit("", PanelChart(tuple(panels)), caption, tuple(dict.fromkeys([*marks, *common])))


def _check(exhibits: Sequence[Exhibit]) -> None:
    if not 1 <= len(exhibits) <= MOST_PANELS:
        raise DataError(f"A figure has 1 to {MOST_PANELS} panels, not {len(exhibits)}.")
    for exhibit in exhibits:
        if exhibit.content is None:
            raise DataError(f"“{exhibit.title}” has nothing to show in a panel. {exhibit.caption}".rstrip())
        if isinstance(exhibit.content, Table | pd.DataFrame):
            raise DataError(f"“{exhibit.title}” is a table, so it cannot be a panel.")
        if isinstance(exhibit.content, PanelChart):
            raise DataError("A panel cannot have panels of its own. List all the figures together.")
