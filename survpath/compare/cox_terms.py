"""A column as the terms of a Cox table: uncut, per doubling, or as the map cuts it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from survpath import formatting
from survpath.cohort.column_values import values_of
from survpath.cohort.group import Group
from survpath.compare.adjustment import levels_in_order, reference_level
from survpath.compare.covariates import Covariate, covariate
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.card import LaterGap, gap_line, lines_met
from survpath.paths.risk.model import RiskMap
from survpath.paths.rules import apply_rules
from survpath.stats.arrays import Bools, Floats
from survpath.stats.design import log_offset


class Term(NamedTuple):
    """A row of the table: the patients that it counts, and its column in the models. A reference has none."""

    label: str
    among: Bools
    x: Floats | None
    is_gap: bool = False


@dataclass(frozen=True, eq=False)
class Predictor:
    """One column's terms. So many patients' gaps took an earlier value, and so many the typical one."""

    name: str
    label: str
    terms: tuple[Term, ...]
    n_earlier: int
    n_filled: int
    has_levels: bool
    is_cut: bool = False

    @property
    def columns(self) -> list[Floats]:
        return [term.x for term in self.terms if term.x is not None]


def uncut(name: str, group: Group, *, per_doubling: bool) -> Predictor:
    """Gaps are handled as in an adjusted comparison."""
    each = covariate(name, [group])
    column, label = each.column, each.column.label.text
    if per_doubling and (column.is_discrete or column.kind == "date"):
        raise DataError(f"{label} is not an amount, so it has no ratio per doubling.")
    gaps = int((_took_earlier(name, group) & ~each.apart).sum()), each.n_filled
    if not column.is_discrete:
        return Predictor(name, label, _amount(each, per_doubling=per_doubling), *gaps, has_levels=False)
    words = {level: "Unknown" if math.isinf(level) else column.brief(level) for level in levels_in_order(each)}
    if list(words.values()).count("Unknown") > 1:
        words[math.inf] = "Left blank"
    return Predictor(name, label, _levels(each.values, words, group.event, math.inf), *gaps, has_levels=True)


def as_cut(name: str, group: Group, model: Map) -> Predictor | None:
    """By the map's own rule or row of the card, with its handling of gaps; None if it has none for this column."""
    cohort = group.cohort
    if isinstance(model, SurvivalPath) and (rule := next((r for r in model.rules if r.variable == name), None)):
        codes, fills = apply_rules([rule], cohort, group.rows)[:, 0].astype(np.float64), rule.fills
        words = {code: model.phrases.side(rule, int(code)) for code in np.unique(codes).tolist()}
        label, gap = cohort.label(name).text, None if fills else rule.last_branch
    elif isinstance(model, RiskMap):
        items = (item for item in model.card.items if item.moment == "now" and not isinstance(item, LaterGap))
        item = next((item for item in items if item.variable == name), None)
        if item is None:
            return None
        codes, fills = lines_met(item, cohort)[group.rows].astype(np.float64), item.unknown != "apart"
        lines, label = model.phrases.lines(item), model.phrases.finding(item)
        words = {code: lines[int(code)] for code in np.unique(codes).tolist()}
        gap = None if fills else gap_line(item)
    else:
        return None
    unknown = np.isnan(values_of(cohort, name).by_visit)
    if name in cohort.undefined:  # those have a level of their own
        unknown &= ~cohort.undefined[name]
    gaps = int(_took_earlier(name, group).sum()), int(unknown[group.rows].sum()) if fills else 0
    return Predictor(name, label, _levels(codes, words, group.event, gap), *gaps, has_levels=True, is_cut=True)


def _took_earlier(name: str, group: Group) -> Bools:
    cohort = group.cohort
    if name not in cohort.variables:
        return np.zeros(len(group), np.bool_)
    return np.asarray(cohort.variables[name].isna().to_numpy() & ~np.isnan(values_of(cohort, name).by_visit))[
        group.rows
    ]


def _levels(values: Floats, words: Mapping[float, str], event: Bools, gap: float | None) -> tuple[Term, ...]:
    among = {level: values == level for level in words}
    reference = reference_level(list(words), values, event)
    return tuple(
        Term(words[level], own, None if level == reference else own.astype(np.float64), level == gap)
        for level, own in among.items()
    )


def _amount(each: Covariate, *, per_doubling: bool) -> tuple[Term, ...]:
    column = each.column
    if not per_doubling:
        size, wording = each.step
        amount = Term(wording, ~each.apart, each.values / size)
    elif each.values.min() > 0:
        amount = Term("per doubling", ~each.apart, np.log2(each.values))
    elif each.values.min() == 0 < each.values.max():
        added = float(f"{log_offset(each.values[~each.apart]):.2g}")
        wording = f"per doubling, after adding {column.with_unit(formatting.number(added))}"
        amount = Term(wording, ~each.apart, np.log2(each.values + added))
    else:
        raise DataError(f"{column.label.text} has negative values or only zeros, so it has no ratio per doubling.")
    if not each.apart.any():
        return (amount,)
    middle = column.figure(each.middle) if column.kind == "date" else formatting.measurement(each.middle)
    label = f"unknown, against {column.with_unit(middle)}"
    return amount, Term(label, each.apart, each.apart.astype(np.float64), is_gap=True)
