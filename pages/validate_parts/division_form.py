"""Divide the open study into a derivation set and test sets, or join them again."""

from datetime import date
from typing import Any

import numpy as np
from dash import html

from components.forms import controls
from components.layout.widgets import swatch
from components.runtime.actions import Done, Outcome, action, message_slot
from components.runtime.address import Form, Params, go_button
from components.runtime.state import State
from components.state.maps import NO_NODES, column_options, study_of
from pages.validate_parts.column_choices import moved_into
from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.division import MOST_TESTS, Division, levels_of, usual_names, why_not_dividing
from survpath.cohort.entry_dates import date_of, entry_days
from survpath.cohort.sets import Sets, divided
from survpath.cohort.typed_values import read_date
from survpath.errors import DataError
from survpath.report.exhibits.sets import set_legend
from survpath.typed import NumberRule
from survpath.workspace import study_sets

_FORM = Form("division")
CLOSED = _FORM.holding()  # as a change of address
_PROBLEM = "division-problem"
_WAYS = {"random": "At random", "date": "By date", "column": "By a column"}
_USUAL_SHARES = {1: 0.3, 2: 0.2, 3: 0.15, 4: 0.1}  # of each test set, by their number
_PERCENT: Params = {"above": 0, "max": 99, "unit": "%"}
_SEED: Params = {"min": 0, "max": 2**32 - 1, "whole": True}


def is_open(state: State) -> bool:
    """Until the study has a test set of any kind, the form is all that there is to do."""
    return bool(_FORM.values(state)) or not study_of(state).has_tests


def panel(state: State) -> list[Any]:
    sets = study_of(state).cohort.sets
    if is_open(state):
        cancel = go_button("Cancel", CLOSED, "link") if study_of(state).has_tests else None
        buttons = html.Div([divide.button("Divide the study", "button primary"), cancel], className="actions")
        return [*_Entered(state).fields(), buttons, message_slot(_PROBLEM)]
    opener = go_button("Divide otherwise" if sets else "Divide this study too", _FORM.holding(is_open=True), "link")
    if sets is None:
        return [opener]
    rows = [
        html.Li(
            [html.Div([swatch(colour), name, html.Small(formatting.sentence_case(words))]), f"{sets.sizes[name]:,}"]
        )
        for (name, colour), words in zip(set_legend(list(sets.descriptions)), sets.descriptions.values(), strict=True)
    ]
    join = put_division.button("Join the sets again", "link", division=None)
    return [html.Ul(rows, id="set-list", className="groups"), html.Div([opener, join], className="actions spread")]


def preview(state: State) -> Sets:
    """The sets that the form would make."""
    return divided(study_of(state).everyone, _Entered(state).division())


@action(_PROBLEM)
def divide(state: State) -> Outcome:
    return _changed(state, _Entered(state).division())


@action()
def put_division(state: State, division: Params | None) -> Outcome:
    return _changed(state, None if division is None else Division.checked(**division))


def _changed(state: State, division: Division | None) -> Outcome:
    study = study_of(state)
    before = study.record.division
    changes = moved_into(study_sets.divide(study, division), state) | NO_NODES | CLOSED
    if division and isinstance(state.cutoffs, dict) and division.column in state.cutoffs:
        changes["cutoffs"] = {name: at for name, at in state.cutoffs.items() if name != division.column} or None
    if division == before:
        return changes
    message = "Divided. Every page now works from the derivation set." if division else "The sets are joined again."
    return Done(changes, message, put_division.request(division=before and before.model_dump(mode="json")))


class _Entered:
    """The form's values. A field that was not touched has that of the study's division, or else a usual one."""

    def __init__(self, state: State) -> None:
        study = study_of(state)
        self._cohort: Cohort = study.everyone
        self._typed = _FORM.values(state)
        self._usual = _as_fields(study.record.division)
        self._first_days = entry_days(self._cohort)
        self._way = self._value("way", "random")
        self._count = min(max(int(self._value("count", "1")), 1), MOST_TESTS)

    def fields(self) -> list[Any]:
        ways = {way: words for way, words in _WAYS.items() if way != "date" or self._first_days is not None}
        counts = [str(count) for count in range(1, MOST_TESTS + 1)]
        head = [
            controls.select("Divide", ways, self._tie("way", "random")),
            controls.select("Test sets", counts, self._tie("count", "1")),
        ]
        rows = [
            html.Div(
                [controls.text_box(f"Name {place + 1}", self._tie(*self._name(place))), self._rule(place)],
                className="stack" if self._way == "column" else "fields",
            )
            for place in range(self._count)
        ]
        return [html.Div(head, className="fields"), *self._before_the_sets(), *rows, *self._after_the_sets()]

    def division(self) -> Division:
        places = range(self._count)
        names = tuple(str(self._value(*self._name(place))).strip() for place in places)
        if not all(names):
            raise DataError("Give each test set a name.")
        named = {"names": None if names == usual_names(self._count) else names}
        if self._way == "date":
            follow_up = "whole" if self._value("whole", default=False) else "cut"
            dates = [read_date(str(self._value(*self._date(place)))) for place in places]
            return Division.checked(dates=dates, follow_up=follow_up, **named)
        if self._way == "column":
            if not self._column:
                raise DataError("Choose the column that divides the patients, such as their hospital.")
            tests = [self._value(*self._levels(place)) for place in places]
            if not all(tests):
                raise DataError("Choose the levels that make each test set.")
            return Division.checked(
                column=self._column, tests=tests, derivation=self._value(*self._levels(None)), **named
            )
        shares = [round(NumberRule(**_PERCENT).read(self._value(*self._share(place))) / 100, 12) for place in places]
        return Division.checked(shares=shares, seed=int(NumberRule(**_SEED).read(self._value("seed", "0"))), **named)

    @property
    def _column(self) -> str | None:
        column: str | None = self._value("column", None)
        return column

    def _before_the_sets(self) -> list[Any]:
        if self._way != "column":
            return []
        options = column_options(self._cohort, lambda name: not why_not_dividing(self._cohort, name))
        column = controls.select(
            "Column", options, self._tie("column", None), placeholder="Such as the hospital", searchable=True
        )
        own = controls.several(
            "Derivation set", self._options(), self._tie(*self._levels(None)), placeholder="The rest", searchable=True
        )
        return [column, own]

    def _after_the_sets(self) -> list[Any]:
        if self._way == "date":
            whole = controls.switch("Keep the derivation set's later follow-up", self._tie("whole", default=False))
            return [whole, html.P("Otherwise the models know only what was known on the first date.", className="hint")]
        if self._way == "column":
            return [html.P("The value at the first visit counts. No model uses this column.", className="hint")]
        return [controls.number("Seed of the draw", self._tie("seed", "0"), **_SEED)]

    def _rule(self, place: int) -> Any:
        number = place + 1
        if self._way == "date":
            return controls.text_box(f"Set {number} starts on", self._tie(*self._date(place)))
        if self._way == "column":
            return controls.several(
                f"Levels of set {number}", self._options(), self._tie(*self._levels(place)), searchable=True
            )
        return controls.number(f"Share of set {number} (%)", self._tie(*self._share(place)), **_PERCENT)

    def _options(self) -> dict[str, str]:
        return levels_of(values_of(self._cohort, self._column)) if self._column else {}

    # Each gives a field with its usual value.
    def _name(self, place: int) -> tuple[str, str]:
        return f"name {place}", usual_names(self._count)[place]

    def _share(self, place: int) -> tuple[str, str]:
        return f"share {place}", formatting.number(100 * _USUAL_SHARES[self._count])

    def _date(self, place: int) -> tuple[str, str]:
        if self._first_days is None:
            return f"date {place}", ""
        later = (self._count - place) * _USUAL_SHARES[self._count]
        return f"date {place}", _round_date(self._first_days, 1 - later, _USUAL_SHARES[self._count] / 3).isoformat()

    def _levels(self, place: int | None) -> tuple[str, list[str]]:
        return f"levels {place} of {self._column}", []

    def _value(self, field: str, default: Any) -> Any:
        return self._typed.get(field, self._usual.get(field, default))

    def _tie(self, field: str, default: Any) -> Params:
        return _FORM.field(field, self._usual.get(field, default), redraws=True)


def _as_fields(division: Division | None) -> Params:
    if division is None:
        return {}
    fields: Params = {
        "way": "random" if division.shares else "date" if division.dates else "column",
        "count": str(len(division.test_names)),
        "seed": str(division.seed),
        "whole": division.follow_up == "whole",
        "column": division.column,
        f"levels None of {division.column}": list(division.derivation),
    }
    fields |= {f"name {place}": name for place, name in enumerate(division.names)}
    fields |= {f"share {place}": f"{100 * share:.10g}" for place, share in enumerate(division.shares)}
    fields |= {f"date {place}": day.isoformat() for place, day in enumerate(division.dates)}
    return fields | {f"levels {place} of {division.column}": list(each) for place, each in enumerate(division.tests)}


def _round_date(first_days: np.ndarray, share: float, tolerance: float) -> date:
    """A New Year, or else the first of a month, that leaves about this share of the patients before it."""
    exact = date_of(np.quantile(first_days, share))
    starts = first_days.astype("datetime64[D]")
    for day in (date(exact.year + (exact.month > 6), 1, 1), exact.replace(day=1)):
        if abs((starts < np.datetime64(day)).mean() - share) <= tolerance:
            return day
    return exact
