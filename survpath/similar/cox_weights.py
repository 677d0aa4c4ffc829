"""The Cox-weighted distance: a variable counts for as much as it changes the hazard."""

import math

import numpy as np

from survpath import formatting
from survpath.cohort.column_values import Values, typical_value
from survpath.compare.covariates import Covariate
from survpath.similar.baselines import plain_terms
from survpath.similar.measure import Gradual, Measure, Tabled, Term
from survpath.similar.sample import Sample
from survpath.stats.arrays import Bools, Floats
from survpath.stats.cox import cox
from survpath.stats.design import indicators, levels_by_size
from survpath.stats.selection import Survival, cox_terms

_ENOUGH_COMPLETE = 0.8
_LARGEST_RATIO = 20  # stands in for a hazard ratio that diverges
_DIVERGING = {"infinite": 1.0, "zero": -1.0}


def cox_measure(sample: Sample) -> Measure:
    is_gap = np.isnan(sample.x)
    needs_filling = ~is_gap.all(axis=0) & ~sample.gaps_apart
    complete = ~np.asarray(is_gap[:, needs_filling].any(axis=1))
    rows = complete if complete.mean() >= _ENOUGH_COMPLETE else np.ones(len(sample), np.bool_)
    blocks = [_block(column, values) for column, values in zip(sample.columns, sample.x[rows].T, strict=True)]
    design = np.column_stack([*(block for _, block in blocks), is_gap[rows][:, sample.gaps_apart]])
    time, event = sample.group.time[rows], sample.group.event[rows]
    kept = cox_terms(list(design.T), Survival(time, event, np.zeros(len(time), np.int64)))
    too_many = f"{design.shape[1]:,} terms are too many for one Cox model of these patients"
    if design.size and not kept:
        note = f"{too_many}, and none clearly tells the outcome. So every variable counts alike."
        alike = np.ones(len(sample.names))
        return Measure(plain_terms(sample), "sum", alike, apart=sample.gaps_apart.astype(float), notes=(note,))
    coef, beta = np.zeros((2, design.shape[1]))
    coef[kept], beta[kept] = _coefficients(time, event, design[:, kept])

    terms: list[Term] = []
    coefficients: dict[tuple[str, float | None], float] = {}
    learned, diverging = [], []
    start = 0
    for j, (name, column) in enumerate(zip(sample.names, sample.columns, strict=True)):
        levels, block = blocks[j]
        own = slice(start, start + block.shape[1])
        start = own.stop
        if (np.isnan(coef[own]) & (beta[own] != 0)).any():
            diverging.append(column.label.text)
        if levels is None:
            weight = abs(beta[own].item())
            coefficients[name, None] = coef[own].item()
            terms.append(Gradual.over(weight, sample.known(j)))
            learned.append(weight)
        else:
            for level, value in _as_reported(column, sample.known(j), levels, coef[own]).items():
                coefficients[name, level] = value
            term = _levels_term(levels, np.append(0.0, beta[own])[: len(levels)])
            terms.append(term)
            learned.append(term.costs[-1, -1])
    apart = np.zeros(len(terms))
    apart[sample.gaps_apart] = np.abs(beta[start:])
    notes = _notes(sample, rows, complete, diverging)
    if len(kept) < design.shape[1]:
        notes += (f"{too_many}. It has the {len(kept):,} that most clearly tell the outcome; the rest count for 0.",)
    return Measure(tuple(terms), "sum", np.array(learned), apart=apart, notes=notes, coefficients=coefficients)


def _coefficients(time: Floats, event: Bools, design: Floats) -> tuple[Floats, Floats]:
    """The estimates, NaN where there is none; and the same with a finite stand-in for each NaN."""
    if not design.size:
        return np.zeros(design.shape[1]), np.zeros(design.shape[1])
    fit = cox(time, event, design)
    beta = fit.coef.copy()
    for j in np.flatnonzero(np.isnan(beta)).tolist():
        sign = _DIVERGING.get(fit.hazard_ratio(j).status, 0.0)
        beta[j] = sign * math.log(_LARGEST_RATIO) / (np.ptp(design[:, j]) or 1)
    return fit.coef, beta


def _as_reported(column: Values, values: Floats, levels: Floats, coef: Floats) -> dict[float, float]:
    """Each level's coefficient against the reference that Compare would take, which need not be the commonest."""
    by_level = dict(zip(levels.tolist(), [0.0, *coef.tolist()], strict=False))
    shown = Covariate(column, values[np.isin(values, levels)], 0).levels
    return {level: by_level[level] - by_level[shown[0]] for level in shown[1:]}


def _notes(sample: Sample, fitted_on: Bools, complete: Bools, diverging: list[str]) -> tuple[str, ...]:
    notes = []
    if sample.gaps_apart.any():
        named = formatting.short_listing([sample.columns[j].label.text for j in np.flatnonzero(sample.gaps_apart)])
        notes.append(f"In the Cox model, unknown is a value of its own for {named}.")
    other = "other " if notes else ""
    if not fitted_on.all():
        notes.append(
            f"The Cox model rests on the {fitted_on.sum():,} of {len(sample):,} patients with no {other}value missing."
        )
    elif not complete.all():
        notes.append(f"For the Cox model, {other}missing values took the typical one, as too many patients have some.")
    if diverging:
        named = formatting.short_listing(diverging)
        notes.append(f"The hazard ratio of {named} has no finite estimate, so it counts as {_LARGEST_RATIO}.")
    return tuple(notes)


def _block(column: Values, values: Floats) -> tuple[Floats | None, Floats]:
    """The levels, if any, and the model's columns. Against the commonest level, a rare one diverges alone."""
    if not column.is_discrete:
        return None, np.nan_to_num(values, nan=typical_value(values))[:, None]
    levels = levels_by_size(values)
    return levels, indicators(values, levels[1:])


def _levels_term(levels: Floats, beta: Floats) -> Tabled:
    order = levels.argsort()
    costs = np.zeros((len(levels) + 1,) * 2)
    costs[:-1, :-1] = np.abs(beta[order, None] - beta[order])
    farthest = costs.max(axis=0)  # the unknown costs the most that any level could
    costs[-1, :] = farthest
    costs[:, -1] = farthest
    costs[-1, -1] = costs.max()
    return Tabled(levels[order], costs)
