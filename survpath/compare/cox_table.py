"""Fit a paper's table of univariable and multivariable Cox models at one slice of a map."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from numbers import Integral

import numpy as np

from survpath import formatting
from survpath.cohort.column_values import values_of
from survpath.cohort.complete_cases import complete_visits
from survpath.cohort.group import Group
from survpath.cohort.treatment_timing import is_undated, undated_reason
from survpath.compare.checks import assignment, is_randomised
from survpath.compare.cox_models import Model
from survpath.compare.cox_results import CoxRow, CoxTable, CoxVariable
from survpath.compare.cox_terms import Predictor, as_cut, uncut
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.risk.model import RiskMap
from survpath.stats.arrays import Floats
from survpath.stats.cox import HazardRatio
from survpath.stats.cox_residuals import NO_TEST

MOST_VARIABLES = 50
MOST_BY_DEFAULT = 20
FEWEST_EVENTS = 10
FEWEST_EVENTS_A_TERM = 5


def cox_table(
    model: Map,
    slice: int = 1,
    variables: Sequence[str] = (),
    *,
    cut: bool = False,
    per_doubling: Sequence[str] = (),
    complete_cases: bool = False,
) -> CoxTable:
    """Cox models of the patients in one slice of a fitted map, on their values at that visit and counted from it.

    Parameters
    ----------
    variables
        Any columns, treatments among them. By default every variable or, of more than 20, those that the map uses.
    cut
        Enter each variable as the map cuts it, and not as a straight line or level by level.
    per_doubling
        Skewed amounts that enter by their logarithm, whether or not the others are `cut`.
    complete_cases
        Leave out the patients with a gap in any of the variables, in place of filling it or giving it a term.
    """
    if not isinstance(model, Map):
        raise DataError("A Cox table needs a fitted map, such as SurvivalPath().fit(cohort), for its slices.")
    present, doubled = _slice_of(model, slice), _listed(per_doubling)
    chosen = _listed(variables)
    names = chosen or usual_variables(model)
    _check_names(model, names, doubled)
    group = present
    if complete_cases:
        complete = complete_visits(model.cohort, names)[present.rows] & ~present.slices.carried[present.entries]
        group = present.subset(present.name, complete)
    table = CoxTable(model.phrases, group, len(present), (), cut, complete_cases)
    if reason := _why_no_models(group, names, complete_cases=complete_cases):
        return replace(table, withheld=reason)
    predictors = []
    for name in names:
        by_the_map = as_cut(name, group, model) if cut and name not in doubled else None
        predictors.append(by_the_map or uncut(name, group, per_doubling=name in doubled))
    nothing = Model.of(group.time, group.event, [])
    alone = tuple(_univariable(each, group, nothing) for each in predictors)
    table = replace(table, variables=alone, notes=_notes(model, slice, alone, were_chosen=bool(chosen)))
    if reason := _why_not_together(group, predictors):
        return replace(table, withheld=reason)
    return _with_multivariable(table, predictors, nothing)


def usual_variables(model: Map) -> list[str]:
    """Those of a table for which none are chosen."""
    names = list(model.cohort.variables)
    if len(names) <= MOST_BY_DEFAULT:
        return names
    return (_used_by(model) or names)[:MOST_BY_DEFAULT]


def _used_by(model: Map) -> list[str]:
    if isinstance(model, RiskMap):
        return model.card.variables
    return list(dict.fromkeys(node.fork.variable for node in model.tree if node.fork))


def _listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _slice_of(model: Map, number: int) -> Group:
    last = len(model.slice_sizes)
    if not isinstance(number, Integral) or not 1 <= number <= last:
        raise DataError(f"This map has {formatting.count(last, 'slice')}, so there is no slice {number!r} to model.")
    return Group("All", model.slices, model.slices.entries(number), model.phrases.visit(number))


def _check_names(model: Map, names: Sequence[str], doubled: Sequence[str]) -> None:
    cohort = model.cohort
    if len(names) > MOST_VARIABLES:
        raise DataError(f"A Cox table takes at most {MOST_VARIABLES} variables, not {len(names):,}.")
    for name in [*names, *doubled]:
        label = values_of(cohort, name).label.text  # refuses a column that the cohort lacks
        if is_undated(cohort, name):
            raise DataError(undated_reason(cohort, name))
        if name not in names:
            raise DataError(f"{label} is to enter per doubling, but is not among the table's variables.")


def _why_no_models(group: Group, names: Sequence[str], *, complete_cases: bool) -> str:
    if not names:
        return "This cohort has no variables to model."
    endpoint, events = group.cohort.endpoint, int(group.event.sum())
    if events >= FEWEST_EVENTS:
        return ""
    patients = formatting.count(len(group), "complete case" if complete_cases else "patient")
    return (
        f"At {group.clock} there {'is' if len(group) == 1 else 'are'} {patients} with {endpoint.count(events)}. "
        f"Cox models need at least {endpoint.count(FEWEST_EVENTS)}."
    )


def _why_not_together(group: Group, predictors: Sequence[Predictor]) -> str:
    terms = sum(bool(np.ptp(column)) for each in predictors for column in each.columns)
    events = int(group.event.sum())
    if not terms:
        return f"None of these variables varies among the patients at {group.clock}."
    if events >= FEWEST_EVENTS_A_TERM * terms:
        return ""
    return (
        f"There is no multivariable model: {group.cohort.endpoint.count(events)} can bear at most "
        f"{events // FEWEST_EVENTS_A_TERM} terms, and these variables have {terms}. Choose fewer variables."
    )


def _univariable(predictor: Predictor, group: Group, nothing: Model) -> CoxVariable:
    rows = tuple(
        CoxRow(term.label, int(term.among.sum()), int(group.event[term.among].sum()), term.x is None)
        for term in predictor.terms
    )
    alone = Model.of(group.time, group.event, predictor.columns)
    ratios = _shown(rows, alone.ratios)
    return CoxVariable(
        predictor.name,
        predictor.label,
        tuple(replace(row, univariable=ratio) for row, ratio in zip(rows, ratios, strict=True)),
        has_levels=predictor.has_levels,
        is_cut=predictor.is_cut,
        varies=any(np.ptp(column) for column in predictor.columns),
        n_earlier=predictor.n_earlier,
        n_filled=predictor.n_filled,
        univariable=alone.against(nothing) if any(ratios) else NO_TEST,
    )


def _shown(rows: Sequence[CoxRow], ratios: Sequence[HazardRatio]) -> list[HazardRatio | None]:
    """Each row's ratio, unless it or its reference has too few patients."""
    if any(row.is_reference and row.is_small for row in rows):
        return [None] * len(rows)
    remaining = iter(ratios)
    found = [None if row.is_reference else next(remaining) for row in rows]
    return [None if row.is_small else ratio for row, ratio in zip(rows, found, strict=True)]


def _with_multivariable(table: CoxTable, predictors: Sequence[Predictor], nothing: Model) -> CoxTable:
    time, event = table.group.time, table.group.event
    columns = [column for each in predictors for column in each.columns]
    together = Model.of(time, event, columns)
    ratios, concordance, fitted_by = together.reported()
    ends = accumulate(len(each.columns) for each in predictors)
    variables = []
    for variable, predictor, end in zip(table.variables, predictors, ends, strict=True):
        own = range(end - len(predictor.columns), end)
        shown = _shown(variable.rows, ratios[own.start : end])
        if not any(shown):
            variables.append(variable)
            continue
        rows = tuple(replace(row, multivariable=ratio) for row, ratio in zip(variable.rows, shown, strict=True))
        others = [columns[j] for j in together.kept if j not in own]
        proportional = together.proportional(own)
        variables.append(
            replace(
                variable,
                rows=rows,
                multivariable=together.against(Model.of(time, event, others)),
                proportional=proportional,
                rises=together.rises(own.start) if len(own) == proportional.df == 1 else None,
                explained=together.explained(own),
                p_apart_from_gaps=_p_apart_from_gaps(predictor, shown, together, others),
            )
        )
    return replace(
        table,
        variables=tuple(variables),
        overall=together.against(nothing),
        proportional=together.proportional(range(len(columns))),
        concordance=concordance,
        fitted_by=fitted_by,
        _model=together,
    )


def _p_apart_from_gaps(
    predictor: Predictor, ratios: Sequence[HazardRatio | None], together: Model, others: Sequence[Floats]
) -> float | None:
    """That of the recorded values' lone ratio, as the table shows it, or else of all their terms."""
    gap = next((term for term in predictor.terms if term.is_gap), None)
    if gap is None:
        return None
    own = [ratio for term, ratio in zip(predictor.terms, ratios, strict=True) if term.x is not None and term is not gap]
    if gap.x is not None and len(own) == 1 and own[0] and own[0].status == "estimated":
        return own[0].p
    return together.against(Model.of(together.time, together.event, [*others, gap.among.astype(float)])).p


def _notes(model: Map, number: int, variables: Sequence[CoxVariable], *, were_chosen: bool) -> tuple[str, ...]:
    cohort, found = model.cohort, []
    if not were_chosen and len(variables) < len(cohort.variables.columns):
        which = "those that the map chose for their effect, so their ratios are flattered"
        found.append(
            f"Of {len(cohort.variables.columns):,} variables, these are {which if _used_by(model) else 'the first'}."
        )
    if any(each.is_cut for each in variables):
        found.append(
            "Where the map chose a cutoff or merged levels by these patients' outcomes, the ratio is flattered and its "
            "p is too small."
        )
    if treatments := [each.name for each in variables if each.name in cohort.treatments]:
        from_first_visit = number == 1 and not model.start
        if not (from_first_visit and is_randomised(cohort, treatments)):
            found.append(assignment(cohort, treatments, from_first_visit=from_first_visit))
    return tuple(found)
