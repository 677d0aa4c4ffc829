"""Check what `compare` was given: its groups, reference, columns and times."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.group import Group
from survpath.compare.comparability import by_precedence
from survpath.compare.specs import MAX_GROUPS
from survpath.errors import DataError
from survpath.paths.tree import Node


def checked_groups(groups: Iterable[Group | Node]) -> list[Group]:
    listed: list[Group | Node] = [groups] if isinstance(groups, Group | Node) else list(groups)
    given = [each.named_group if isinstance(each, Node) else each for each in listed]
    if not all(isinstance(group, Group) for group in given):
        raise DataError("Only Groups and nodes can be compared. Get them with survpath.groups_of(model, ['1A', '1B']).")
    if not 1 <= len(given) <= MAX_GROUPS:
        raise DataError(f"Choose from 1 to {MAX_GROUPS} groups to compare, not {len(given)}.")
    cohort = given[0].cohort
    if any(group.cohort is not cohort and group.cohort.digest != cohort.digest for group in given):
        raise DataError(
            "These groups come from different cohorts. Load them as one table, with a column for the source."
        )
    return given


def with_distinct_names(groups: list[Group]) -> tuple[Group, ...]:
    seen: Counter[str] = Counter()
    named = list(groups)
    for index in by_precedence(groups):
        name = groups[index].name
        seen[name] += 1
        if seen[name] > 1:
            named[index] = replace(groups[index], name=f"{name} ({seen[name]})")
    return tuple(named)


def reference_position(reference: int | str | None, groups: Sequence[Group]) -> int:
    if reference is None:
        return by_precedence(groups)[0]
    for index, group in enumerate(groups):
        if reference in (index, group.name):
            return index
    # A node also answers to its short name.
    short = [index for index, group in enumerate(groups) if reference and group.short_name == reference]
    if len(short) == 1:
        return short[0]
    names = formatting.listing([repr(group.name) for group in groups], "or")
    raise DataError(f"The reference {reference!r} is not one of the groups. Choose {names}, or a position from 0.")


def checked_columns(columns: Iterable[str], cohort: Cohort) -> tuple[str, ...]:
    names = (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns))
    for name in names:
        values_of(cohort, name)  # refuses a column that the cohort lacks
    return names


def checked_times(given: Iterable[float] | float) -> tuple[float, ...]:
    return tuple(checked_days(time, "times") for time in (given if isinstance(given, Iterable) else [given]))


def checked_days(value: object, setting: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise DataError(f"{setting} cannot be {value!r}: give a number of days above 0.")
    return float(value)
