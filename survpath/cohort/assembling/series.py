"""Columns that hold one measurement at several rounds, as their headers and their gaps show."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.columns import holds_dates
from survpath.cohort.assembling.round_names import Marked, marked, splits
from survpath.cohort.assembling.vocabulary import endpoint_in, says
from survpath.cohort.reading.numbers import NO_VALUE
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.table import Table, is_text, loose
from survpath.stats.arrays import Bools

FIRST = -1.0  # the number of a round that is called "baseline", or nothing, beside numbered ones
_FALL = 0.1  # of the patients, from the first round to the last
_MOST_COLUMNS = 600  # among which to look for rounds that have no numbers
_SUMMARY = r"\b(max\w*|min\w*|mean|median|avg|peak|change|delta|diff\w*|units?|cat\w*|group|log)\b|" + vocabulary.LATER
_OF_THE_OUTCOME = f"{vocabulary.DEATH}|{vocabulary.OVERALL}"
_NO_ROUND = rf"{_OF_THE_OUTCOME}|{vocabulary.BIRTH}|{vocabulary.COMPOSITE}|\bage\b"
Groups = dict[str, dict[str, Marked]]  # by measurement, its columns with their rounds


@dataclass(frozen=True)
class Series:
    """One measurement's columns, by their day or, unless `is_timed`, by the number of their round."""

    name: str
    columns: dict[float, str]
    is_timed: bool
    is_plain: bool

    @property
    def names(self) -> list[str]:
        return list(self.columns.values())


def find_series(table: Table, sheet: str, options: Options) -> list[Series]:
    named = {loose(name) for name in (*options.roles.values(), *(options.variables or ()))}
    named.discard(loose(options.visit or ""))
    names = [name for name in table.cells if loose(name) not in named]
    groups = _numbered(table, names)
    _add_baselines_in_other_words(groups, table, names)
    in_series = {name for members in groups.values() if len(members) > 1 for name in members}
    groups |= _in_words(table, [name for name in names if name not in in_series])

    found = []
    for members in groups.values():
        later = [mark for mark in members.values() if mark.number is not None]
        is_timed = any(mark.unit for mark in later)
        keys = {name: _round_key(mark, is_timed) for name, mark in members.items()}
        columns = {key: name for name, key in keys.items() if key is not None}
        if later and any(table.cells[name].notna().any() for name in columns.values()):
            name = later[0].stem or sheet or "Value"
            found.append(Series(name, dict(sorted(columns.items())), is_timed, any(mark.is_plain for mark in later)))
    spread = {name for series in found if len(series.columns) > 1 for name in series.columns.values()}
    return [series for series in found if len(series.columns) > 1 or spread.isdisjoint(series.columns.values())]


def recorded(columns: list[pd.Series]) -> list[Bools]:
    """Where each column of a series has a value. Among figures, a dash or a word such as "n.d." is none."""
    texts = {text for column in filter(is_text, columns) for text in column.cat.categories[:200]}
    words = {text for text in texts if not any(map(str.isdigit, text))}
    holds_figures = len(words) * 4 < len(texts) or not all(map(is_text, columns))
    gaps = [text for text in words if holds_figures or text.casefold() in NO_VALUE - {"none"}]
    return [np.asarray(each.notna() & ~each.isin(gaps) if is_text(each) else each.notna()) for each in columns]


def thins_out(table: Table, names: list[str]) -> bool:
    """Patients die or leave, so that later rounds have fewer of them, and mostly those of the round before."""
    filled = recorded([table.cells[name] for name in names])
    left = sum((before & ~after).sum() for before, after in pairwise(filled))
    came_back = sum((after & ~before).sum() for before, after in pairwise(filled))
    return bool(filled[0].mean() - filled[-1].mean() >= _FALL and left > 1.5 * came_back)


def _numbered(table: Table, names: list[str]) -> Groups:
    marks = {name: mark for name in names if (mark := _mark(table, name))}
    numbered = {mark.number for mark in marks.values() if mark.unit is None}
    stems = {_key(mark.stem) for mark in marks.values() if mark.number is not None}
    groups: Groups = defaultdict(dict)
    for name in names:
        mark = Marked(name, None) if _key(name) in stems else marks.get(name)
        if mark and not mark.stem and mark.unit and mark.number in numbered:  # Day1 beside AFP1
            mark = Marked(mark.unit.capitalize(), mark.number)
        if mark and not says(mark.stem, _OF_THE_OUTCOME):
            groups[_key(mark.stem)][name] = mark
    return groups


def _mark(table: Table, name: str) -> Marked | None:
    """Where a header is simply repeated, each use of it is a round."""
    header = re.sub(r" \(\d+\)$", "", name)
    if header not in table.repeated:
        return marked(name)
    uses = [other for other in table.cells if re.sub(r" \(\d+\)$", "", other) == header]
    return Marked(header, uses.index(name)) if uses.index(name) else None


def _add_baselines_in_other_words(groups: Groups, table: Table, names: list[str]) -> None:
    """Beside AFP_3m and AFP_6m, the one other column that names AFP is the first of the series."""
    several = {key: members for key, members in groups.items() if key and len(members) > 1}
    taken = {name for members in several.values() for name in members}
    free = [name for name in names if name not in taken and not says(name, _SUMMARY)]
    # A word that all the series have belongs to the rounds, like the unit in "AFP 3 kk" and "Size 3 kk".
    of_rounds = set.intersection(*(set(key.split()) for key in several)) if len(several) > 1 else set()
    for key, members in several.items():
        own = set(key.split()) - of_rounds
        if own and all(mark.number and (mark.unit or mark.number > 1) for mark in members.values()):
            kin = [name for name in free if own <= (words := set(_key(name).split())) and _has_no_digit(words - own)]
            if len(kin) == 1 and holds_dates(table.cells[kin[0]]) == holds_dates(table.cells[next(iter(members))]):
                members[kin[0]] = Marked(key, None)


def _has_no_digit(words: set[str]) -> bool:
    return not any(map(str.isdigit, "".join(words)))


def _in_words(table: Table, names: list[str]) -> Groups:
    """Rounds that are called anything, such as "First" and "Second", show as endings that several headers share.

    One set of those headers holds their dates, or else all the sets thin out.
    """
    by_stem: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names[:_MOST_COLUMNS]:
        for stem, called in () if says(name, _NO_ROUND) or endpoint_in(name) else splits(name):
            by_stem[stem][loose(called)] = name
    stems = {stem: columns for stem, columns in by_stem.items() if len(columns) > 1}
    for rounds in sorted(stems.values(), key=len, reverse=True):
        sharing = [stem for stem in stems if len(stems[stem].keys() & rounds.keys()) * 2 > len(rounds)]
        alike = {stem: {called: stems[stem][called] for called in rounds if called in stems[stem]} for stem in sharing}
        if len(alike) > 1 and _are_rounds(table, rounds, [list(columns.values()) for columns in alike.values()]):
            return {
                _key(stem): {name: Marked(stem, list(rounds).index(called)) for called, name in columns.items()}
                for stem, columns in alike.items()
            }
    return {}


def _are_rounds(table: Table, rounds: dict[str, str], every: list[list[str]]) -> bool:
    """`rounds` has one set's headers by what each round is called, and `every` has all the sets."""
    # The dates and doses of several treatments are no rounds, and nor are a diagnosis and an operation.
    if sum(not says(called, vocabulary.THERAPIES) for called in rounds) < 2:
        return False
    are_dated = all(holds_dates(table.cells[name]) for name in rounds.values())
    if not are_dated and not (len(rounds) > 2 and thins_out(table, list(rounds.values()))):
        return False
    measured = [names for names in every if all(_is_a_measurement(table.cells[name]) for name in names[:2])]
    if are_dated:
        return sum(map(len, measured)) > 2
    return len(measured) > 1 and all(thins_out(table, names) for names in measured)


def _is_a_measurement(column: pd.Series) -> bool:
    return not holds_dates(column) and pd.to_numeric(column.head(500).astype(object), errors="coerce").nunique() > 6


def _round_key(mark: Marked, is_timed: bool) -> float | None:
    if is_timed:
        return 0.0 if mark.number == 0 else mark.days
    return FIRST if mark.number is None else mark.number


def _key(stem: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", loose(stem)))
