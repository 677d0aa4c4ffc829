"""Compare the survival and make-up of up to eight groups."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import pandas as pd

from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import Group
from survpath.compare import arguments, cautions, checks, comparison_tables, findings, summary
from survpath.compare.all_causes import AllCauses, with_any_cause
from survpath.compare.baseline import Baseline, baseline
from survpath.compare.comparability import GroupSet, Shared, without_shared
from survpath.compare.distribution import Distribution, distribution
from survpath.compare.ratios import Forest, forest
from survpath.compare.significance import Significance, pairwise, significance
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.paths.tree import Node
from survpath.stats.hazard import Hazard, smoothed_hazard
from survpath.stats.incidence import Incidence
from survpath.stats.kaplan_meier import Estimate
from survpath.stats.restricted_mean import restricted_mean_difference


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayable):
    """What `compare` returns. Each part is worked out on first use; times are in days.

    Whatever is given by group follows the order of `groups`. `given` has the groups as they were before any shared
    patients were left out. `summary_table` and its like hold text; `tables` has the same as numbers.
    """

    group_set: GroupSet
    times: tuple[float, ...]
    restricted_to: float
    adjust_for: tuple[str, ...]
    columns: tuple[str, ...]
    given: GroupSet
    endpoint: Endpoint
    distribution_of: str = ""  # a column whose distribution is shown with the rest
    as_counts: bool = False

    def __repr__(self) -> str:
        return f"<Comparison: {self.finding}>"

    @property
    def groups(self) -> tuple[Group, ...]:
        """The groups as they are compared."""
        return self.group_set.groups

    @property
    def reference(self) -> int:
        """The position of the group that ratios and differences are against."""
        return self.group_set.reference

    @property
    def undated(self) -> list[str]:
        """The treatments that define a group but may have come after its visit. With any, no survival is given."""
        return self.group_set.undated

    @cached_property
    def n_shared(self) -> int:
        """The patients in more than one of the groups as given."""
        return self.given.n_shared(range(len(self.groups)))

    @cached_property
    def different_slices(self) -> bool:
        """Whether the clocks start at different points in the illness."""
        return not self.group_set.same_point(range(len(self.groups)))

    @property
    def clock(self) -> str:
        """What time counts from, for an axis: "Months since …"."""
        clocks = {group.clock for group in self.groups if len(group)}
        return clocks.pop() if len(clocks) == 1 else "each group's own visit"

    @cached_property
    def summaries(self) -> tuple[summary.Summary, ...]:
        """What is read from each group's own curve."""
        withheld = bool(self.undated)
        return tuple(summary.summarise(each, self.times, self.restricted_to, withheld=withheld) for each in self.groups)

    @cached_property
    def overall(self) -> Significance:
        """One test across all the groups that are large enough."""
        if len(self.groups) == 1:
            return Significance((0,), withheld="there is only one group")
        return significance(self.group_set, self.group_set.estimable)

    @cached_property
    def pairs(self) -> tuple[Significance, ...]:
        """A test for each pair of groups, with Holm's correction."""
        return pairwise(self.group_set)

    @cached_property
    def ratios(self) -> Forest:
        """Crude hazard ratios against the reference."""
        return Forest(withheld=self.overall.withheld) if len(self.groups) == 1 else forest(self.group_set)

    @cached_property
    def adjusted(self) -> Forest:
        """Hazard ratios of the groups and of `adjust_for`, from one model; the crude ones if that is empty."""
        return forest(self.group_set, self.adjust_for) if self.adjust_for and len(self.groups) > 1 else self.ratios

    @cached_property
    def mean_differences(self) -> tuple[Estimate | None, ...]:
        """Each restricted mean less the reference's. None for the reference, and where no ordinary interval applies."""
        return tuple(map(self._mean_difference, range(len(self.groups))))

    def _mean_difference(self, index: int) -> Estimate | None:
        pair = [index, self.reference]
        if self.group_set.obstacle(pair) or not self.group_set.independent(pair):
            return None
        own, reference = (self.groups[each].curve for each in pair)
        return restricted_mean_difference(own, reference, self.restricted_to)

    @cached_property
    def hazards(self) -> tuple[Hazard | None, ...]:
        """Smoothed hazards; None for a group with too few patients or deaths."""
        return tuple(None if self.undated else smoothed_hazard(group.curve) for group in self.groups)

    @cached_property
    def incidence(self) -> dict[str, tuple[Incidence | None, ...]]:
        """Cumulative incidence by cause and group; empty unless the cohort has competing events."""
        return summary.incidences(self.groups) if self.all_causes else {}

    @cached_property
    def all_causes(self) -> "Comparison | None":
        """Where causes compete, the same comparison with each of them as an event."""
        if not self.endpoint.competing or self.undated:
            return None
        recounted = replace(self.group_set, groups=with_any_cause(self.groups))
        return replace(self, group_set=recounted, endpoint=AllCauses.beside(self.endpoint))

    @cached_property
    def baseline(self) -> Baseline:
        """How the groups differ in `columns` at the visit at which their clocks start."""
        return baseline(self.group_set, self.columns)

    def distribution(self, column: str) -> Distribution:
        """How a column's values are spread in each group."""
        return distribution(self.groups, column)

    @property
    def finding(self) -> str:
        """On the curves, and then on the adjusted model if there is one."""
        is_adjusted = self.adjust_for and len(self.groups) > 1 and not self.ratios.withheld
        return f"{self.survival_finding} {self._on_ratios}" if is_adjusted else self.survival_finding

    @cached_property
    def survival_finding(self) -> str:
        """On the curves, their test and the crude ratios."""
        found = findings.on_survival(self.group_set, self.overall, self.ratios, self.times, self.endpoint)
        if self.all_causes:
            every = self.all_causes
            on_all = findings.on_survival(every.group_set, every.overall, every.ratios, self.times, every.endpoint)
            found += f" {findings.counting_all(self.endpoint, on_all)}"
        return self.with_left_out(found)

    @property
    def ratio_finding(self) -> str:
        """On `adjusted`, which is what the forest plot draws."""
        return self.with_left_out(self._on_ratios)

    @property
    def _on_ratios(self) -> str:
        found = findings.on_ratios(self.group_set, self.adjusted, self.endpoint)
        if self.all_causes and self.adjusted.rows:
            found += f" {findings.counting_all(self.endpoint, self.all_causes._on_ratios)}"
        return found

    def with_left_out(self, finding: str) -> str:
        """A finding, after a sentence on any shared patients who were left out."""
        return f"{findings.on_left_out(self.group_set, self.given)} {finding}".lstrip()

    @property
    def cautions(self) -> list[str]:
        """What must stand beside `finding`."""
        return list(dict.fromkeys([*self.crude_cautions, *self.adjusted.cautions]))

    @property
    def crude_cautions(self) -> list[str]:
        """What must stand beside the curves and the unadjusted ratios."""
        unsteady = [self.ratios.check] if self.ratios.proportional.p < checks.CLEAR_P else []
        return [*self.common_cautions, *unsteady, *self.ratios.cautions]

    @property
    def member_cautions(self) -> list[str]:
        """What must stand beside anything about these groups: shared patients, different clocks and small sizes."""
        return cautions.on_members(self.group_set, self.given)

    @property
    def common_cautions(self) -> list[str]:
        """What must stand beside any figure of these groups' survival, adjusted or not."""
        return [*self.member_cautions, *cautions.on_survival(self.group_set, self.endpoint)]

    @property
    def summary_table(self) -> pd.DataFrame:
        """Each group's size, median, survival at `times`, restricted mean and follow-up, as text."""
        return comparison_tables.summary_table(self).to_text()

    @property
    def incidence_table(self) -> pd.DataFrame:
        """The cumulative incidence of each cause in each group at `times`, as text."""
        return comparison_tables.incidence_table(self).to_text()

    @property
    def pairwise_table(self) -> pd.DataFrame:
        """`pairs`, as text."""
        return comparison_tables.pairwise_table(self).to_text()

    @property
    def contrast_table(self) -> pd.DataFrame:
        """Each group against the reference, as text: hazard ratios, and the difference in restricted mean survival."""
        return comparison_tables.contrast_table(self).to_text()


def compare(
    groups: Iterable[Group | Node],
    *,
    times: Iterable[float] | float | None = None,
    restricted_to: float | None = None,
    reference: int | str | None = None,
    adjust_for: Iterable[str] = (),
    columns: Iterable[str] | None = None,
    shared: Shared = "count",
    across_slices: bool = False,
) -> Comparison:
    """Compare one to eight groups or nodes of one cohort, such as `groups_of(model, ["1A", "1B"])`.

    Parameters
    ----------
    times
        The days at which to read survival; by default 1, 3 and 5 years.
    restricted_to
        The day to which mean survival is taken; by default a round time that every group reaches.
    reference
        A group's position or name; by default the largest group with a death.
    adjust_for, columns
        The columns of the adjusted model, and those of the baseline table (by default variables and treatments).
    shared
        For patients in several groups: "count" them and give no test, "cluster" the errors by patient, or "exclude"
        them from every group but the one that they were in first.
    across_slices
        Test groups even if their clocks start at different slices.
    """
    given = arguments.with_distinct_names(arguments.checked_groups(groups))
    if shared not in get_args(Shared):
        raise DataError(f"shared cannot be {shared!r}. Choose 'count', 'cluster' or 'exclude'.")
    cohort = given[0].cohort
    kept = without_shared(given) if shared == "exclude" else given
    adjusting = arguments.checked_columns(adjust_for, cohort)
    listed = (*cohort.variables, *cohort.treatments) if columns is None else arguments.checked_columns(columns, cohort)
    group_set = GroupSet(kept, arguments.reference_position(reference, kept), shared, across_slices)
    days = summary.usual_times(kept) if times is None else arguments.checked_times(times)
    if restricted_to is None:
        until = summary.common_reach(kept)
    else:
        until = cohort.reading_day(arguments.checked_days(restricted_to, "restricted_to"))
    return Comparison(
        group_set,
        tuple(sorted(set(map(cohort.reading_day, days)))),
        until,
        adjusting,
        listed,
        replace(group_set, groups=given),
        cohort.endpoint,
    )
