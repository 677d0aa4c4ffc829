"""Add other studies as test cohorts, and match their columns with this study's."""

from typing import Any

from dash import html

from components.forms import controls
from components.forms.controls import named
from components.layout.widgets import table, two_lines
from components.runtime.actions import Done, Outcome, action, message_slot
from components.runtime.address import Params, go_button
from components.runtime.state import State
from components.state.maps import saved_studies, study_of
from pages.validate_parts import division_form
from pages.validate_parts.column_choices import moved_into
from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.division import levels_of
from survpath.errors import DataError
from survpath.typed import NumberRule
from survpath.validate.column_matching import Match, has_levels, own_levels, unit_factor
from survpath.workspace import study_sets
from survpath.workspace.record import OtherStudy
from survpath.workspace.studies import example_titles, open_study

_PROBLEM, _MATCH_PROBLEM = "other-study-problem", "match-problem"
_NONE, _GIVEN = "none", "="  # a list's values: the second starts a name, which may be any text
_HINT = (
    "Columns with the same name or label are matched already. Check that each pair measures the same thing in the same "
    "unit: numbers are converted only where both studies state a unit, or you give a factor."
)


def panel(state: State) -> list[Any]:
    study = study_of(state)
    listed = {study.key, *(other.key for other in study.record.other_studies)}
    titles = {entry.key: entry.title for entry in saved_studies(state) if entry.record} | example_titles()
    options = {key: title for key, title in titles.items() if key not in listed}
    rows = [
        html.Li(
            [
                html.Div([other.name, html.Small(go_button("Match its columns", {"matching": other.key}, "link"))]),
                remove.button("×", "link remove", f"Remove {other.name}", key=other.key),
            ]
        )
        for other in study.record.other_studies
    ]
    adding = controls.select("Add a study", options, add.tie(None), placeholder="Choose a cohort")
    return [
        html.H2("Other cohorts"),
        html.Ul(rows, className="groups") if rows else None,
        adding,
        message_slot(_PROBLEM),
    ]


def on_view(state: State) -> OtherStudy | None:
    """The one whose columns are being matched."""
    return next((each for each in study_of(state).record.other_studies if each.key == state.matching), None)


def matching(state: State, other: OtherStudy, staging: tuple[str, ...]) -> html.Section:
    state.watch_files()
    own, rows = study_of(state).cohort, []
    try:
        theirs = open_study(other.key).everyone
    except DataError:
        pass  # the finding's cautions say so
    else:
        names = [*own.measured, *own.treatments, *(name for name in staging if name in own.extras)]
        rows = [_row(own, theirs, other, name) for name in names]
    done = go_button("Done", {"matching": None}, "button primary")
    parts = [
        html.Div([html.H2(f"The columns of “{other.name}”"), done], className="exhibit-head"),
        html.P(_HINT, className="hint"),
        message_slot(_MATCH_PROBLEM),
        table(["This study", other.name, "Its values", "Read as"], rows, id="column-matches"),
    ]
    return html.Section(parts, className="exhibit")


@action(_PROBLEM)
def add(state: State, value: str) -> Params:
    """Its columns are shown if any is left without a counterpart, or was matched by guess."""
    key = study_sets.add_other(study_of(state), value)
    study, theirs = open_study(key), open_study(value).everyone
    is_alike = not study.record.other_studies[-1].columns and set(study.cohort.measured) <= set(theirs.variables)
    return moved_into(key, state) | {"matching": None if is_alike else value} | division_form.CLOSED


@action(_PROBLEM)
def remove(state: State, key: str) -> Outcome:
    study = study_of(state)
    other = next((each for each in study.record.other_studies if each.key == key), None)
    changes = {"study": study_sets.remove_other(study, key), "matching": None}
    if other is None:
        return changes
    return Done(changes, f"“{other.name}” no longer tests this study.", put_back.request(other=other.model_dump()))


@action(_PROBLEM)
def put_back(state: State, other: Params) -> Params:
    return {"study": study_sets.put_other(study_of(state), OtherStudy.model_validate(other))}


@action(_MATCH_PROBLEM)
def match_column(state: State, key: str, name: str, value: str) -> Params:
    column = None if value == _NONE else value.removeprefix(_GIVEN)
    return {"study": study_sets.match_column(study_of(state), key, name, column)}


@action(_MATCH_PROBLEM)
def match_level(state: State, key: str, name: str, level: str, value: str) -> Params:
    def changed(match: Match) -> Match:
        return match.model_copy(update={"levels": match.levels | {level: value}})

    return {"study": study_sets.rematch(study_of(state), key, name, changed)}


@action(_MATCH_PROBLEM)
def set_factor(state: State, key: str, name: str, value: str) -> Params:
    factor = float(NumberRule(above=0).read(value)) if value.strip() else None
    return {"study": study_sets.rematch(study_of(state), key, name, lambda m: m.model_copy(update={"factor": factor}))}


def _row(own: Cohort, other_cohort: Cohort, other: OtherStudy, name: str) -> list[Any]:
    ours, where = values_of(own, name), {"key": other.key, "name": name}
    in_use = [*other_cohort.variables, *other_cohort.treatments]
    columns = [*in_use, *(each for each in other_cohort.extras if other_cohort.extras[each].dtype.kind != "M")]
    match = other.columns.get(name)
    if match is None and name in (columns if ours.role == "extra" else in_use):
        match = Match(column=name)
    options = {_NONE: "Not recorded"} | {_GIVEN + each: other_cohort.label(each).text for each in columns}
    chosen = match and (_NONE if match.column is None else _GIVEN + match.column)
    described = named(f"Column for {ours.label.text}")
    choice = controls.select(
        None, options, match_column.tie(chosen, **where), placeholder="No match yet", searchable=True, **described
    )
    cells = [two_lines(ours.label.text, _summary(ours)), choice]
    if match is None or match.column is None or match.column not in columns:
        return [*cells, "", "Unknown for everyone" if match and match.column is None else ""]
    theirs = values_of(other_cohort, match.column)
    return [*cells, _summary(theirs), _conversion(ours, theirs, match, where)]


def _summary(column: Values) -> str:
    if column.is_discrete:
        return formatting.short_listing([f"“{words}”" for words in levels_of(column).values()])
    return f"Median {formatting.amount(column.typical)} {column.label.unit or '(no unit given)'}"


def _conversion(ours: Values, theirs: Values, match: Match, where: Params) -> Any:
    if has_levels(ours, theirs):
        own, present = own_levels(ours), levels_of(theirs)
        if present.items() <= own.items() and not match.levels:
            return "The same levels"
        boxes = []
        for level, words in present.items():
            meant = match.levels.get(level, level)
            tie = match_level.tie(meant if meant in own else None, level=level, **where)
            boxes.append(controls.select(f"“{words}” is", own, tie, placeholder="No match yet"))
        return html.Div(boxes, className="level-matches")
    usual = unit_factor(ours, theirs)
    tie = set_factor.tie("" if match.factor is None else f"{match.factor:.12g}", **where)
    placeholder = "Needs a factor" if usual is None else f"{usual:g}"
    return controls.text_box(
        None, tie, placeholder=placeholder, leftSection="×", w=150, **named(f"Factor for {ours.label.text}")
    )
