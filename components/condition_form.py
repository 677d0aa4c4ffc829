"""Build conditions by clicking. Filters, restrictions and personalised maps share it."""

from contextlib import suppress
from typing import Any, NamedTuple

from dash import html

from components import controls
from components.actions import Action, said
from components.address import Form, Params, go_button
from components.view import column_options, conditions_of, study_of, whole_map_of
from survpath.cohort.conditions import Condition, all_in_words
from survpath.cohort.known import Values, values_of
from survpath.errors import DataError

_FOR_AMOUNTS = {">": "above", ">=": "at least", "<=": "at most", "<": "below", "=": "exactly"}
_FOR_DATES = {">=": "from", ">": "after", "<=": "up to", "<": "before"}
_FOR_LEVELS = {"in": "is", "not in": "is not"}


class _Row(NamedTuple):
    """The tests that suit a column, and the value to start from."""

    operators: dict[str, str]
    value: Any
    levels: dict[str, str] | None = None


class ConditionForm:
    """One row for a condition, and a list of those already set aside with "And…". Errors belong at `slot`."""

    def __init__(self, name: str) -> None:
        self._name, self._form = name, Form(name)
        self.param, self.slot, self.emptied = self._form.param, f"{name}-problem", self._form.holding()
        self._set_aside = Action(f"{name}-and", lambda params: self._form.holding(kept=self.given(params)), self.slot)

    def view(self, params: Params) -> html.Div:
        cohort, entered = study_of(params).cohort, self._form.values(params)
        summary = None
        if kept := entered.get("kept"):
            words = f"{all_in_words(conditions_of(kept), cohort)}. "
            start_again = go_button("Start again", self.emptied, "link")
            summary = html.P([words, start_again], id=f"{self._name}-summary", className="notice")
        column = controls.select(
            "Condition on", column_options(cohort), self._form.field("column", redraws=True), searchable=True,
            placeholder="Choose a column",
        )  # fmt: skip
        row = self._row(params, entered["column"]) if "column" in entered else None
        parts: list[Any] = [summary, column, row, said(self.slot)]
        return html.Div(parts, className="stack")

    def given(self, params: Params) -> list[Params]:
        """The conditions set aside, and the one in the row."""
        entered = self._form.values(params)
        kept: list[Params] = entered.get("kept", [])
        if column := entered.get("column"):
            values, row = values_of(study_of(params).cohort, column), _row_for(column, params)
            value = entered.get(f"value of {column}", row.value)
            if value in ("", []):
                raise DataError(f"Give a value for {values.label.text}.")
            if row.levels is not None and values.kind != "category":
                value = [float(level) for level in value]
            elif row.operators is _FOR_AMOUNTS:
                value = _as_number(value, values)
            condition = Condition(column, entered.get(f"test of {column}", next(iter(row.operators))), value)
            kept = [*kept, condition.model_dump(mode="json", exclude_defaults=True)]
        if not kept:
            raise DataError("Choose a column and a value first.")
        return kept

    def _row(self, params: Params, column: str) -> html.Div:
        row = _row_for(column, params)
        test = controls.select("Test", row.operators, self._form.field(f"test of {column}", next(iter(row.operators))))
        value = self._form.field(f"value of {column}", row.value)
        if row.levels is not None:
            box = controls.several("Levels", row.levels, value, className="wide")
        elif row.operators is _FOR_DATES:
            box = controls.text_box("Date", value, placeholder="2015-01-31")
        else:
            box = controls.number("Value", value, hideControls=True)
        parts: list[Any] = [test, box, self._set_aside.button("And another condition…", "link wide")]
        return html.Div(parts, id=f"{self._name}-values", className="fields")


def _row_for(column: str, params: Params) -> _Row:
    """It starts from the map's cutoff, or a flag's "yes"."""
    values = values_of(study_of(params).cohort, column)
    if values.is_discrete:
        levels = {
            values.figure(level) if values.kind == "category" else repr(level): values.figure(level)
            for level in values.distinct.tolist()
        }
        return _Row(_FOR_LEVELS, list(levels)[-1:] if values.is_flag else [], levels)
    if values.kind == "date":
        return _Row(_FOR_DATES, values.figure(values.typical))
    cutoff = values.typical
    with suppress(DataError):  # a cohort with no map can still be restricted
        cutoff = whole_map_of(params).cutoffs.get(column, cutoff)
    return _Row(_FOR_AMOUNTS, values.short_cut(cutoff))


def _as_number(typed: Any, values: Values) -> float:
    """The box hands over "1.50" as text, to keep its last zero."""
    try:
        return float(typed) if isinstance(typed, str) else typed
    except ValueError:
        raise DataError(f"Give a number for {values.label.text}.") from None
