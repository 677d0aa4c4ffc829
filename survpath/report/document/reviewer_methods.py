"""The methods behind the account of follow-up, the Cox tables and the sensitivity of the forks."""

from collections.abc import Sequence
from importlib.metadata import version

from survpath import formatting
from survpath.cohort.closing_date import CLOSED_SHARE, closing_of
from survpath.cohort.complete_cases import COMPLETE_CASE
from survpath.compare.cox_results import CoxTable
from survpath.compare.cox_table import FEWEST_EVENTS_A_TERM
from survpath.compare.follow_up import FACTORS
from survpath.paths.base import Map
from survpath.stats.gaps import COMMON_SHARE, FEWEST_GAPS
from survpath.validate.sensitivity import Sensitivity


def follow_up_methods(model: Map) -> list[str]:
    """The sentences of one paragraph."""
    closing, horizon, endpoint = closing_of(model.cohort), model.phrases.horizon, model.cohort.endpoint
    found = [
        "Missing values were counted as recorded, at the visits that the map used. Follow-up is described by its "
        f"reverse Kaplan-Meier median, and by the person-time observed up to {horizon} as a share of that expected "
        "with no censoring."
    ]
    if closing:
        found.append(
            f"The closing date was taken as that by which {CLOSED_SHARE:.0%} of follow-ups had ended. Clark's C is the "
            "share observed of the time up to then, and a patient censored more than "
            f"{formatting.duration(closing.grace)} before it counted as lost."
        )
        if closing.planned:
            found.append(closing.on_planned_end)
    else:
        found.append("With no calendar dates, every censored patient counted as lost.")
    factors = formatting.listing([f"{factor:g}" for factor in FACTORS])
    found.append(
        f"{endpoint.title} at {horizon} was estimated again with the hazard after loss at {factors} times that of the "
        "patients who stayed, and with every loss counted as an event."
    )
    return found


def cox_methods(results: Sequence[object]) -> list[str]:
    """One paragraph's sentences, for the Cox tables among the results."""
    fitted = [result for result in results if isinstance(result, CoxTable) and result.variables]
    return list(dict.fromkeys(sentence for result in fitted for sentence in _of_table(result)))


def sensitivity_methods(result: Sensitivity) -> str:
    """A paragraph."""
    periods = formatting.listing([formatting.measurement(period) for period in result.plan.periods])
    return (
        "Each fork was decided again for its own node, on the map's cutoffs, with one choice of analysis changed at a "
        f"time. With periods of {periods} days, the node's patients were taken at their next visit in the window due "
        "nearest to the fork. The other choices were complete cases only, the typical value for every gap, and the "
        f"other handlings of a missed visit. {COMPLETE_CASE}"
    )


def _of_table(result: CoxTable) -> list[str]:
    found = [
        f"Cox models (Efron's ties, Wald intervals) were fitted to the patients at {result.group.clock}, with time "
        "counted from that visit."
    ]
    if result.phrases.cohort.endpoint.competing:
        found.append("Competing events were censored, so the hazard ratios are cause-specific.")
    if any(not each.has_levels for each in result.variables):
        found.append("Uncut amounts entered as straight lines, or by their logarithm where the ratio is per doubling.")
    if any(each.is_cut for each in result.variables):
        found.append("Where stated, variables entered with the map's own cutoffs and handling of gaps.")
    if result.complete_cases:
        found.append(f"Where stated, only complete cases were used. {COMPLETE_CASE}")
    elif result.has_gaps:
        found.append(
            "In the Cox models a gap took the patient's latest earlier value, unless such gaps told the outcome. "
            f"Unknown values had a term of their own if there were at least {FEWEST_GAPS} and they were "
            f"{COMMON_SHARE:.0%} of all or told the outcome; otherwise they took the typical value."
        )
    if result.withheld:
        return [*found, f"No multivariable model was fitted with under {FEWEST_EVENTS_A_TERM} events for each term."]
    program = f", and was fitted with lifelines {version('lifelines')}" if result.fitted_by == "lifelines" else ""
    return [
        *found,
        f"The multivariable model held every variable listed, with no stepwise selection{program}.",
        "Proportional hazards were checked by Grambsch and Therneau's test against Kaplan-Meier time.",
    ]
