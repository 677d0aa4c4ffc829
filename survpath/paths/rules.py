"""How a variable's value at a visit, gaps included, picks a branch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.known import latest_known
from survpath.errors import DataError
from survpath.stats.arrays import Codes, Floats, Ints
from survpath.stats.roc import Roc


@dataclass(frozen=True, eq=False)
class Cutoff:
    """A number is high above `cutoff`. `roc` is the search that chose it, if one did."""

    variable: str
    cutoff: float
    fill: float
    roc: Roc | None = None

    @property
    def sides(self) -> tuple[str, ...]:
        return "low", "high"

    def meaning(self, branch: int) -> str:
        """All that decides who takes this branch."""
        return repr((self.variable, self.cutoff, branch))

    def branch_of(self, cohort: Cohort) -> Floats:
        """Each row's branch, NaN for a gap."""
        values = numbers(cohort, self.variable)
        return np.where(np.isnan(values), np.nan, values > self.cutoff)

    @property
    def fill_branch(self) -> int:
        return int(self.fill > self.cutoff)


@dataclass(frozen=True, eq=False)
class Levels:
    """A category's levels by branch. If levels were merged by their survival, `unmerged_p` tests them all apart."""

    variable: str
    branches: tuple[tuple[str, ...], ...]
    fill: str
    unmerged_p: float | None = None

    @property
    def sides(self) -> tuple[str, ...]:
        return tuple(" or ".join(levels) for levels in self.branches)

    def meaning(self, branch: int) -> str:
        return repr((self.variable, self.branches[branch]))

    def branch_of(self, cohort: Cohort) -> Floats:
        """Each row's branch; NaN for a gap, and for a level that the map has not seen."""
        return level_codes(cohort, self.variable, self.branches)

    @property
    def fill_branch(self) -> int:
        return next(index for index, levels in enumerate(self.branches) if self.fill in levels)


Rule = Cutoff | Levels


def numbers(cohort: Cohort, variable: str) -> Floats:
    column = _column(cohort, variable)
    if column.dtype != np.float64 and column.notna().any():
        raise DataError(f"The column {variable!r} holds text, but this map cuts it as a number.")
    return np.asarray(column.to_numpy(np.float64))


def level_codes(cohort: Cohort, variable: str, sets: Sequence[Sequence[str]]) -> Floats:
    """Which of the sets holds each row's level; NaN if none does."""
    column = _column(cohort, variable)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if column.notna().any():
            raise DataError(f"The column {variable!r} holds numbers, but this map splits it by its levels.")
        return np.full(len(column), np.nan)
    position = {level: index for index, levels in enumerate(sets) for level in levels}
    by_code = [position.get(level, np.nan) for level in column.cat.categories]
    return np.asarray(np.array([*by_code, np.nan])[column.cat.codes.to_numpy()])


def _column(cohort: Cohort, variable: str) -> pd.Series:
    if variable not in cohort.variables:
        raise DataError(f"This map uses {variable!r}, which the cohort's variables lack.")
    return cohort.variables[variable]


def apply_rules(rules: Sequence[Rule], cohort: Cohort, rows: Ints) -> Codes:
    """The branch of each row asked for, under each rule. A gap takes an earlier value, else the typical one."""
    codes = np.empty((len(rows), len(rules)), np.int8)
    for j, rule in enumerate(rules):
        every_visit = rule.branch_of(cohort)
        branch = every_visit[rows]
        if np.isnan(branch).any():
            branch = np.nan_to_num(latest_known(cohort, every_visit)[rows], nan=rule.fill_branch)
        codes[:, j] = branch
    return codes
