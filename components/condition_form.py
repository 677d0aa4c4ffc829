"""Build conditions by clicking. Filters and personalised maps share it."""

from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update

from components.address import ADDRESS, Params
from components.view import column_options, conditions_of, study_of, whole_map_of
from components.widgets import problem_slot, problems_in
from survpath import text
from survpath.cohort.conditions import Condition, all_in_words
from survpath.cohort.known import values_of
from survpath.errors import DataError
from survpath.workspace.studies import Study

_FOR_AMOUNTS = {">": "above", ">=": "at least", "<=": "at most", "<": "below", "=": "exactly"}
_FOR_DATES = {">=": "from", ">": "after", "<=": "up to", "<": "before"}
_FOR_LEVELS = {"in": "is", "not in": "is not"}
_ROW = ("column", "operator", "number", "date", "levels")


class ConditionForm:
    """One row for a condition, and a list of those already set aside with "And…".

    A callback that takes `states` hands their values to `conditions`, and empties the form through `reset`.
    `shows_problems` puts its errors under the form.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self.states = [State(self._id("kept"), "data"), *(State(self._id(part), "value") for part in _ROW)]
        self.reset = [
            Output(self._id("kept"), "data", allow_duplicate=True),
            Output(self._id("column"), "value", allow_duplicate=True),
        ]
        self.shows_problems = problems_in(self._id("problem"))
        self._connect()

    def layout(self, study: Study) -> html.Div:
        small = {"size": "xs"}
        values = [
            dmc.Select(id=self._id("operator"), label="Test", data=[], allowDeselect=False, **small),
            dmc.NumberInput(id=self._id("number"), label="Value", hideControls=True, **small),
            dmc.TextInput(id=self._id("date"), label="Date", placeholder="2015-01-31", **small),
            dmc.MultiSelect(id=self._id("levels"), label="Levels", data=[], className="wide", **small),
            html.Button("And another condition…", id=self._id("and"), className="link wide"),
        ]
        column = dmc.Select(
            id=self._id("column"), label="Condition on", data=column_options(study.cohort), searchable=True,
            placeholder="Choose a column", **small,
        )  # fmt: skip
        kept: list[Any] = [
            html.Span(id=self._id("words")),
            " ",
            html.Button("Start again", id=self._id("clear"), className="link"),
        ]
        return html.Div(
            [
                html.P(kept, id=self._id("summary"), className="notice", hidden=True),
                column,
                html.Div(values, id=self._id("values"), className="fields", hidden=True),
                problem_slot(self._id("problem")),
                dcc.Store(self._id("kept"), data=[]),
            ],
            className="stack",
        )

    @staticmethod
    def conditions(address: Params, kept: list[Params], *row: Any) -> list[Params]:
        """Those set aside, and the one in the row."""
        column, operator, number, date, levels = row
        if column:
            values = values_of(study_of(address).cohort, column)
            if operator in _FOR_LEVELS:
                given = levels if values.kind == "category" else [float(level) for level in levels]
            else:
                given = date if values.kind == "date" else number
            if given in (None, "", []):
                raise DataError(f"Give a value for {values.label.text}.")
            kept = [*kept, Condition(column, operator, given).model_dump(mode="json", exclude_defaults=True)]
        if not kept:
            raise DataError("Choose a column and a value first.")
        return kept

    def _id(self, part: str) -> str:
        return f"{self._name}-{part}"

    def _connect(self) -> None:
        def outputs(prop: str, *parts: str) -> dict[str, Output]:
            return {f"{part}_{prop}": Output(self._id(part), prop) for part in parts}

        callback(
            output=outputs("hidden", "values")
            | outputs("data", "operator", "levels")
            | outputs("value", *_ROW[1:])
            | outputs("display", *_ROW[2:]),
            inputs=[Input(self._id("column"), "value"), State(ADDRESS, "data")],
            prevent_initial_call=True,
        )(_row_for)

        @callback(
            *self.reset, Input(self._id("and"), "n_clicks"), Input(self._id("clear"), "n_clicks"),
            State(ADDRESS, "data"), *self.states, prevent_initial_call=True,
        )  # fmt: skip
        @self.shows_problems
        def set_aside(_and: int, _clear: int, address: Params, *state: Any) -> Any:
            if not ctx.triggered[0]["value"]:
                return no_update
            return [] if ctx.triggered_id == self._id("clear") else self.conditions(address, *state), None

        @callback(
            Output(self._id("words"), "children"), Output(self._id("summary"), "hidden"),
            Input(self._id("kept"), "data"), State(ADDRESS, "data"), prevent_initial_call=True,
        )  # fmt: skip
        def show_kept(kept: list[Params], address: Params) -> tuple[str, bool]:
            return f"{all_in_words(conditions_of(kept), study_of(address).cohort)}.", not kept


def _row_for(column: str | None, address: Params) -> Params:
    """The tests that suit a column, starting from the map's cutoff or its last level."""
    row: Params = {
        "values_hidden": not column,
        "levels_data": [],
        "levels_value": [],
        "number_value": "",
        "date_value": "",
    }
    operators, box = _FOR_AMOUNTS, "number"
    if column:
        values = values_of(study_of(address).cohort, column)
        if values.is_discrete:
            operators, box = _FOR_LEVELS, "levels"
            for level in values.distinct.tolist():
                key = values.figure(level) if values.kind == "category" else repr(level)
                row["levels_data"].append({"value": key, "label": values.figure(level)})
            if values.is_flag:
                row["levels_value"] = [option["value"] for option in row["levels_data"][-1:]]
        elif values.kind == "date":
            operators, box, row["date_value"] = _FOR_DATES, "date", values.figure(values.typical)
        else:
            cutoff = values.typical
            with suppress(DataError):  # a cohort with no map can still be restricted
                cutoff = whole_map_of(address).cutoffs.get(column, cutoff)
            row["number_value"] = float(text.number(cutoff).replace(",", ""))
    row["operator_data"] = [{"value": operator, "label": words} for operator, words in operators.items()]
    row["operator_value"] = next(iter(operators))
    return row | {f"{part}_display": "block" if part == box else "none" for part in _ROW[2:]}
