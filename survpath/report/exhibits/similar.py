"""The figures and tables of a patient's similar patients."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from survpath import formatting, tables
from survpath.cohort.chances import (
    Chances,
    alive_curve,
    alive_words,
    cause_names,
    every_cause_note,
    group_chances,
    lived_without,
    outcome_verb,
    with_all_causes,
)
from survpath.cohort.column_values import Values
from survpath.cohort.endpoint import CENSORED, DEATH, Endpoint
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.compare.wording import deaths_heading
from survpath.report.charts.curve_chart import CurveChart, survival_series
from survpath.report.charts.palette import GROUP_COLOURS
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.similar.neighbours import Neighbours, in_words
from survpath.similar.settings import METHODS
from survpath.tables import Cell, Column, Table

_NOT_ADVICE = "This is a record of what was given, not advice: the reasons may not be in the data."
# A status and the days to it, as "Died at 14.2 months".
_LAST_KNOWN = tables.Format(lambda end: f"{end[0]} at {formatting.months(end[1])}", ("", "_days"), is_text=True)


def similar_exhibits(result: Neighbours) -> Exhibits:
    """The curves, survival, treatments and value-by-value matches of one patient's neighbours."""
    exhibits: Exhibits = {
        "similar-curves": partial(_curves, result),
        "similar-survival": partial(_survival, result),
        "similar-treatments": partial(_treatments, result),
        "matches": partial(_matches, result),
    }
    return with_cautions(exhibits, similar_cautions(result))


def similar_cautions(result: Neighbours) -> list[str]:
    return [*result.phrases.cautions, *result.warnings]


def similar_finding(result: Neighbours) -> str:
    """What became of them, in one sentence."""
    group, phrases, when = result.group, result.phrases, result.group.clock
    if not len(result):
        return f"No patient had the same values at {when}."
    who = "identical case" if result.identical_in is not None else "most similar patient"
    start = f"Of the {formatting.count(len(result), who)} at {when}"
    if group.is_small:
        verb = outcome_verb(phrases.cohort.endpoint)
        return f"{start}, {alive_curve(group).n_events} {verb} during follow-up: too few patients for an estimate."
    theirs, everyone = (share_alive(each, result.settings.horizon) for each in (group, _all_patients(result)))
    return f"The {formatting.count(len(result), who)} at {when}: {theirs}. All patients from that visit: {everyone}."


def cause_columns(endpoint: Endpoint) -> list[Column]:
    """The columns that stand beside the share alive. There are none unless causes compete."""
    causes = cause_names(endpoint) if endpoint.competing else []
    return [Column(f"chance of {cause}", formatting.sentence_case(cause), tables.SHARE) for cause in causes]


def cause_cells(chances: Chances) -> list[Cell | None]:
    """Under `cause_columns`. They are rounded together, so that with the share alive they sum to 100."""
    if not chances.endpoint.competing:
        return []
    if math.isnan(chances.alive):
        return [None for _ in chances.by_cause]
    # A group may well have had none or all alive, and its row says so.
    counts = chances.shared_out(round(100 * (1 - chances.alive))) if chances.alive in (0, 1) else chances.causes_of_100
    return [Cell(chances.by_cause[cause], f"{count}%") for cause, count in counts.items()]


def value_cell(column: Values, value: float, suffix: str = "") -> Cell:
    """A patient's value in words. Among the numbers, a category has its level, and any other column its number."""
    words = in_words(column, value) + suffix
    if column.kind == "category" and not math.isnan(value):
        return Cell(column.figure(value), words)
    return Cell(float(value), words)


def share_alive(group: Group, horizon: float) -> str:
    """Such as "57% alive without transplant at 5 years (40–70)"."""
    return formatting.survival(alive_curve(group).estimate_at(horizon), alive_words(group.cohort.endpoint), horizon)


def _all_patients(result: Neighbours) -> Group:
    """With the patient, if they are one of them, so that the figures are the same whoever is on view.

    But if nearly all the others are the similar ones, the two groups would then differ by the patient's own outcome.
    """
    if len(result.everyone) - len(result) < FEWEST_FOR_ESTIMATES:
        return result.everyone
    return replace(result.pool.sample.group, name=result.everyone.name)


def alive_label(group: Group) -> str:
    return formatting.sentence_case(alive_words(group.cohort.endpoint))


def _curves(result: Neighbours) -> Exhibit:
    title = f"{with_all_causes(result.group.cohort.endpoint).title} of similar patients"
    groups = [result.group, _all_patients(result)]
    if result.group.is_small:
        return Exhibit(title, None, similar_finding(result))
    series = tuple(
        survival_series(group.name, colour, alive_curve(group))
        for group, colour in zip(groups, GROUP_COLOURS, strict=False)
    )
    chart = CurveChart(series, alive_label(result.group), result.group.clock, horizon=result.settings.horizon)
    caption = "Kaplan-Meier curves with 95% bands. All patients include the similar ones."
    return Exhibit(title, chart, f"{caption} {every_cause_note(result.group.cohort.endpoint)}".strip())


def _survival(result: Neighbours) -> Exhibit:
    horizon, endpoint = result.settings.horizon, result.group.cohort.endpoint
    caption = f"Time counts from {result.group.clock}."
    counted = with_all_causes(endpoint)
    median_heading = f"{counted.median}, months (95% CI)"
    if lived_without(endpoint):  # said in the heading, it would make the table too wide for a laptop
        median_heading = "Median, months (95% CI)"
        caption += f" The median is of survival{lived_without(endpoint)}."
    columns = [
        Column("group", "Group"),
        Column("patients", "Patients", tables.COUNT),
        Column("events", "Any outcome" if lived_without(endpoint) else deaths_heading(counted), tables.COUNT),
        Column("median_days", median_heading, tables.MEDIAN_CI),
        Column("survival", f"{alive_label(result.group)} at {result.phrases.horizon} (95% CI)", tables.SHARE_CI),
        *cause_columns(endpoint),
    ]
    rows = []
    for group in (result.group, _all_patients(result)):
        curve = alive_curve(group)
        median = tables.TOO_FEW if group.is_small else curve.median_estimate
        survival = tables.TOO_FEW if group.is_small else curve.estimate_at(horizon)
        causes = cause_cells(group_chances(group, horizon))
        events = None if group is not result.group and result.own >= 0 else curve.n_events
        rows.append([group.name, curve.n, events, median, survival, *causes])
    return Exhibit(f"{counted.title} in figures", Table(columns, rows), caption)


def _treatments(result: Neighbours) -> Exhibit:
    title = f"Their treatments at {result.group.clock}"
    counts = result.treatments
    if counts.empty:
        return Exhibit(title, None, "This cohort records no treatments.")
    if not len(result):
        return Exhibit(title, None)

    def cell(given: int, recorded: int, patients: int) -> Any:
        value = tables.count_and_share(given, recorded, with_share=not result.group.is_small)
        if recorded == patients:
            return value
        return Cell(value, f"{formatting.count_and_share(*value)} of {recorded:,} recorded")

    columns = [
        Column("treatment", "Treatment"),
        Column("similar", result.group.name, tables.COUNT_AND_SHARE),
        Column("all", result.everyone.name, tables.COUNT_AND_SHARE),
    ]
    rows = [
        [name, cell(given, recorded, len(result)), cell(all_given, all_recorded, len(result.everyone))]
        for name, given, recorded, all_given, all_recorded in counts.itertuples(index=False)
    ]
    return Exhibit(title, Table(columns, rows), _NOT_ADVICE)


def _matches(result: Neighbours) -> Exhibit:
    title = "How each patient matches"
    if not len(result):
        return Exhibit(title, None, similar_finding(result))
    caption = []
    if result.identical_in is not None:
        labels = [result.group.cohort.label(name).text for name in result.identical_in]
        caption.append(f"Identical in {formatting.listing(labels)}.")
    method = METHODS[result.settings.method]
    caption.append(f"{method}; 0 is a perfect match. In brackets, each value's share of the difference.")
    if result.tied_out:
        caption.append(f"Another {result.tied_out:,} were exactly as near as the last; a fixed lottery chose.")
    return Exhibit(title, _match_table(result), " ".join([*caption, *result.notes]))


def _match_table(result: Neighbours) -> Table:
    cohort, variables = result.group.cohort, result.pool.sample.columns
    columns = [
        Column("rank", "Rank", tables.fixed(0)),
        Column("id", "Patient"),
        Column("distance", "Distance", tables.fixed(3)),
        *(value_column(name, column) for name, column in zip(result.variables, variables, strict=True)),
        Column("last_known", "Last known", _LAST_KNOWN),
    ]
    statuses = {DEATH: cohort.endpoint.event_name or "Died", CENSORED: formatting.sentence_case(cohort.endpoint.free)}
    everyone = result.pool.sample.group
    causes = cohort.visits["cause"].to_numpy()[everyone.rows[result.positions]]
    days = everyone.time[result.positions].tolist()
    rows: list[list[object]] = [[None, "This patient", None, *map(value_cell, variables, result.values), None]]
    for i, id in enumerate(result.ids):
        shares = [f" ({formatting.percent(share)})" if share > 0 else "" for share in result.shares[i].tolist()]
        values = map(value_cell, variables, result.their_values[i], shares)
        status = formatting.sentence_case(statuses.get(causes[i], causes[i]))
        rows.append([i + 1, id, float(result.distances[i]), *values, (status, days[i])])
    return Table(columns, rows)


def value_column(name: str, column: Values) -> Column:
    """Over some `value_cell`s of one variable."""
    is_measured = column.kind == "number" and not column.is_discrete
    return Column(name, column.title, tables.NUMBER if is_measured else tables.TEXT)
