"""Set the outcome against every other column that looks like a status or an end of follow-up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.columns import codes_of
from survpath.cohort.assembling.status import deaths_in, flags_in, says_status
from survpath.cohort.assembling.vocabulary import UNIT_DAYS, endpoint_in, units_in
from survpath.cohort.checking.doubts import FEWEST_PATIENTS
from survpath.cohort.checking.other_columns import OtherColumns
from survpath.cohort.checking.timeline import FollowUp
from survpath.cohort.endpoint import CENSORED, DEATH
from survpath.cohort.reading.options import ANY_DEATH, Options
from survpath.cohort.reading.questions import Ambiguity, Choice
from survpath.cohort.reading.table import is_text, listed
from survpath.formatting import count
from survpath.stats.arrays import Bools, Floats

_A_MONTH = 31  # days; ends of follow-up that are nearer agree


@dataclass(frozen=True)
class Rival:
    """What a column says of each patient: 1 for dead and 0 for alive, and when follow-up ended. NaN says nothing."""

    name: str
    died: Floats
    end: Floats


def reconciled(follow_up: FollowUp, others: OtherColumns, options: Options) -> tuple[FollowUp, list[str]]:
    """The follow-up as the trusted columns have it, and the rivals' names. A disagreement is a question."""
    if follow_up.kind != "overall":
        return follow_up, []
    rivals = list(_rivals(follow_up, others))
    follow_up = _with_one_status(follow_up, rivals, others, options)
    follow_up = _with_one_end(follow_up, rivals, others, options)
    _check_that_some_live(follow_up, others, options)
    return follow_up, [rival.name for rival in rivals]


def _with_one_status(follow_up: FollowUp, rivals: list[Rival], others: OtherColumns, options: Options) -> FollowUp:
    own = [name for name in (options.event, options.death_date) if name]
    speaking = {rival.name: rival for rival in rivals if not np.isnan(rival.died).all()}
    trusted = next((name for name in options.trust if name in (*own, *speaking, ANY_DEATH)), None)
    for rival in speaking.values():
        died, is_alive = (others.ever(follow_up.cause == cause) for cause in (DEATH, CENSORED))
        more, fewer = is_alive & (rival.died == 1), died & (rival.died == 0)
        if not (more | fewer).any():
            continue
        if trusted is None:
            raise _whose_status(own[0], rival.name, int(died.sum()), more, fewer, options)
        if trusted in (rival.name, ANY_DEATH):
            fewer &= trusted == rival.name
            cause = follow_up.cause.cat.set_categories(list({*follow_up.cause.cat.categories, DEATH, CENSORED}))
            cause = cause.mask(more[others.patient], DEATH).mask(fewer[others.patient], CENSORED)
            follow_up = _ending(replace(follow_up, cause=cause), np.where(more, rival.end, np.nan), others)
            changed = count(int((more | fewer).sum()), "patient")
            others.table.notes.append(f"The status of {changed} was taken from {rival.name!r}, against {own[0]!r}.")
    return follow_up


def _with_one_end(follow_up: FollowUp, rivals: list[Rival], others: OtherColumns, options: Options) -> FollowUp:
    own = [name for name in (options.time, options.last_contact, options.death_date) if name]
    for rival in rivals:
        end = others.greatest(follow_up.moment + follow_up.time)
        speaks = _spoken_for(rival, follow_up, others)
        differs = speaks & (np.abs(rival.end - end) > follow_up.tolerance + _A_MONTH)
        trusted = next((name for name in options.trust if name in (*own, rival.name)), None)
        if differs.any() and trusted is None:
            apart = np.median(np.abs(rival.end - end)[differs])
            doubt = f"{rival.name} and {own[0]} end the follow-up of {count(int(differs.sum()), 'patient')} differently"
            doubt += f", by {apart:,.0f} days as a rule."
            raise _which_to_trust(doubt, {name: f"Go by {name}" for name in (own[0], rival.name)}, options)
        if differs.any() and trusted == rival.name:
            follow_up = _ending(follow_up, np.where(speaks, rival.end, np.nan), others)
            others.table.notes.append(f"Ends of follow-up were taken from {rival.name!r}, against {own[0]!r}.")
    return follow_up


def _spoken_for(rival: Rival, follow_up: FollowUp, others: OtherColumns) -> Bools:
    """A date of death says nothing about the living, and one of last contact nothing about the dead."""
    if not np.isnan(rival.died).all():
        return others.ever(follow_up.cause == DEATH)
    return others.says(rival.name, vocabulary.DEATH) | others.ever(follow_up.cause == CENSORED)


def _ending(follow_up: FollowUp, end: Floats, others: OtherColumns) -> FollowUp:
    """With these ends, where they are known and leave the patient a visit."""
    end = np.where(end >= others.least(follow_up.moment), end, np.nan)[others.patient]
    return replace(follow_up, time=np.where(np.isnan(end), follow_up.time, end - follow_up.moment))


def _check_that_some_live(follow_up: FollowUp, others: OtherColumns, options: Options) -> None:
    """One date for death or last contact, under a header that names only the first, would have everybody die."""
    is_by_dates = options.event is None and options.death_date
    if not is_by_dates or options.trust or others.n_patients < FEWEST_PATIENTS or (follow_up.cause != DEATH).any():
        return
    statuses = [name for name in others.coded if name in others.constants][:6]
    offered = {name: f"No: {name} says who died" for name in statuses} | {str(options.death_date): "Yes, all died"}
    raise _which_to_trust(f"Every patient has a date in {options.death_date}. Did they all die?", offered, options)


def _whose_status(own: str, rival: str, deaths: int, more: Bools, fewer: Bools, options: Options) -> Ambiguity:
    offered = {
        rival: f"Go by {rival}: {count(deaths + int(more.sum() - fewer.sum()), 'death')}",
        own: f"Go by {own}: {count(deaths, 'death')}",
    }
    if more.any() and fewer.any():
        offered[ANY_DEATH] = f"Count a death if either has it: {count(deaths + int(more.sum()), 'death')}"
    doubt = f"{rival} and {own} disagree on whether {count(int((more | fewer).sum()), 'patient')} died."
    return _which_to_trust(doubt, offered, options)


def _which_to_trust(doubt: str, offered: dict[str, str], options: Options) -> Ambiguity:
    message = f"{doubt} Add one of {listed(offered)} to trust."
    return Ambiguity(
        message, doubt, "trust", tuple(Choice([*options.trust, name], text) for name, text in offered.items())
    )


def _rivals(follow_up: FollowUp, others: OtherColumns) -> Iterator[Rival]:
    silent = np.full(others.n_patients, np.nan)
    died = others.ever(follow_up.cause == DEATH)
    for name in others.names:
        heading = others.heading(name)
        is_qualified = endpoint_in(heading) or others.says(name, vocabulary.CAUSE) or name in others.table.suspects
        if name in others.coded and (said := _status_in(others, name, died, bool(is_qualified))) is not None:
            yield Rival(name, said, silent)
        elif name in others.constants and not is_qualified and (end := _end_in(others, name, follow_up)) is not None:
            is_filled = others.ever(_has_a_figure(others.table.cells[name]))
            if _is_a_death_date(others, name, is_filled, died):
                yield Rival(name, np.where(is_filled, 1.0, np.nan), end)
            elif others.says(name, f"{vocabulary.LAST_CONTACT}|{vocabulary.DEATH}") and _is_an_end(others, name):
                yield Rival(name, silent, end)


def _status_in(others: OtherColumns, name: str, died: Bools, is_qualified: bool) -> Floats | None:
    """By its words, else by its header, else by how closely it follows the deaths."""
    table = others.table
    # "Died within 30 days" and "Alive at 1 year" are other questions.
    is_qualified |= bool(units_in(others.heading(name))) or any(map(str.isdigit, name))
    if is_qualified:
        return None
    said = None
    if says_status(table, name):
        said = deaths_in(table, name)
    elif (flags := flags_in(table, name)) is not None and _is_a_flag_of_death(others, name):
        said = flags
    elif flags is not None and others.says(name, vocabulary.ALIVE) and not others.says(name, "cens|cnsr|zens"):
        said = 1 - flags
    if said is None:
        return _near_copy(others, name, died) if name in others.constants else None
    by_patient = others.greatest(said)
    # "Alive" at every visit is true of those who died after their last.
    return by_patient if name in others.constants else np.where(by_patient == 1, 1.0, np.nan)


def _is_a_flag_of_death(others: OtherColumns, name: str) -> bool:
    is_a_bare_status = others.n_patients >= FEWEST_PATIENTS and others.says(name, vocabulary.STATUS)
    return is_a_bare_status or others.says(name, vocabulary.DEATH)


def _near_copy(others: OtherColumns, name: str, died: Bools) -> Floats | None:
    """Two codes, of which one marks nearly all of the dead and mostly the dead, while the other has many patients."""
    codes = codes_of(others.table.cells[name])
    if codes.max() != 1 or died.sum() < FEWEST_PATIENTS:
        return None
    code = others.greatest(np.where(codes < 0, np.nan, codes))
    for marks in (code, 1 - code):
        is_marked, is_clear = marks == 1, marks == 0
        missed, by_chance = (is_clear & died).sum(), is_clear.sum() * died.mean()
        if by_chance >= 8 and missed <= by_chance / 25 and is_marked.any() and died[is_marked].mean() > 0.6:
            return marks
    return None


def _end_in(others: OtherColumns, name: str, follow_up: FollowUp) -> Floats | None:
    """A column's dates or durations, on the clock of the visits."""
    if name in others.dates:
        moments = None if follow_up.visit_dates is None else others.moments(name)
        return np.full(others.n_patients, np.nan) if moments is None else moments
    counting = follow_up.counting
    if counting is None or not others.says(name, rf"(to|until|bis|hasta) .*({vocabulary.DEATH})"):
        return None
    units = [unit for unit in units_in(others.heading(name)) if unit in UNIT_DAYS] or [counting.unit]
    return others.least(counting.start) + others.numbers(name) * UNIT_DAYS[units[0]]


def _has_a_figure(cells: pd.Series) -> pd.Series:
    return cells.str.contains(r"\d", na=False) if is_text(cells) else cells.notna()


def _is_a_death_date(others: OtherColumns, name: str, is_filled: Bools, died: Bools) -> bool:
    """A date that most of the living have too is one of death or last contact."""
    if died.all() or is_filled[~died].mean() > 0.9:
        return False
    return others.says(name, vocabulary.DEATH) and not others.says(name, vocabulary.LAST_CONTACT)


def _is_an_end(others: OtherColumns, name: str) -> bool:
    """The date of the last dose or the last scan is none."""
    return not others.says(name, rf"{vocabulary.THERAPIES}|{vocabulary.DOSE}|scan|imag|\blab|menstr|updat|modif|edit")
