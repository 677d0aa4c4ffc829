"""The values that a map's visits lack, by variable and slice, and what the map did about them."""

from typing import Any

import numpy as np

from survpath import formatting, tables
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.paths.base import Map
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.patient_flow import MOST_SLICES_SHOWN
from survpath.stats.arrays import Bools, Ints
from survpath.tables import Column, Table

_TITLE = "Gaps by variable and slice"
_HANDLINGS = (
    Column("earlier", "Took an earlier value", tables.COUNT),
    Column("typical", "Took the typical value", tables.COUNT),
    Column("unknown", "Stayed unknown", tables.COUNT),
)


def gaps(model: Map) -> Exhibit:
    """A row for each variable that has any."""
    cohort, slices, n_slices = model.cohort, model.slices, len(model.slice_sizes)
    visited = (slices.number <= n_slices) & ~slices.carried
    number = slices.number[visited]
    is_gap = cohort.variables.isna().to_numpy(np.bool_)[slices.row[visited]]
    if not is_gap.any():
        unseen = " A level that no first visit has was filled in like one." if model.filled.any(axis=None) else ""
        return Exhibit(_TITLE, None, f"No variable has a gap at any visit that the map uses.{unseen}")
    shown = min(n_slices, MOST_SLICES_SHOWN)
    visits = _by_slice(number, np.ones(len(number), np.bool_), shown)

    def cells(marked: Bools) -> list[tuple[int, float]]:
        return [
            tables.count_and_share(n, total, with_share=total >= FEWEST_FOR_ESTIMATES)
            for n, total in zip(_by_slice(number, marked, shown), visits, strict=True)
        ]

    blank = [tables.EMPTY] * len(_HANDLINGS)
    rows: list[list[Any]] = [["Visits", *(tables.Cell(n, format=tables.COUNT) for n in visits), *blank]]
    filled, unread = model.filled, []
    with_gaps = np.flatnonzero(is_gap.any(axis=0))
    for position in with_gaps:
        name = cohort.variables.columns[position]
        handled: list[int | None] = [None] * len(_HANDLINGS)
        if name in filled.index:
            earlier, typical = map(int, filled.loc[name])
            handled = [earlier, typical, max(int(is_gap[:, position].sum()) - earlier - typical, 0)]
        else:
            unread.append(name)
        rows.append([cohort.label(name).text, *cells(is_gap[:, position]), *handled])
    rows.append(["Any variable", *cells(is_gap.any(axis=1)), *blank])
    columns = [
        Column("variable", "Variable"),
        *(Column(f"slice_{k}", model.phrases.heading(k), tables.COUNT_AND_SHARE) for k in range(1, shown + 1)),
        Column("all_slices", "All slices", tables.COUNT_AND_SHARE),
        *_HANDLINGS,
    ]
    table = Table(columns, rows)
    caption = _caption(model, is_gap.shape[1] - len(with_gaps), has_unread=bool(unread))
    return Exhibit(_TITLE, table.without("slice_1") if n_slices == 1 else table, caption)


def _by_slice(number: Ints, marked: Bools, shown: int) -> list[int]:
    """The marked visits in each slice that is shown, and then in all."""
    return [*np.bincount(number[marked], minlength=shown + 1)[1 : shown + 1].tolist(), int(marked.sum())]


def _caption(model: Map, n_complete: int, *, has_unread: bool) -> str:
    found = [
        "The visits that lack a value, as recorded and before anything is carried forward. The last three columns say "
        "what the map did with them: the typical value is the median or commonest level at the first visit, and a "
        f"value that stayed unknown has {model.phrases.place_of_unknowns}."
    ]
    if model.later_gaps_apart:
        labels = formatting.short_listing([model.cohort.label(name).text for name in model.later_gaps_apart])
        found.append(f"For {labels}, a later gap tells the outcome, {model.phrases.use_of_later_gaps}.")
    if has_unread:
        found.append("A dash marks a variable that the map does not read.")
    if n_complete:
        found.append(f"{formatting.count(n_complete, 'other variable has', 'other variables have')} no gap.")
    if len(model.slice_sizes) > MOST_SLICES_SHOWN:
        found.append(f"Only the first {MOST_SLICES_SHOWN} slices have a column.")
    return " ".join(found)
