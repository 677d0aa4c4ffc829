"""A level that few patients have may point to one of them, so a shared file does not name it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import per_cohort, values_of
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.paths.base import Map
from survpath.paths.phrases import Phrases
from survpath.paths.risk.card import Item, LevelPoints
from survpath.paths.rules import Levels, Rule

_RARE = "a rare value"


@per_cohort
def common_levels(cohort: Cohort, name: str) -> tuple[str, ...]:
    """Those that enough patients have. A derived variable's bands say nothing of any patient, so all of them count."""
    column = values_of(cohort, name)
    if any(derivation.name == name and derivation.cuts for derivation in cohort.derived):
        return column.levels
    known = ~np.isnan(column.by_visit)
    pairs = np.unique(column.by_visit[known].astype(np.int64) * cohort.n_patients + cohort.patient[known])
    patients = np.bincount(pairs // cohort.n_patients, minlength=len(column.levels))
    return tuple(level for level, n in zip(column.levels, patients, strict=True) if n >= FEWEST_FOR_ESTIMATES)


def level_keys(cohort: Cohort, name: str, levels: Sequence[str]) -> list[str | int]:
    """What the calculator knows them by: a common level by its name, and a rare one by a checksum of it."""
    common = common_levels(cohort, name)
    return [level if level in common else _checksum(level) for level in levels]


def shared_item(cohort: Cohort, item: Item) -> Item:
    """For its words only."""
    if not isinstance(item, LevelPoints):
        return item
    return item.model_copy(update={"levels": _named(cohort, item.variable, item.levels)})


def shared_phrases(model: Map) -> Phrases:
    """A risk map's nodes name no level, so it keeps its own."""
    if type(model.phrases) is not Phrases:
        return model.phrases
    return _SharedPhrases(model.cohort, model.settings, model.start)


def edits_without_rare_levels(model: Map, text: str) -> str:
    """An edit was worded when the map grew, and that of a fork lists the levels on each side."""
    shared = shared_phrases(model)
    for node in model.tree:
        if node.forced and isinstance(node.fork, Levels):
            said, safe = ("; ".join(map(phrases.rule, node.branches)) for phrases in (model.phrases, shared))
            text = text.replace(said, safe)
    return text


class _SharedPhrases(Phrases):
    def _word_side(self, rule: Rule, branch: int) -> str:
        if isinstance(rule, Levels):
            rule = replace(rule, branches=_named(self.cohort, rule.variable, rule.branches))
        return super()._word_side(rule, branch)


def _named(cohort: Cohort, name: str, sets: Sequence[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    common = common_levels(cohort, name)

    def shown(levels: Sequence[str]) -> tuple[str, ...]:
        kept = tuple(level for level in levels if level in common)
        return kept if len(kept) == len(levels) else (*kept, _RARE)

    return tuple(map(shown, sets))


def _checksum(level: str) -> int:
    """32-bit FNV-1a, as in `page/reading.js`."""
    value = 0x811C9DC5
    for byte in level.encode():
        value = (value ^ byte) * 0x01000193 % 2**32
    return value
