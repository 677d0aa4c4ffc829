"""Hazard ratios between groups, crude or adjusted, as the rows of a forest plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from survpath import text
from survpath.compare import cells
from survpath.compare.covariates import Covariate, covariate, filled_gaps, level_words
from survpath.compare.lineup import Lineup
from survpath.paths.phrases import hazard_ratio
from survpath.stats.arrays import Bools, Floats
from survpath.stats.cox import HazardRatio, cox, wald_ratio
from survpath.stats.cox_residuals import NO_TEST, ChiSquared, clustered_covariance, proportional_hazards_test

DEATHS_PER_TERM = 10  # with fewer, a Cox model's ratios are unstable


@dataclass(frozen=True)
class ForestRow:
    """`group` is the group's position, or None for a covariate. A reference row has no `ratio`."""

    section: str
    label: str
    n: int
    deaths: int
    ratio: HazardRatio | None
    group: int | None = None
    selected: bool = False

    @property
    def words(self) -> str:
        return "1 (reference)" if self.ratio is None else hazard_ratio(self.ratio)


@dataclass(frozen=True, eq=False)
class Forest:
    """One Cox model. If there is none, `withheld` says why and there are no rows.

    `proportional` tests that the groups' ratios hold steady over time.
    """

    rows: tuple[ForestRow, ...] = ()
    proportional: ChiSquared = NO_TEST
    clustered: bool = False
    cautions: tuple[str, ...] = ()
    withheld: str = ""

    def of_group(self, index: int) -> HazardRatio | None:
        return next((row.ratio for row in self.rows if row.group == index), None)

    @property
    def check(self) -> str:
        """The proportional-hazards check in a sentence, or why there are no ratios."""
        if self.withheld:
            return f"There are no hazard ratios: {self.withheld}."
        if not self.proportional.df:
            return "Whether the hazard ratios hold steady over time could not be checked."
        result = f"(proportional-hazards test, {text.p_equals(self.proportional.p)})"
        if self.proportional.p < 0.05:
            return f"The hazard ratio changes over time {result}, so it is an average: see the restricted mean."
        return f"There is no clear sign that the hazard ratio changes over time {result}."

    @property
    def table(self) -> pd.DataFrame:
        def p(row: ForestRow) -> str:
            return cells.p_value(row.ratio.p if row.ratio else math.nan, selected=row.selected)

        rows = [(row.section, row.label, f"{row.n:,}", f"{row.deaths:,}", row.words, p(row)) for row in self.rows]
        return pd.DataFrame(rows, columns=["Factor", "Level", "Patients", "Deaths", "Hazard ratio (95% CI)", "p"])


@dataclass(frozen=True, eq=False)
class _Term:
    """A row before the fit. A reference has no `x`."""

    section: str
    label: str
    among: Bools
    x: Floats | None
    group: int | None = None


def forest(lineup: Lineup, adjust_for: Sequence[str] = ()) -> Forest:
    indices = lineup.estimable
    if obstacle := lineup.obstacle(indices):
        return Forest(withheld=obstacle)
    if indices[0] != lineup.reference:
        return Forest(withheld="the reference group has too few patients")
    stack = lineup.stack(indices)
    covariates = [covariate(name, [lineup.groups[index] for index in indices]) for name in adjust_for]
    terms = [
        _Term("Group", lineup.groups[index].name, among, among.astype(np.float64) if member else None, index)
        for member, index in enumerate(indices)
        for among in [stack.member == member]
    ]
    # Covariates go first in the model: if one merely restates the groups, it is the groups' ratio that is unknowable.
    adjusting = [term for each in covariates for term in _terms_of(each)]
    fitted = [term for term in (*adjusting, *terms) if term.x is not None]
    x = np.column_stack([term.x for term in fitted if term.x is not None])
    fit = cox(stack.time, stack.event, x)
    ratios = [fit.hazard_ratio(column) for column in range(len(fitted))]
    own = np.arange(len(fitted) - len(indices) + 1, len(fitted))
    # With one group confounded, the others' ratios may be against a mixture and not the reference.
    confounded = bool(adjusting) and any(ratios[column].status == "not estimable" for column in own)
    if confounded:
        ratios[own[0] :] = [HazardRatio("not estimable")] * len(own)

    if clustered := lineup.clustered(indices):
        variances = np.diag(clustered_covariance(stack.time, stack.event, x, fit, stack.patient)).tolist()
        ratios = [with_variance(ratio, variance) for ratio, variance in zip(ratios, variances, strict=True)]
    testable = not clustered and not confounded
    proportional = proportional_hazards_test(stack.time, stack.event, x, fit, own) if testable else NO_TEST

    ratio_of = dict(zip(fitted, ratios, strict=True))
    rows = tuple(
        ForestRow(
            term.section, term.label, int(term.among.sum()), int(stack.event[term.among].sum()), ratio_of.get(term),
            term.group, term.group is not None and lineup.selected([term.group, lineup.reference]),
        )
        for term in (*sorted(terms, key=lambda term: term.group or 0), *adjusting)
    )  # fmt: skip
    cautions = filled_gaps(covariates)
    if confounded:
        cautions.append("The variables adjusted for tell the groups apart exactly, so the groups have no ratio.")
    if (deaths := int(stack.event.sum())) < DEATHS_PER_TERM * len(fitted):
        counted = f"{text.count(deaths, 'death')} for {text.count(len(fitted), 'hazard ratio')}"
        cautions.append(f"With only {counted}, the {'adjusted ' if adjusting else ''}estimates are unstable.")
    return Forest(rows, proportional, clustered, tuple(cautions))


def with_variance(ratio: HazardRatio, variance: float) -> HazardRatio:
    """The same ratio with a robust interval. Identical groups leave no variance, and so no interval."""
    if ratio.status != "estimated":
        return ratio
    if not (variance > 1e-14 and 0 < ratio.value < math.inf):
        return HazardRatio("not estimable")
    return wald_ratio(math.log(ratio.value), math.sqrt(variance))


def _terms_of(each: Covariate) -> list[_Term]:
    section = each.column.label.text
    if not each.column.is_discrete:
        size, wording = each.step
        return [_Term(section, f"{section}, {wording}", np.ones(len(each.values), np.bool_), each.values / size)]
    return [
        _Term(section, level_words(each.column, level), among, among.astype(np.float64) if rank else None)
        for rank, level in enumerate(each.levels)
        for among in [each.values == level]
    ]
