"""The terms by which a Cox model adjusts for a column, and the ratios that describe them.

A straight line through a skewed or stepwise confounder leaves much of it in, so an amount may enter as a curve.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from survpath import formatting
from survpath.cohort.column_values import Values
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.compare.comparability import Stack
from survpath.compare.covariates import Covariate, level_words
from survpath.stats.arrays import Bools, Floats
from survpath.stats.cox import cox
from survpath.stats.design import indicators, score_scale

DEATHS_PER_TERM = 10  # with fewer, a Cox model's ratios are unstable
_MOST_BENDS = 20
_FEWEST_IN_GAPS = 5
_CLEAR_STEP = 3.0  # standard errors
_SHOWN_CENTILES = (0.1, 0.9)


@dataclass(frozen=True, eq=False)
class Contrast:
    """A row before the fit: the change in its column's terms that its ratio is for. A reference has none."""

    label: str
    among: Bools
    change: Floats | None


@dataclass(frozen=True, eq=False)
class Terms:
    """One column in the model; `x` has shape (patients, terms).

    With `known_only`, the groups have ratios of their own among its gaps, so that those shown are for the rest.
    """

    covariate: Covariate
    x: Floats
    contrasts: tuple[Contrast, ...]
    curved: bool = False
    known_only: bool = False


def terms_for(covariates: Sequence[Covariate], stack: Stack) -> list[Terms]:
    """Each amount is judged with the others straight, so that the order of the columns changes nothing."""
    straight = [_levels(each, stack.event) if each.column.is_discrete else _line(each) for each in covariates]
    deaths = int(stack.event.sum())
    spare = deaths // DEATHS_PER_TERM - sum(each.x.shape[1] for each in straight) - int(stack.member.max())
    # What a curve misses of a step must shrink as fast as the interval does.
    most = max(1, min(round(math.sqrt(deaths) / 2), _MOST_BENDS, spare))

    def survival_aic(position: int, own: Terms) -> float:
        parts = [*straight[:position], own, *straight[position + 1 :]]
        x = np.column_stack([*(each.x for each in parts), stack.indicators])
        # A curve is harder to read than a line, so it costs one term more.
        return float(2 * (x.shape[1] + own.curved) - 2 * cox(stack.time, stack.event, x).loglik)

    def best_shape(position: int, each: Covariate) -> tuple[int, float | None]:
        """The bends that it needs, and the value above which it steps, if there is one."""
        if each.column.is_discrete or deaths < DEATHS_PER_TERM or len(np.unique(each.values)) < 3:
            return 0, None
        # The groups' own term would hide from the Cox model a step that their make-up shares.
        step = _step_in_make_up(each, stack)
        shapes = {bends: _curve(each, bends, step) for bends in sorted({1, math.ceil(most / 2), most})}
        if step is None:
            shapes = {0: straight[position]} | shapes
        best = min(shapes, key=lambda bends: survival_aic(position, shapes[bends]))
        # Once the ranks alone will not do, a few terms too many cost less than one too few.
        return most if best > 1 else best, step

    wanted = [best_shape(position, each) for position, each in enumerate(covariates)]
    within_gaps = [_groups_within_gaps(each, stack) for each in covariates]
    # The terms that are left after single bends, steps and gaps are shared among the amounts that need more.
    spare -= sum(bends == 1 for bends, _ in wanted)
    spare -= sum(step is not None for _, step in wanted)
    spare -= sum(x.shape[1] for x in within_gaps)
    n_needing_more = sum(bends > 1 for bends, _ in wanted)
    allowed = max(1, spare // max(1, n_needing_more))
    found = []
    for each, (bends, step), extra in zip(straight, wanted, within_gaps, strict=True):
        terms = _curve(each.covariate, min(bends, allowed), step) if bends else each
        found.append(replace(terms, x=np.column_stack([terms.x, extra]), known_only=bool(extra.size)))
    return found


def method(terms: Sequence[Terms]) -> str:
    """The adjusted model in words, for a caption and for a paper's methods."""

    def named(chosen: Sequence[Terms]) -> str:
        return formatting.short_listing([each.covariate.column.label.text for each in chosen])

    sentences = [f"The adjusted Cox model includes {named(terms)}."]
    if curved := [each for each in terms if each.curved]:
        sentences.append(
            f"{named(curved)} entered as {'a curve' if len(curved) == 1 else 'curves'}, piecewise linear in normal "
            "scores and with a step where the groups' make-up has one. A curve's rows set a low and a high value "
            "against the median."
        )
    if apart := [each for each in terms if each.covariate.apart.any()]:
        sentences.append(f"Unknown values of {named(apart)} have a term of their own.")
    if known_only := [each for each in terms if each.known_only]:
        sentences.append(
            f"Patients cannot be made alike in what is unknown, so the groups' ratios are for those with a known value "
            f"of {named(known_only)}; the others have interaction terms."
        )
    return " ".join(sentences)


def _groups_within_gaps(each: Covariate, stack: Stack) -> Floats:
    """A gap may hide the very value that decided the group. Centred, these terms leave the gaps' own row an average."""
    if not each.apart.any():
        return np.empty((len(each.apart), 0))
    counts = stack.indicators[each.apart].sum(axis=0)
    member = stack.indicators[:, np.minimum(counts, each.apart.sum() - counts) >= _FEWEST_IN_GAPS]
    return np.asarray(each.apart[:, None] * (member - member[each.apart].mean(axis=0)))


def _step_in_make_up(each: Covariate, stack: Stack) -> float | None:
    """The value above which a group's share clearly jumps, as where a rule decides: a least-squares score test."""
    order = np.flatnonzero(~each.apart)[each.values[~each.apart].argsort()]
    values, member = each.values[order], stack.indicators[order]
    ends = np.flatnonzero(np.diff(values))
    if len(ends) < 3:  # a smooth curve already passes through three values
        return None
    score = np.interp(values, *score_scale(values))
    # The powers follow a share that rises smoothly and levels off, which is no step.
    smooth = np.linalg.qr(np.vander(score, min(4, len(ends))))[0]
    residual = member - smooth @ (smooth.T @ member)
    unexplained = np.maximum(ends + 1 - (smooth.cumsum(axis=0)[ends] ** 2).sum(axis=1), 1)
    z = np.abs(residual.cumsum(axis=0)[ends]) / np.outer(np.sqrt(unexplained), residual.std(axis=0) + 1e-9)
    return float(values[ends[z.max(axis=1).argmax()]]) if z.max() > _CLEAR_STEP else None


def levels_in_order(each: Covariate) -> list[float]:
    """Those present, in their natural order if they have one."""
    present, order = each.levels, each.column.natural_order
    return [float(level) for level in (*order, math.inf) if level in present] if order else present


def reference_level(levels: Sequence[float], values: Floats, event: Bools) -> float:
    """The first that can bear it: against one with no event, every ratio would be infinite."""
    among = ((level, values == level) for level in levels)
    return next((level for level, own in among if own.sum() >= FEWEST_FOR_ESTIMATES and event[own].any()), levels[0])


def _levels(each: Covariate, event: Bools) -> Terms:
    levels = levels_in_order(each)
    reference = reference_level(levels, each.values, event)
    others = [level for level in levels if level != reference]
    changes = dict(zip(others, np.eye(len(others)), strict=True))
    contrasts = (
        Contrast(level_words(each.column, level), each.values == level, changes.get(level)) for level in levels
    )
    return Terms(each, indicators(each.values, others), tuple(contrasts))


def _line(each: Covariate) -> Terms:
    size, wording = each.step
    return _amount(each, each.values[:, None] / size, {wording: np.ones(1)}, curved=False)


def _curve(each: Covariate, bends: int, step: float | None) -> Terms:
    """The amount itself, any step, and `bends` more terms: its normal score, then hinges at evenly spaced centiles."""
    recorded = each.values[~each.apart]
    distinct, scores = score_scale(recorded)
    steps = np.array([] if step is None else [step])
    knots = np.unique(np.quantile(recorded, np.arange(1, bends) / bends, method="nearest"))
    knots = knots[(knots > distinct[0]) & (knots < distinct[-1])]
    # So many values can tell apart only so many terms.
    knots = knots[: max(len(distinct) - 3 - len(steps), 0)]

    def terms_at(values: Floats) -> Floats:
        score = np.interp(values, distinct, scores)[:, None]
        hinges = np.maximum(score - np.interp(knots, distinct, scores), 0)
        return np.column_stack([values, score, values[:, None] > steps, hinges])

    middle = each.middle
    base = _rounded(each.column, middle)
    shown = [_rounded(each.column, float(np.quantile(recorded, share, method="nearest"))) for share in _SHOWN_CENTILES]
    shown = [value for value in shown if value != base]
    if not shown:  # nearly everyone has the one value
        shown = [float(value) for value in distinct[[0, -1]] if value != middle]
    changes = {
        f"{each.column.figure(value)} against {_with_unit(each.column, base)}": change
        for value, change in zip(shown, terms_at(np.array(shown)) - terms_at(np.array([base])), strict=True)
    }
    return _amount(each, terms_at(each.values), changes, curved=True)


def _amount(each: Covariate, x: Floats, changes: dict[str, Floats], *, curved: bool) -> Terms:
    name = each.column.label.text
    if not each.apart.any():
        contrasts = [Contrast(f"{name}, {wording}", ~each.apart, change) for wording, change in changes.items()]
        return Terms(each, x, tuple(contrasts), curved)
    contrasts = [Contrast(f"{name}, {words}", ~each.apart, np.append(change, 0)) for words, change in changes.items()]
    median = _with_unit(each.column, _rounded(each.column, each.middle))
    contrasts.append(Contrast(f"{name}, unknown against {median}", each.apart, np.append(np.zeros(x.shape[1]), 1)))
    return Terms(each, np.column_stack([x, each.apart]), tuple(contrasts), curved)


def _rounded(column: Values, value: float) -> float:
    """As `formatting.measurement` writes it, so that a row's ratio is for the very values that it names."""
    return value if column.kind == "date" else formatting.as_measured(value)


def _with_unit(column: Values, value: float) -> str:
    return column.with_unit(column.figure(value))
