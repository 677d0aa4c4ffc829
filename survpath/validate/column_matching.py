"""Give another cohort's columns the names, levels and units that a model knows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from survpath import formatting
from survpath.cohort.assembling import lab_units
from survpath.cohort.cohort import MAX_LEVELS, Cohort
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.division import level_name, levels_of
from survpath.cohort.outcomes import on_every_visit
from survpath.cohort.reading.table import loose
from survpath.errors import DataError, first_problem
from survpath.stats.arrays import Floats

_TABLES = {"variable": "variables", "treatment": "treatments", "extra": "extras"}
_FAR_APART = 5.0  # the ratio of two medians that suggests other units
_STRAY = 0.05  # so few visits with other codes are slips, or the tail of a count
_YES_NO = {"0": ("no", "n", "false", "absent"), "1": ("yes", "y", "true", "present")}


class Match(BaseModel):
    """The column of another cohort that stands for one of the model's: `Match(column="size_cm", factor=10)`.

    Attributes
    ----------
    column
        Its name there. None says that it was not recorded, so that every value counts as unknown.
    levels
        The model's level or code for each of that column's, such as {"F": "Female"}.
    factor
        What its numbers are multiplied by to be in the model's unit. By default it follows from the two units.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    column: str | None
    levels: dict[str, str] = {}
    factor: float | None = Field(default=None, gt=0)


Columns = Mapping[str, Match | str | None]


def as_matches(columns: Mapping[str, Any] | None) -> dict[str, Match]:
    """A plain name stands for a `Match` that changes nothing else."""
    if not isinstance(columns or {}, Mapping):
        raise DataError('`columns` gives the other cohort\'s name for each column, such as {"AFP": "afp_ngml"}.')
    matches = {}
    for name, given in (columns or {}).items():
        try:
            matches[name] = Match.model_validate(
                {"column": given} if given is None or isinstance(given, str) else given
            )
        except ValidationError as error:
            raise DataError(f"The match for {name!r} cannot be read ({first_problem(error).located}).") from None
    return matches


def match_columns(cohort: Cohort, other: Cohort) -> dict[str, Match]:
    """Proposals for `columns`: those of `other` whose name or label is one of `cohort`'s, but for case and spacing.

    Levels are matched in the same way. Check them before use; a column with no single counterpart is left out.
    """
    theirs = [*other.variables, *other.treatments, *other.extras]
    spellings = {name: set(map(loose, other.spellings(name))) for name in theirs}
    matches = {}
    for name in [*cohort.variables, *cohort.treatments, *cohort.extras]:
        own = set(map(loose, cohort.spellings(name)))
        # A column that is kept off the other cohort's map may tell the outcome.
        usable = [each for each in theirs if name in cohort.extras or each not in other.extras]
        alike = [name] if name in usable else [each for each in usable if own & spellings[each]]
        if len(alike) == 1 and "date" not in (values_of(cohort, name).kind, values_of(other, alike[0]).kind):
            matches[name] = proposed_match(values_of(cohort, name), other, alike[0])
    return matches


def proposed_match(ours: Values, other: Cohort, column: str) -> Match:
    """With the levels that read alike."""
    theirs = values_of(other, column)
    if not has_levels(ours, theirs):
        return Match(column=column)
    own = own_levels(ours)
    by_spelling = {loose(level): level for level in own}
    if ours.is_flag:
        by_spelling |= {word: code for code, words in _YES_NO.items() for word in words}
    by_spelling |= {loose(words): level for level, words in own.items()}
    found = {
        level: by_spelling.get(loose(words)) or by_spelling.get(loose(level))
        for level, words in levels_of(theirs).items()
    }
    return Match(column=column, levels={level: meant for level, meant in found.items() if meant not in (None, level)})


def has_levels(ours: Values, theirs: Values) -> bool:
    """Whether the two are matched level by level, and not by a unit."""
    return ours.is_discrete and len(theirs.distinct) <= MAX_LEVELS


def own_levels(ours: Values) -> dict[str, str]:
    """As `levels_of`, with those that it could take and nobody has."""
    if ours.kind == "category":
        return {level: level for level in ours.levels}
    codes = {*ours.distinct.tolist(), *ours.label.values, *([0.0, 1.0] if ours.is_flag else [])}
    return {level_name(code): ours.figure(code) for code in sorted(codes)}


def unit_factor(ours: Values, theirs: Values) -> float | None:
    """1 unless both state a unit; None if those differ in a way that cannot be worked out."""
    if not (ours.label.unit and theirs.label.unit):
        return 1.0
    return lab_units.factor(ours.label.text, theirs.label.unit, ours.label.unit)


def matched(other: Cohort, ours: Mapping[str, Values], matches: Mapping[str, Match]) -> tuple[Cohort, list[str]]:
    """The cohort with the columns `ours`, and what was changed or looks wrong. One of the same name needs no match."""
    if unknown := [name for name in matches if name not in ours]:
        raise DataError(f"A match was given for {unknown[0]!r}, which is not among the columns of the model.")
    in_use = {*other.variables, *other.treatments}
    every = {name: Match(column=name) for name in ours if name in in_use or _are_extras(ours[name], other, name)}
    every |= matches
    cautions = [words for name, match in every.items() for words in _cautions(ours[name], other, match)]
    changing = {name: match for name, match in every.items() if _changes(name, ours[name], other, match)}
    if not changing:
        return other, cautions
    return on_every_visit(other, lambda whole: _with_matches(whole, ours, changing)), cautions


def _are_extras(ours: Values, other: Cohort, name: str) -> bool:
    return ours.role == "extra" and name in other.extras


def _changes(name: str, ours: Values, other: Cohort, match: Match) -> bool:
    if match.column != name or match.levels:
        return True
    theirs = values_of(other, name)
    return (ours.role, ours.kind) != (theirs.role, theirs.kind) or _factor(ours, theirs, match) != 1


def _with_matches(other: Cohort, ours: Mapping[str, Values], matches: Mapping[str, Match]) -> Cohort:
    tables: dict[str, Any] = {
        table: getattr(other, table).drop(columns=list(matches), errors="ignore") for table in _TABLES.values()
    }
    for name, match in matches.items():
        tables[_TABLES[ours[name].role]][name] = _converted(ours[name], other, match)
    labels = {**other.labels, **{name: ours[name].label for name in matches}}
    timing = {name: when for name, when in other.timing.items() if name not in matches}
    timing |= {name: when for name, match in matches.items() if (when := other.timing.get(match.column or ""))}
    # Its own recipes may read a column that is replaced, so what they gave is kept as plain columns.
    return replace(other, **tables, labels=labels, timing=timing, derived=())


def _converted(ours: Values, other: Cohort, match: Match) -> Floats | pd.Categorical:
    if match.column is None:
        return ours.as_stored(np.full(len(other.day), np.nan))
    theirs = values_of(other, match.column)
    is_recorded = getattr(other, _TABLES[theirs.role])[match.column].notna().to_numpy()
    values = np.where(is_recorded, theirs.by_visit, np.nan)
    if not _goes_by_level(ours, theirs, match):
        return (values * _factor(ours, theirs, match)).round(12)  # 7.1 cm is 71 mm, on the same side of a cutoff
    meant = [match.levels.get(level, level) for level in levels_of(theirs)]
    levels = pd.Series(values).map(dict(zip(theirs.distinct.tolist(), meant, strict=True)))
    if ours.kind == "category":
        return pd.Categorical(levels, list(dict.fromkeys([*ours.levels, *meant])))
    return np.asarray(levels.map({level: float(level) for level in own_levels(ours)}), np.float64)


def _goes_by_level(ours: Values, theirs: Values, match: Match) -> bool:
    return bool(match.levels) or "category" in (ours.kind, theirs.kind)


def _factor(ours: Values, theirs: Values, match: Match) -> float:
    if _goes_by_level(ours, theirs, match):
        return 1.0
    factor = match.factor or unit_factor(ours, theirs)
    if factor is None:
        raise DataError(
            f"{ours.label.text} is in {ours.label.unit} for the model, and in {theirs.label.unit} in the other cohort. "
            "Give the factor that its numbers must be multiplied by: 1 if the units are the same."
        )
    return factor


def _cautions(ours: Values, other: Cohort, match: Match) -> Iterator[str]:
    """It raises for a match that cannot work."""
    label = ours.label.text
    if match.column is None:
        yield f"{label} was not recorded in this cohort, so it counts as unknown for everyone."
        return
    theirs = values_of(other, match.column)
    if theirs.kind == "date" or (_goes_by_level(ours, theirs, match) and not has_levels(ours, theirs)):
        holds = {"date": "dates", "number": "amounts", "category": "levels"}
        raise DataError(f"{label} cannot be matched with “{theirs.label.text}”, which holds {holds[theirs.kind]}.")
    if has_levels(ours, theirs):
        yield from _level_cautions(ours, theirs, match)
    if _goes_by_level(ours, theirs, match):
        return
    factor = _factor(ours, theirs, match)
    if factor != 1:
        yield f"{label} was multiplied by {factor:g}, to be in {ours.label.unit or 'the unit of the model'}."
    medians = ours.typical, theirs.typical * factor
    are_amounts = not ours.is_discrete and all(0 < median < np.inf for median in medians)
    if are_amounts and max(medians) > _FAR_APART * min(medians):
        here, there = map(formatting.amount, medians)
        yield f"The median of {label} is {there}, against {here} for the model. Check that the units are the same."


def _level_cautions(ours: Values, theirs: Values, match: Match) -> Iterator[str]:
    own, present = own_levels(ours), levels_of(theirs)
    if wrong := [meant for meant in match.levels.values() if meant not in own]:
        raise DataError(f"{ours.label.text} has no level “{wrong[0][:60]}”. It has {formatting.short_listing([*own])}.")
    is_new = [match.levels.get(level, level) not in own for level in present]
    new = (
        formatting.short_listing([f"“{words}”" for words in compress(present.values(), is_new)]) if any(is_new) else ""
    )
    if new and _goes_by_level(ours, theirs, match):
        yield f"Levels of {ours.label.text} that the model never saw count as unknown: {new}."
    elif new and np.isin(theirs.by_visit, theirs.distinct[is_new]).mean() > _STRAY:
        yield f"{ours.label.text} has codes that the model never saw: {new}. Check that both cohorts code it alike."
