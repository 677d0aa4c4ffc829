"""From a table of visits and the roles of its columns to a checked Cohort."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from survpath.cohort.assembling.header_units import with_header_units
from survpath.cohort.assembling.visit_table import VisitTable
from survpath.cohort.checking.closing import closing_rows
from survpath.cohort.checking.doubts import KINDS, ask_about_doubts
from survpath.cohort.checking.faults import contradictions, faulty_rows
from survpath.cohort.checking.follow_up import read_follow_up
from survpath.cohort.checking.ids import read_ids
from survpath.cohort.checking.named_columns import resolved
from survpath.cohort.checking.other_columns import OtherColumns
from survpath.cohort.checking.other_endpoints import Found, read_endpoints
from survpath.cohort.checking.rivals import reconciled
from survpath.cohort.checking.timeline import FollowUp
from survpath.cohort.checking.variables import Columns, Sharer, Shares
from survpath.cohort.cohort import Cohort, Exclusion, Label, Timing
from survpath.cohort.endpoint import KINDS_OF_DEATH
from survpath.cohort.outcomes import Outcome, visits_under, with_outcomes
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.progress import report
from survpath.cohort.reading.questions import Choice
from survpath.cohort.reading.table import Table, as_text, is_text, listed
from survpath.errors import DataError
from survpath.formatting import count
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.times import SAME_TIME, merge_close_times

_MOST_COLUMNS_APART = 50  # more are copied into one block, since pandas works on each block in turn


@dataclass(frozen=True)
class Built:
    """`table` has what was found on the way, and `held_back` the reason for each column that seems to look ahead."""

    cohort: Cohort
    table: VisitTable
    held_back: dict[str, str]


def build_cohort(table: VisitTable, options: Options) -> Built:
    report("Checking the visits")
    if table.cells.empty:
        raise DataError("No row holds a visit. Check the roles of the columns.")
    options = resolved(table, options)
    table = _without_gap_codes(table, options)
    if options.leave_out:
        table = _without_named(table, options)
    while True:
        trial = table.fresh()
        ids = read_ids(trial, options)
        follow_up = read_follow_up(trial, options, NumberReader(trial, options.decimal), ids)
        others = OtherColumns(trial, options, ids)
        ask_about_doubts(follow_up, others, options)
        found, rivals = Found([], []), list[str]()
        if not trial.faults:
            follow_up, rivals = reconciled(follow_up, others, options)
            found = read_endpoints(follow_up, others, options, ids)
        shares = Sharer(others, options, ids, follow_up, rivals, found.columns).share_out()
        if not trial.faults and not trial.earlier_faults:
            cohort = _cohort(trial, options, ids, follow_up, found.outcomes, shares)
            return Built(cohort, trial, shares.held_back)
        rows = faulty_rows(trial, ids)
        if options.contradictions == "stop" or rows.all():
            raise contradictions(trial, ids, follow_up)
        if nameless := int(ids.isna().sum()):
            table.notes.append(f"Left out {count(nameless, 'row')} without an id.")
        table = replace(table, earlier_faults=()).without(rows, ids[rows].nunique(), "Contradictory records")


def _without_named(table: VisitTable, options: Options) -> VisitTable:
    ids, named = read_ids(table.fresh(), options), set(options.leave_out)
    if unknown := sorted(named - set(ids.cat.categories)):
        raise DataError(f"leave_out names {listed(unknown)}, but no patient has that id. Write it as the table does.")
    faults = [listing[~listing["patient"].isin(named)] for listing in table.earlier_faults]
    table = replace(table, earlier_faults=tuple(listing for listing in faults if len(listing)))
    return table.without(ids.isin(named).to_numpy(), len(named), "Named by the user")


def _without_gap_codes(table: VisitTable, options: Options) -> VisitTable:
    """Empty the cells that `missing` lists. The roles are spared: 999 may be a real id or survival time."""
    if not options.missing:
        return table
    codes = {code.casefold() for code in options.missing}
    emptied = {}
    for name in table.cells.columns.difference(list(options.roles.values()), sort=False):
        column = table.cells[name]
        gaps = [value for value in column.dropna().unique().tolist() if as_text(value).casefold() in codes]
        if gaps:
            emptied[name] = column.cat.remove_categories(gaps) if is_text(column) else column.mask(column.isin(gaps))
            table.notes.append(f"In {name!r}, {listed(map(as_text, gaps))} was read as a gap.")
    cells = {name: emptied.get(name, column).array for name, column in table.cells.items()}
    return replace(table, cells=pd.DataFrame(cells, table.cells.index)) if emptied else table


def _cohort(
    table: VisitTable, options: Options, ids: pd.Series, follow_up: FollowUp, outcomes: list[Outcome], shares: Shares
) -> Cohort:
    extras, dated_by = shares.extras, None
    if follow_up.visit_dates is not None:
        dated_by = str(options.visit or options.time_from)
        extras = {dated_by: follow_up.visit_dates, **extras}
    day = merge_close_times(follow_up.day)
    order = _by_patient_and_day(ids.cat.codes.to_numpy(), day)
    order = order[~_late_rows(table, follow_up)[order]]
    outcomes = [outcome.at_rows(order) for outcome in outcomes]
    visits = _in_order({"id": ids.astype(object), "day": pd.Series(day)}, order)
    variables, treatments, kept = (_in_order(each, order) for each in (shares.variables, shares.treatments, extras))
    shares.variables, shares.treatments = {}, {}  # they are copied, and may be most of the memory in use
    labels = {
        name: Label(each.text or name, each.unit) for name, each in table.labels.items() if each.text or each.unit
    }
    cohort = Cohort(
        visits_under(visits, _longest(outcomes)),
        variables,
        treatments,
        kept,
        labels=with_header_units(labels, (variables, treatments, kept)) | dict(options.labels),
        timing=_timing(table, options),
        dated_by=dated_by,
    )

    closing = closing_rows(cohort)
    if closing.any():
        table.account.drop_visits(table.visit_numbers[order][closing], "Only marks the end of follow-up")
        table.notes.append(
            f"Not counted as visits: {count(int(closing.sum()), 'row')} that only mark the end of follow-up. "
            "Their patients and outcomes stay."
        )
        cohort, outcomes = cohort.at_rows(~closing), [outcome.at_rows(~closing) for outcome in outcomes]
    if follow_up.kind != "overall" and not options.endpoint_kind:
        among = [Choice(kind, words) for kind, words in KINDS.items()]
        sentence = f"The outcome was read as {KINDS[follow_up.kind].lower()}, as its columns say"
        table.infer("endpoint_kind", follow_up.kind, among, sentence)
    exclusions = _exclusions(table, kept=cohort.n_patients)
    notes = (*dict.fromkeys(table.notes), *map(str, exclusions), *_visit_notes(cohort))
    return with_outcomes(replace(cohort, notes=notes, exclusions=tuple(exclusions)), outcomes)


def _by_patient_and_day(patient: Ints, day: Floats) -> Ints:
    order = patient.argsort(kind="stable")
    goes_back = (np.diff(patient[order]) == 0) & (np.diff(day[order]) < 0)
    return np.lexsort((day, patient)) if goes_back.any() else order


def _late_rows(table: VisitTable, follow_up: FollowUp) -> Bools:
    """The visits after a death or the last contact, which the user chose to do without."""
    if just_after := int(((follow_up.time < -SAME_TIME) & ~follow_up.is_late).sum()):
        table.notes.append(f"Time left was set to 0 at {count(just_after, 'visit')} just after the end of follow-up.")
    is_late = follow_up.is_late & (follow_up.kind in KINDS_OF_DEATH)
    if is_late.any():
        table.account.drop_visits(table.visit_numbers[is_late], "After the end of follow-up")
        table.notes.append(f"Left out {count(int(is_late.sum()), 'visit')} after the end of follow-up.")
    return is_late


def _longest(outcomes: list[Outcome]) -> Outcome:
    """The outcome by which to judge a patient's last row."""
    overall = [each for each in outcomes if each.kind in KINDS_OF_DEATH and not np.isnan(each.time).any()]
    return (overall or outcomes)[0]


def _exclusions(table: VisitTable, kept: int) -> list[Exclusion]:
    remaining = kept + sum(patients for _, patients in table.left_out)
    exclusions = []
    for reason, patients in table.left_out:
        remaining -= patients
        if patients:
            exclusions.append(Exclusion(reason, patients, remaining))
    return exclusions


def _timing(table: Table, options: Options) -> dict[str, Timing]:
    declared: dict[Timing, tuple[str, ...]] = {"settled": options.settled, "randomised": options.randomised}
    timing = {table.find(name, option): option for option, names in declared.items() for name in names}
    if others := [name for name in timing if name not in (options.treatments or ())]:
        raise DataError(f"settled and randomised describe treatments. List {listed(others)} in treatments too.")
    return timing


def _in_order(columns: Columns, order: Ints) -> pd.DataFrame:
    """Most tables are in order already, and need no second copy."""
    is_all_in_order = all(len(data) == len(order) for data in columns.values()) and (np.diff(order) > 0).all()
    ordered = {name: data.values if is_all_in_order else data.values.take(order) for name, data in columns.items()}
    return pd.DataFrame(ordered, pd.RangeIndex(len(order)), copy=len(columns) > _MOST_COLUMNS_APART)


def _visit_notes(cohort: Cohort) -> list[str]:
    notes = []
    if repeats := int(((np.diff(cohort.patient) == 0) & (np.diff(cohort.day) == 0)).sum()):
        notes.append(f"A patient's visit date is repeated in {count(repeats, 'row')}; they keep the table's order.")
    if at_end := int((cohort.time <= 0).sum()):
        notes.append(f"No follow-up is left after {count(at_end, 'visit')}; the time there is 0.")
    return notes
