"""What a status column's codes mean."""

import re
from collections.abc import Iterable

import pandas as pd

from survpath.cohort.numbers import NO_VALUE
from survpath.cohort.options import Code, Options
from survpath.cohort.table import Table, as_text, listed, recode, text_column, words
from survpath.errors import DataError

DEATH, CENSORED = "death", "censored"
_DEAD = frozenset(
    {"dead", "died", "death", "deceased", "expired", "event", "死亡", "verstorben", "décédé", "fallecido"}
)
_ALIVE = frozenset(
    {"alive", "living", "censored", "censor", "survived", "no event", "lost", "lost to follow-up", "lost to follow up"}
    | {"存活", "生存", "失访", "lebend", "vivant", "vivo"}
)
_YES = frozenset({"1", "true", "t", "yes", "y", "是", "wahr", "ja", "vrai", "oui", "verdadero", "sí"})
_NO = frozenset({"0", "false", "f", "no", "n", "否", "falsch", "nein", "faux", "non", "falso"})
# Under such a header, "yes" is more likely to mean alive.
_REVERSING = frozenset({"alive", "living", "survived", "survivor", "censor", "censored", "censoring", "cnsr"})


def read_causes(table: Table, name: str, options: Options) -> pd.Series:
    """Each row's "death", "censored" or competing cause, as a category with NaN at a gap."""
    column = text_column(table.cells[name])
    codes = [code for code in column.cat.categories if code.casefold() not in NO_VALUE]
    if len(codes) > 20:
        raise DataError(f"Column {name!r} has {len(codes):,} values, too many for a status. Check the event column.")

    causes: dict[str, str] = {}
    for wanted, cause in options.competing.items():
        causes |= dict.fromkeys(_matching(wanted, codes), cause)
    deaths = [code for wanted in options.event_value for code in _matching(wanted, codes)]
    if both := [code for code in deaths if code in causes]:
        raise DataError(f"{listed(both)} of column {name!r} is in both event_value and competing. Choose one.")
    for option, wanted_codes in (("event_value", options.event_value), ("competing", options.competing)):
        absent = [as_text(wanted) for wanted in wanted_codes if not _matching(wanted, codes)]
        # A cohort may have no deaths, but then everyone has the same status.
        if absent and (len(codes) > 1 or any(_spellings(code) & _DEAD for code in codes)):
            raise DataError(
                f"{option} is {listed(absent)}, but column {name!r} holds {listed(codes)}. Use one of them."
            )

    rest = [code for code in codes if code not in causes and code not in deaths]
    if not options.event_value:
        deaths = _recognise_deaths(table, name, column, rest)
    elif any(_spellings(code) & _DEAD for code in deaths):
        unlisted = column.isin([code for code in rest if _spellings(code) & _DEAD]).to_numpy()
        table.refuse(unlisted, name, "has another word for death", "Add it to event_value or to competing.")
    censored = [code for code in rest if code not in deaths]
    causes |= dict.fromkeys(censored, CENSORED) | dict.fromkeys(deaths, DEATH)
    if len(censored) > 1 or (not options.event_value and not set(codes) <= {"0", "1"}):
        table.notes.append(
            f"In {name!r}, death is {listed(sorted(deaths)) or 'absent'} and "
            f"censored is {listed(sorted(censored)) or 'absent'}."
        )
    return recode(column.cat.codes, [causes.get(code) for code in column.cat.categories])


def _recognise_deaths(table: Table, name: str, column: pd.Series, codes: list[str]) -> list[str]:
    """The codes of death, where every code has only one possible meaning."""
    remedy = "Set event_value to the code of death, and competing to that of any competing cause."
    flags_are_clear = not words(name) & _REVERSING
    deaths, unknown = [], []
    for code in codes:
        spellings = _spellings(code)
        is_flag = flags_are_clear and len(spellings) == 1
        if spellings & _DEAD or (is_flag and spellings & _YES):
            deaths.append(code)
        elif not (spellings & _ALIVE or (is_flag and spellings & _NO)):
            unknown.append(code)
    if unknown:
        fault = f"holds {listed(sorted(codes))}, which leaves it open who died"
        table.refuse(column.isin(unknown).to_numpy(), name, fault, remedy)
    return deaths


def _matching(wanted: Code, codes: Iterable[str]) -> list[str]:
    text = _canonical(as_text(wanted))
    same = next((flags for flags in ({"1", "true"}, {"0", "false"}) if text in flags), {text})
    return [code for code in codes if same & _spellings(code)]


def _spellings(code: str) -> set[str]:
    """ "1:DECEASED" answers to "1:deceased", "1" and "deceased"."""
    labelled = re.fullmatch(r"(\d+)\s*[:=\-]\s*(\D.*)", code)
    return {_canonical(text) for text in (code, *(labelled.groups() if labelled else ()))}


def _canonical(text: str) -> str:
    whole = re.fullmatch(r"\+?0*(\d+)(?:[.,]0*)?", text)
    return whole[1] if whole else " ".join(text.casefold().split())
