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
    """Each caption follows its letter. A caution that all the panels share is given once, at the end."""
    _check(exhibits)
    marks = [mark for exhibit in exhibits for mark in exhibit.marks]
    common = [each for each in exhibits[0].cautions if all(each in exhibit.cautions for exhibit in exhibits)]
    is_mixed = not all(exhibit.simulated for exhibit in exhibits)
    panels, captions = [], []
    for letter, exhibit in zip(ascii_uppercase, exhibits, strict=False):
        title = f"{exhibit.title} (simulated data)" if is_mixed and exhibit.simulated else exhibit.title
        panels.append(Panel(letter, title, exhibit.content))
        if own := [note for note in exhibit.notes if note not in common and note not in marks]:
            captions.append(" ".join([f"({letter})", *own]))
    return Exhibit("", PanelChart(tuple(panels)), " ".join(captions), tuple(dict.fromkeys([*marks, *common])))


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
