"""Read conditions as they are typed: "AFP>400 & Site=North|South"."""

import re

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.conditions import Condition
from survpath.errors import DataError

_OPERATOR = r"(?:>=|<=|!=|==|[<>=≤≥≠])"
_AND = r"(?:\s*&\s*|\s+and\s+)"


def columns_by_spelling(cohort: Cohort) -> dict[str, str]:
    """A column goes by its name or its label."""
    names = [*cohort.variables, *cohort.treatments, *cohort.extras]
    titles = {words: name for name in names for words in cohort.spellings(name)}
    return titles | {cohort.label(name).text: name for name in names} | {name: name for name in names}


def read_conditions(typed: list[str] | None, cohort: Cohort) -> tuple[Condition, ...]:
    """Columns are matched first, since their names may hold signs, "&" or "and"."""
    columns = columns_by_spelling(cohort)
    names = list(dict.fromkeys(columns.values()))
    column = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
    then = rf"\s*$|{_AND}(?=(?:{column})(?:\s*{_OPERATOR}|\s*$|{_AND}))"
    one = re.compile(rf"({column})(?:\s*({_OPERATOR})\s*([^\s<>=].*?|(?<=[= ])[<>].+?))?(?:{then})", re.DOTALL)
    conditions = []
    for whole in typed or []:
        rest = whole.strip()
        while True:
            found = one.match(rest)
            if not found:
                listed = ", ".join(map(repr, names[:30]))
                raise DataError(
                    f"{whole!r} cannot be read as a condition such as 'AFP>400'. The columns are: {listed}."
                )
            conditions.append(_condition(columns[found[1]], found[2], found[3], cohort).read(cohort))
            rest = rest[found.end() :]
            if not rest:
                break
    return tuple(conditions)


def _condition(name: str, operator: str | None, value: str | None, cohort: Cohort) -> Condition:
    column = values_of(cohort, name)
    if operator is None or value is None:
        if column.levels:
            raise DataError(f"{name!r} has levels. Choose one, as in {f'{name}={column.levels[0]}'!r}.")
        return Condition(name, ">", 0)
    values = [value] if value in column.levels else [part.strip() for part in value.split("|")]
    if len(values) == 1:
        return Condition(name, operator, values[0])
    if operator not in ("=", "==", "!=", "≠"):
        raise DataError(f"The condition on {name!r} lists several values, so it takes = or !=, not {operator}.")
    return Condition(name, "in" if operator.startswith("=") else "not in", values)
