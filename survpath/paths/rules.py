"""How a variable's value at a visit, gaps included, picks a branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.known import latest_known
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Codes, Floats, Ints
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
        column = cohort.variables[self.variable]
        if column.dtype != np.float64 and column.notna().any():
            raise DataError(f"The column {self.variable!r} holds text, but this map cuts it as a number.")
        values = column.to_numpy(np.float64)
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
        column = cohort.variables[self.variable]
        if not isinstance(column.dtype, pd.CategoricalDtype):
            if column.notna().any():
                raise DataError(f"The column {self.variable!r} holds numbers, but this map splits it by its levels.")
            return np.full(len(column), np.nan)
        branch = {level: index for index, levels in enumerate(self.branches) for level in levels}
        by_code = [branch.get(level, np.nan) for level in column.cat.categories]
        return np.asarray(np.array([*by_code, np.nan])[column.cat.codes.to_numpy()])

    @property
    def fill_branch(self) -> int:
        return next(index for index, levels in enumerate(self.branches) if self.fill in levels)


Rule = Cutoff | Levels


class Coded(NamedTuple):
    """For each row asked for and each rule: the branch, and whether a gap took an earlier value or the typical one."""

    codes: Codes
    from_earlier: Bools
    from_typical: Bools


def apply_rules(rules: Sequence[Rule], cohort: Cohort, rows: Ints) -> Coded:
    shape = len(rows), len(rules)
    coded = Coded(np.empty(shape, np.int8), np.zeros(shape, np.bool_), np.zeros(shape, np.bool_))
    for j, rule in enumerate(rules):
        every_visit = rule.branch_of(cohort)
        branch = every_visit[rows]
        if (gap := np.isnan(branch)).any():
            branch = latest_known(cohort, every_visit)[rows]
            coded.from_typical[:, j] = never_known = np.isnan(branch)
            coded.from_earlier[:, j] = gap & ~never_known
            branch[never_known] = rule.fill_branch
        coded.codes[:, j] = branch
    return coded
