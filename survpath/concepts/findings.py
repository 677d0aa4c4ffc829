"""Scale a cohort's columns into findings: a level, or a band between cuts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.conditions import Condition, all_in_words
from survpath.errors import DataError
from survpath.typed import read_number

MAX_CUTS = 19
Bands = Mapping[str, float | Iterable[float]]


@dataclass(frozen=True)
class Finding:
    """What a patient has or lacks: one condition, or the two that bound a middle band."""

    conditions: tuple[Condition, ...]
    words: str = field(compare=False)

    @property
    def column(self) -> str:
        """The cohort's column that the finding is about."""
        return self.conditions[0].column

    @property
    def key(self) -> str:
        """Such as "Age>50&Age<=70". It says who has the finding, so a link never changes meaning."""
        return "&".join(map(_key_of, self.conditions))


def checked_columns(cohort: Cohort, given: Iterable[str] | None) -> list[str]:
    """By default the variables. Other columns than those and the treatments may give away the outcome."""
    usable = [*cohort.variables, *cohort.treatments]
    if given is None:
        given = list(cohort.variables)
    names = [given] if isinstance(given, str) else list(given)
    if unknown := [name for name in names if name not in usable]:
        raise DataError(
            f"Findings come from variables and treatments, never outcomes, and {unknown[0]!r:.60} is neither. "
            f"Choose from: {', '.join(map(repr, usable[:30]))}."
        )
    return [name for name in usable if name in names]


def checked_bands(cohort: Cohort, bands: Bands | None) -> dict[str, tuple[float, ...]]:
    """Each column's cuts, in rising order."""
    if bands is None:
        return {}
    if not isinstance(bands, Mapping):
        raise DataError("Bands give each column its cuts, as in {'Age': [50, 70]}.")
    checked_columns(cohort, bands)
    checked = {}
    for name, given in bands.items():
        column = values_of(cohort, name)
        if column.kind != "number":
            raise DataError(f"{column.label.text} holds levels, so it cannot be cut into bands.")
        cuts = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
        checked[name] = tuple(sorted({_as_cut(cut, column.label.text) for cut in cuts}))
        if not 0 < len(checked[name]) <= MAX_CUTS:
            raise DataError(f"Give {column.label.text} from 1 to {MAX_CUTS} cuts, such as 50 and 70.")
    return checked


def findings_of(cohort: Cohort, name: str, cuts: Sequence[float]) -> list[Finding]:
    """A band for each side of the cuts; with none, a finding for each level."""
    column = values_of(cohort, name)
    if not cuts:
        levels = [column.figure(code) if column.kind == "category" else code for code in column.distinct.tolist()]
        return [_single(Condition(name, "=", level), cohort) for level in levels]
    middle = []
    for low, high in pairwise(cuts):
        words = column.band(low, high)
        inside = [column.phrase(value) for value in column.distinct.tolist() if low < value <= high]
        bounds = Condition(name, ">", low), Condition(name, "<=", high)
        middle.append(Finding(bounds, formatting.listing(inside, "or") if column.is_discrete and inside else words))
    return [_single(Condition(name, "<=", cuts[0]), cohort), *middle, _single(Condition(name, ">", cuts[-1]), cohort)]


def in_words(findings: Sequence[Finding], cohort: Cohort, *, mid_sentence: bool = False) -> str:
    """Such as "Lesions > 3 and vascular invasion". A column with no label keeps its name as typed."""
    parts: list[str] = []
    for each in findings:
        is_mid_sentence = mid_sentence or bool(parts)
        is_labelled = each.column in cohort.labels
        parts.append(formatting.mid_sentence(each.words) if is_mid_sentence and is_labelled else each.words)
    return formatting.listing(parts)


def key_in_words(key: str, cohort: Cohort) -> str:
    """For a finding that is no longer on offer; a key that cannot be read stays as it is."""
    try:
        parts = [re.fullmatch(r"(.+?)(<=|>|=)(.+)", part) for part in key.split("&")]
        return all_in_words([Condition(*part.groups()) for part in parts if part], cohort) or key
    except DataError:
        return key


def _single(condition: Condition, cohort: Cohort) -> Finding:
    return Finding((condition,), condition.words(cohort))


def _key_of(condition: Condition) -> str:
    value = str(condition.value)
    if isinstance(condition.value, float):
        value = value.removesuffix(".0")
    return f"{condition.column}{condition.operator}{value}"


def _as_cut(given: object, label: str) -> float:
    try:
        return read_number(str(given))
    except DataError:
        raise DataError(f"{label} cannot be cut at {given!r:.40}. Give a number, such as 50 or 1.5.") from None


def loosely(words: str) -> str:
    """For matching what was typed to a finding's words."""
    return "".join(words.casefold().replace("≤", "<=").split())
