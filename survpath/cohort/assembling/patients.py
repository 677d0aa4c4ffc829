"""Which rows of which tables belong to the same patient."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.columns import SAMPLE_ROWS, codes_of, differs_within, holds_dates, last_in_group
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.table import Table, as_category, is_text, listed
from survpath.stats.arrays import Ints

_FEWEST_SHARED = 0.5  # of a column's values, for it to be the ids under another header
_FEWEST_SHARED_NUMBERS = 0.7  # of the two columns' values together, since ages and counts look like serial numbers too


@dataclass(frozen=True)
class Patients:
    """Every id in any table, as first spelled. `of` gives each table's rows their positions in it, or -1.

    `columns` names each table's id column. A table that has none is in neither.
    """

    ids: pd.Index
    of: dict[str, Ints]
    columns: dict[str, str]
    notes: list[str]


def match_patients(tables: Mapping[str, Table], main: str, options: Options) -> Patients:
    """`main` is the table with the outcome. Ids are matched whatever their header and, if that is safe, their case."""
    own = _own_id(tables, main, options)
    ids = as_category(tables[main].cells[own])
    if len(tables) == 1 and is_in_one_case("".join(ids.cat.categories.tolist())):
        return Patients(ids.cat.categories, {main: codes_of(ids)}, {main: own}, [])
    key = str if _case_tells_patients_apart(tables[main], ids, options) else str.casefold
    register = _Register(key)
    of, columns, notes = {main: register.enter(ids)}, {main: own}, []
    for name, table in tables.items():
        if name == main or not (link := _link(table, name, tables[main], own, options)):
            continue
        theirs, ours = link
        their_ids, our_ids = as_category(table.cells[theirs]), as_category(tables[main].cells[ours])
        if spelling := _without_zeros(their_ids, our_ids):
            their_ids = their_ids.cat.rename_categories(spelling)
            notes.append(f"The ids on {name!r} and {main!r} differ in their leading zeros, and were matched without.")
        if ours != own:  # such as a hospital number, beside the study's own id
            their_ids = _translated(their_ids, our_ids, ids)
        of[name], columns[name] = register.enter(their_ids), theirs
        if not table.matches(options.id) or ours != own:
            notes.append(f"Column {theirs!r} of {name!r} was matched to {ours!r} of {main!r}, whose ids it holds.")
    if register.respelled:
        notes.append(f"Ids that differ only in letter case are one patient, such as {listed(register.respelled, 3)}.")
    return Patients(register.ids, of, columns, notes)


def overlap(ours: pd.Series, theirs: pd.Series) -> float:
    """How far two columns hold the same ids, from 0 to 1. Too little to be believed is 0."""
    if is_text(ours) and is_text(theirs) and ours.cat.categories.equals(theirs.cat.categories):
        return 1.0
    first, second = _distinct(ours), _distinct(theirs)
    shared = len(first & second)
    together = shared / max(len(first | second), 1)
    if all(map(str.isdigit, second)) and max(map(len, second), default=0) < 5:
        return together if together >= _FEWEST_SHARED_NUMBERS else 0.0
    return together if shared >= _FEWEST_SHARED * min(len(first), len(second)) and shared > 1 else 0.0


def could_be_ids(column: pd.Series) -> bool:
    sample = column.head(SAMPLE_ROWS).dropna()
    if sample.empty or column.dtype.kind == "M" or (column.dtype.kind == "f" and (sample % 1 != 0).any()):
        return False
    if is_text(column) and any(re.fullmatch(r"[<>-]?\d*[.,]\d+", text) for text in column.cat.categories[:20]):
        return False
    return sample.nunique() > 2 and not (is_text(column) and holds_dates(column))


def is_in_one_case(all_ids: str) -> bool:
    """Then no two ids differ only in letter case, which is slow to find out one by one."""
    return all_ids.isascii() and all_ids in (all_ids.upper(), all_ids.lower())


def is_called_an_id(header: str) -> bool:
    return any(vocabulary.says(header, pattern) for pattern in vocabulary.PATIENT_ID)


class _Register:
    def __init__(self, key: Callable[[str], str]) -> None:
        self._key = key
        self._keys = pd.Index([], dtype=object)
        self.ids = pd.Index([], dtype=object)
        self.respelled: list[str] = []

    def enter(self, ids: pd.Series) -> Ints:
        """Each row's position among all the ids so far."""
        spellings = ids.cat.categories
        positions = self.ids.get_indexer(spellings) if len(self.ids) else np.full(len(spellings), -1)
        if (positions < 0).any():
            keys = pd.Index(list(map(self._key, spellings.tolist())), dtype=object)
            if not len(self.ids) and keys.is_unique:
                self._keys, self.ids = keys, spellings
                return codes_of(ids)
            is_new = ~keys.duplicated() & (self._keys.get_indexer(keys) < 0)
            self._keys, self.ids = self._keys.append(keys[is_new]), self.ids.append(spellings[is_new])
            positions = self._keys.get_indexer(keys)
            self.respelled += spellings[self.ids[positions] != spellings].tolist()
        return np.asarray(np.append(positions, -1)[ids.cat.codes.to_numpy()])


def _own_id(tables: Mapping[str, Table], main: str, options: Options) -> str:
    table, said = tables[main], options.layout(main).id
    if said or table.matches(options.id):
        return table.find(said or str(options.id), "id")
    for other in tables.values():
        for theirs in other.matches(options.id):
            if found := best_column(table, other.cells[theirs]):
                return found[0]
    return table.find(str(options.id), "id")


def _case_tells_patients_apart(table: Table, ids: pd.Series, options: Options) -> bool:
    """As in ids drawn at random: aB1 and Ab1 then have a row each, or an outcome each."""
    spellings = list(map(str.casefold, ids.cat.categories.tolist()))
    if len(set(spellings)) == len(spellings):
        return False
    folded = pd.factorize(np.array(spellings, dtype=object))[0]
    spelling = codes_of(ids)
    patient = np.append(folded, -1)[spelling]
    if len(ids.cat.categories) == len(ids):
        return True
    outcome = [
        table.cells[name] for role in ("time", "event", "death_date") for name in table.matches(getattr(options, role))
    ]
    return any(differs_within(patient, cells).any() and not differs_within(spelling, cells).any() for cells in outcome)


def _link(table: Table, name: str, main: Table, own: str, options: Options) -> tuple[str, str] | None:
    """The table's column of ids, and the column of the main table that has the same ones."""
    said = options.layout(name).id
    named = [table.find(said, f"For {name!r}, id")] if said else table.matches(options.id) or table.matches(own)
    if said:
        ours = best_column(main, table.cells[named[0]])
        is_shared = ours or _distinct(main.cells[own]) & _distinct(table.cells[named[0]])
        return (named[0], ours[0] if ours else own) if is_shared else None
    if named and overlap(main.cells[own], table.cells[named[0]]) > 0.5:
        return named[0], own
    patient = codes_of(main.cells[own])
    keys = [own, *(other for other, cells in main.cells.items() if other != own and _is_second_id(cells, patient))]
    found = [(best[1], best[0], key) for key in keys if (best := best_column(table, main.cells[key]))]
    if found:
        return max(found, key=lambda link: link[0])[1:]
    named = named or [column for column in table.cells if is_called_an_id(column)]
    if named and _distinct(main.cells[own]) & _distinct(table.cells[named[0]]):
        return named[0], own
    return None


def best_column(table: Table, ids: pd.Series) -> tuple[str, float] | None:
    scores = {name: overlap(ids, column) for name, column in table.cells.iloc[:, :200].items() if could_be_ids(column)}
    best = max(scores, key=scores.__getitem__, default=None)
    return (best, scores[best]) if best is not None and scores[best] else None


def _is_second_id(column: pd.Series, patient: Ints) -> bool:
    n_patients = int(patient.max()) + 1
    return could_be_ids(column) and column.nunique() > 0.9 * n_patients and not differs_within(patient, column).any()


def _distinct(column: pd.Series) -> set[str]:
    texts = column.cat.categories if is_text(column) else as_category(column.drop_duplicates()).cat.categories
    return {text.casefold().lstrip("0") for text in texts}


def _without_zeros(theirs: pd.Series, ours: pd.Series) -> dict[str, str]:
    """Their ids as we spell them, where a spreadsheet has turned a whole column's 007 into 7."""
    our_ids, their_ids = ours.cat.categories, theirs.cat.categories
    strangers = their_ids[our_ids.get_indexer(their_ids) < 0]
    if len(strangers) < 2:
        return {}
    spelled = {text.lstrip("0"): text for text in our_ids}
    found = {text: spelled[text.lstrip("0")] for text in strangers if text.lstrip("0") in spelled}
    has_twins = len(spelled) < len(our_ids) or max(Counter(text.lstrip("0") for text in their_ids).values()) > 1
    return found if len(found) > 1 and not has_twins else {}


def _translated(theirs: pd.Series, ours: pd.Series, ids: pd.Series) -> pd.Series:
    row = last_in_group(codes_of(ours), ids.notna().to_numpy(), len(ours.cat.categories))
    spelled = {key.casefold(): ids.iloc[at] for key, at in zip(ours.cat.categories, row, strict=True) if at >= 0}
    return (
        theirs.astype(object).map(lambda key: spelled.get(key.casefold(), key), na_action="ignore").astype("category")
    )
