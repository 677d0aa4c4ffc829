"""Readings of the follow-up that contradict nothing, and yet may well be wrong. Each is a question."""

import numpy as np

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.clocks import which_unit
from survpath.cohort.assembling.status import flags_in, says_status
from survpath.cohort.assembling.vocabulary import UNIT_DAYS, endpoint_in
from survpath.cohort.checking.other_columns import OtherColumns
from survpath.cohort.checking.timeline import FollowUp
from survpath.cohort.endpoint import CENSORED, DEATH, Kind
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import ORIGINS, STARTS, Options
from survpath.cohort.reading.questions import Ambiguity, Choice
from survpath.cohort.reading.table import as_category, listed
from survpath.formatting import count
from survpath.stats.arrays import Floats

FEWEST_PATIENTS = 20  # fewer say too little about what is usual
KINDS: dict[Kind, str] = {
    "overall": "Death",
    "cause-specific": "Death of one cause",
    "progression-free": "Progression or death",
    "relapse-free": "Relapse or death",
    "event-free": "Another event",
}
_SHORT = 250  # a longest follow-up of up to so many days is more often months
_A_FEW_WEEKS = 30  # days
_NOT_A_START = f"{vocabulary.BIRTH}|{vocabulary.DEATH}|{vocabulary.LAST_CONTACT}|{vocabulary.FOLLOW_UP}"


def ask_about_doubts(follow_up: FollowUp, others: OtherColumns, options: Options) -> None:
    """Raises the first Ambiguity, if there is one."""
    if others.n_patients < FEWEST_PATIENTS:
        return
    _check_origin(follow_up, others, options)
    _check_units(follow_up, others, options)
    _check_which_flag_it_is(follow_up, others, options)
    _check_that_it_is_death(follow_up, others, options)


def _check_units(follow_up: FollowUp, others: OtherColumns, options: Options) -> None:
    counting = follow_up.counting
    spans, totals = others.greatest(follow_up.day), others.greatest(follow_up.day + follow_up.time)
    if np.isnan(totals).all() or np.isnan(spans).all():
        return
    covered = np.nanquantile(spans, 0.9) / max(np.nanquantile(totals, 0.9), 1e-9)
    is_borne_out = covered > 0.25 and not follow_up.clock_is_assumed
    if counting and counting.is_assumed and np.nanmax(totals) <= _SHORT and not is_borne_out:
        doubt = f"Column {options.time!r} names no unit, and is at most {np.nanmax(totals):g}, which is few for days."
        raise which_unit(str(options.time), "unit", doubt)
    if follow_up.clock_is_assumed and covered < 1 / 7 and (spans > 0).mean() > 0.25 and np.nanmax(spans) <= _SHORT:
        doubt = f"Column {options.visit!r} names no unit, and as days its visits would span little of the follow-up."
        raise which_unit(str(options.visit), "visit_unit", doubt)


def _check_origin(follow_up: FollowUp, others: OtherColumns, options: Options) -> None:
    """Beside the visits may stand the date from which everything was meant to count."""
    counting = follow_up.counting
    if follow_up.visit_dates is None or not (follow_up.day > 0).any() or options.origin or options.time_from:
        return
    first, starts = others.least(follow_up.moment), _possible_starts(follow_up, others)
    if counting and counting.origin == "first_visit":
        tolerance = max(follow_up.tolerance, 3)
        differing = [name for name, start in starts.items() if (np.abs(start - first) > tolerance).mean() > 0.05]
        if fitting := [name for name in differing if _fits_as_well(follow_up, others, starts[name])]:
            raise Ambiguity(
                f"Column {options.time!r} may count from the first visit, or from {listed(fitting, 3)}. "
                f'Set {called("time_from")} to that column, or to "first_visit".',
                f"From when does {options.time} count?",
                "time_from",
                (*(Choice(name, name) for name in fitting[:7]), Choice("first_visit", ORIGINS["first_visit"])),
            )
    beginnings = [name for name in starts if others.says(name, vocabulary.BEGINNING)]
    for name in beginnings:
        earlier = int((first < starts[name] - _A_FEW_WEEKS).sum())
        if earlier > 0.05 * others.n_patients:
            raise Ambiguity(
                f"{count(earlier, 'patient')} have rows from long before {name!r}, when they could not yet die. "
                f'Set {called("origin")} to that column, or to "first_visit".',
                f"{count(earlier, 'patient')} have rows from long before {name}. Where does each path start?",
                "origin",
                (*(Choice(each, each) for each in beginnings[:7]), Choice("first_visit", STARTS["first_visit"])),
            )


def _possible_starts(follow_up: FollowUp, others: OtherColumns) -> dict[str, Floats]:
    """The dates that nearly every patient has, and that lie nearer their first visit than their end."""
    first, end = others.least(follow_up.moment), others.greatest(follow_up.moment + follow_up.time)
    starts = {}
    for name in others.dates:
        if others.says(name, _NOT_A_START) or endpoint_in(others.heading(name)):
            continue
        start = others.moments(name)
        if start is None or np.isnan(start).mean() > 0.1:
            continue
        is_a_birth = np.nanmedian(first - start) > 15 * UNIT_DAYS["years"]
        if not is_a_birth and (start < (first + end) / 2).mean() > 0.5:
            starts[name] = start
    return starts


def _fits_as_well(follow_up: FollowUp, others: OtherColumns, start: Floats) -> bool:
    assert follow_up.counting
    time = follow_up.time + np.append(start, np.nan)[others.patient] - follow_up.counting.start
    late = [others.greatest(each < -follow_up.tolerance).sum() for each in (time, follow_up.time)]
    return bool(late[0] <= late[1] + others.n_patients / 20) or follow_up.kind != "overall"


def _check_which_flag_it_is(follow_up: FollowUp, others: OtherColumns, options: Options) -> None:
    """Those followed longest are mostly censored. Where they mostly have a bare flag, it may be that of censoring."""
    name = options.event
    if name is None or options.event_value or others.says(name, vocabulary.DEATH) or says_status(others.table, name):
        return
    if flags_in(others.table, name) is None or follow_up.kind != "overall":
        return
    flagged = others.ever(follow_up.cause == DEATH)
    shortest, _, longest = np.array_split(flagged[np.argsort(others.greatest(follow_up.day + follow_up.time))], 3)
    by_chance = np.sqrt(2 * flagged.var() / len(longest))
    if longest.mean() - shortest.mean() > max(0.2, 3.3 * by_chance):
        codes = as_category(others.table.cells[name])
        counted = {code: int(others.ever(codes == code).sum()) for code in sorted(codes.cat.categories)}
        raise Ambiguity(
            f"Column {name!r} marks those who were followed longest, like a flag of censoring. "
            f"Set {called('event_value')} to the code of death.",
            f"Which values of {name} mean that the patient died?",
            "event_value",
            tuple(Choice(code, code, n) for code, n in counted.items()),
            several=True,
        )


def _check_that_it_is_death(follow_up: FollowUp, others: OtherColumns, options: Options) -> None:
    """Nobody is seen again, or followed on, after their death."""
    if follow_up.kind != "overall" or options.endpoint_kind or options.late_rows != "stop":
        return
    died = others.ever(follow_up.cause == DEATH)
    came_back = others.ever(follow_up.time < -_A_FEW_WEEKS - follow_up.tolerance)
    is_alive = others.ever(follow_up.cause == CENSORED)
    doubt = ""
    if came_back[died].sum() >= max(5, died.sum() / 10) and came_back[is_alive].sum() * 10 <= is_alive.sum():
        doubt = f"{count(int(came_back[died].sum()), 'patient')} have visits long after their event"
    elif longer := _longer_time(follow_up, others, died):
        doubt = f"{longer!r} often equals the survival time, but goes on after many of the events"
    if doubt:
        outcome = options.event or options.death_date
        raise Ambiguity(
            f"{doubt}, so {outcome!r} may not record deaths. Set {called('endpoint_kind')} to {listed(KINDS)}.",
            f"{doubt}. What does {outcome} record?",
            "endpoint_kind",
            tuple(Choice(kind, words) for kind, words in KINDS.items() if kind != "cause-specific"),
        )


def _longer_time(follow_up: FollowUp, others: OtherColumns, died: np.ndarray) -> str | None:
    """Such as overall survival, beside a time to progression under a header that does not say so."""
    if (counting := follow_up.counting) is None or not others.constants:
        return None
    stated = others.greatest(follow_up.time + follow_up.moment - counting.start) / UNIT_DAYS[counting.unit]
    for name in filter(others.is_numeric, others.constants):
        excess = others.numbers(name) - stated
        is_same, is_longer = np.abs(excess) < 1e-6, excess > 1e-6
        is_a_later_end = is_same[died].any() and is_same.mean() > 0.15 and (is_same | is_longer).mean() > 0.98
        if is_a_later_end and is_longer[died].sum() >= max(5, died.sum() / 10):
            return name
    return None
