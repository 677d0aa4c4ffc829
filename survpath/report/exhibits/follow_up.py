"""The completeness of a map's follow-up, and the bounds that losses put on its survival."""

import math
from typing import Any

from survpath import formatting, tables
from survpath.compare.follow_up import FACTORS, FollowUp, GroupFollowUp
from survpath.compare.wording import deaths_column, died, survival_column
from survpath.report.exhibits.base import Exhibit
from survpath.tables import Column, Table

_NO_DATES = (
    "The visits have no calendar dates, so patients who were lost cannot be told from those who were still followed "
    "when the study closed."
)


def completeness(found: FollowUp) -> Exhibit:
    """A row for all the patients, and one for each side of the first fork."""
    horizon, endpoint = found.phrases.horizon, found.phrases.cohort.endpoint
    columns = [
        Column("group", "Group"),
        Column("patients", "Patients", tables.COUNT),
        deaths_column(endpoint),
        Column("follow_up_days", "Median follow-up, months (95% CI)", tables.MEDIAN_CI),
        Column("clarks_c", "Time observed up to closing (Clark's C)", tables.SHARE),
        Column("person_time_rate", f"Time observed up to {horizon}", tables.SHARE),
        Column("censored_early", f"Censored before {horizon}", tables.COUNT_AND_SHARE),
        Column("lost_early", "Of them lost", tables.COUNT),
        Column("lost", "Lost at any time", tables.COUNT_AND_SHARE),
    ]
    table = Table(columns, map(_completeness_row, (found.everyone, *found.sides)))
    if not found.closing:
        table = table.without("clarks_c", "lost_early", "lost")
    caption = [
        f"Time observed up to {horizon} is a share of the person-time expected had nobody been censored.",
        who_was_lost(found),
        *_clock(found),
    ]
    return Exhibit("Completeness of follow-up", table, " ".join(caption))


def bounds(found: FollowUp) -> Exhibit:
    """Survival at the horizon, as estimated and under ever worse fates for those lost."""
    horizon, endpoint = found.phrases.horizon, found.phrases.cohort.endpoint
    lost = "Lost" if found.closing else "Censored"
    columns = [
        Column("group", "Group"),
        Column("lost_early", f"{lost} before {horizon}", tables.COUNT_AND_SHARE),
        survival_column(endpoint, horizon),
        *(
            Column(f"survival_at_{factor:g}_times", f"At {factor:g} times the hazard", tables.SHARE)
            for factor in FACTORS
        ),
        Column("worst_case", "Worst case", tables.SHARE),
    ]
    rows = []
    for each in (found.everyone, *found.sides):
        figures = _estimates(each, each.survival, *each.bounds, each.worst_case)
        rows.append([each.group.name, _share(each, each.lost_early), *figures])
    caption = [
        "The usual estimate assumes that those lost had the same hazard as those who stayed in their group. The next "
        f"columns multiply that hazard, and in the worst case each {died(endpoint)} on the day of last contact.",
        "" if found.closing else "With no calendar dates, everyone censored counts as lost, which is pessimistic.",
        found.order_finding,
        *_clock(found),
    ]
    title = f"{endpoint.title} if those lost had fared worse"
    return Exhibit(title, Table(columns, rows), " ".join(filter(None, caption)))


def who_was_lost(found: FollowUp) -> str:
    """The rule, or why there is none."""
    if not found.closing:
        return _NO_DATES
    rule = (
        f"The study is taken to have closed in {found.closing.month}, judging by the last contacts. A censored patient "
        f"counts as lost if their last contact was more than {formatting.duration(found.closing.grace)} before then."
    )
    return f"{rule} {found.closing.on_planned_end}".strip()


def _completeness_row(each: GroupFollowUp) -> list[Any]:
    group = each.group
    rate = tables.Withheld(formatting.NOT_FOLLOWED) if math.isnan(each.person_time_rate) else each.person_time_rate
    return [
        group.name,
        len(group),
        group.curve.n_events,
        *_estimates(each, each.median, each.clarks_c, rate),
        _share(each, each.censored_early),
        each.lost_early,
        _share(each, each.lost),
    ]


def _clock(found: FollowUp) -> list[str]:
    """Only a fork after the first slice has another clock than the whole cohort's."""
    clocks = {side.group.clock for side in found.sides} - {found.everyone.group.clock}
    return [f"The nodes count from {clock}." for clock in clocks]


def _estimates(each: GroupFollowUp, *values: Any) -> list[Any]:
    return [tables.TOO_FEW] * len(values) if each.group.is_small else list(values)


def _share(each: GroupFollowUp, n: int) -> tuple[int, float]:
    return tables.count_and_share(n, len(each.group), with_share=not each.group.is_small)
