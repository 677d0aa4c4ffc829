"""The staging systems and the subgroups. A user's study keeps them; an example's are in the address."""

from typing import Any

from dash import html

from components.forms import controls
from components.runtime.actions import action
from components.runtime.address import Params, bound
from components.runtime.state import State
from components.state.maps import column_options, study_of
from components.state.validations import chosen_columns
from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.validate.plans import MOST_SUBGROUP_COLUMNS, CrossPlan
from survpath.validate.subgroups import usual_subgroups
from survpath.workspace.studies import open_study
from survpath.workspace.study_sets import choose_columns


def staging(state: State) -> Any:
    cohort = study_of(state).cohort
    columns = column_options(cohort, lambda name: name not in cohort.treatments and not _holds_dates(cohort, name))
    hint = "A column, such as BCLC stage"
    chosen = chosen_columns(state)["staging"]
    names = chosen if isinstance(chosen, list) else [chosen]
    shared = [cohort.label(name).text for name in cohort.variables if name in names]
    remark = html.P(f"The models may use {formatting.listing(shared)} too.", className="hint") if shared else None
    return html.Div([_choice(state, "staging", "Your own staging", columns, maxValues=3, placeholder=hint), remark])


def subgroups(state: State) -> Any:
    cohort = study_of(state).cohort
    columns = column_options(cohort, lambda name: not _holds_dates(cohort, name))
    usual = [cohort.label(name).text for name in usual_subgroups(cohort)]
    hint = f"By default {formatting.listing(usual)}" if usual else "A column, such as hospital"
    return _choice(state, "subgroups", "Subgroups", columns, maxValues=MOST_SUBGROUP_COLUMNS, placeholder=hint)


def moved_into(key: str, state: State) -> Params:
    """Move the address's choices into this study, which may have been an example until now. Gives the new address."""
    plan = CrossPlan.checked(staging=state.staging, subgroups=state.subgroups)
    asked = {name: columns for name, columns in (("staging", plan.staging), ("subgroups", plan.subgroups)) if columns}
    if asked:
        choose_columns(open_study(key), **asked)
    return {"study": key} | dict.fromkeys(asked)


@action()
def keep(state: State, name: str, value: list[str]) -> Params:
    return {"study": choose_columns(study_of(state), **{name: value}), name: None}


def _choice(state: State, name: str, label: str, columns: controls.Options, **props: Any) -> Any:
    chosen = chosen_columns(state)[name]
    tie = bound(name, []) if study_of(state).is_example else keep.tie(chosen or [], name=name)
    if chosen:
        props["placeholder"] = ""
    return controls.several(label, columns, tie, searchable=True, **props)


def _holds_dates(cohort: Cohort, name: str) -> bool:
    return name in cohort.extras and cohort.extras[name].dtype.kind == "M"
