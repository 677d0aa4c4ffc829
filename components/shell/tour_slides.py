"""A tour as a PowerPoint file: for each step, what its page would show in a tab that holds no patient."""

import re
from dataclasses import replace

import pandas as pd

from components.runtime.actions import File, action
from components.runtime.context import page_of, state_of
from components.runtime.markup import as_json
from components.runtime.state import State
from components.shell import tour
from components.state.maps import map_of, nodes_of, settings_of, study_of, tiers_of
from survpath.cohort.simulation_marks import SIMULATED
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.invented_patient import invented_patient
from survpath.report.export import file_name
from survpath.tables import Table
from survpath.workspace.patients import guide_for

_OF_PATIENTS = ("/patient", "/clinic")
_NO_FIGURE = "This view has no figure, or one that has not been computed yet. See it in the dashboard."


@action()
def save(state: State) -> File:
    from survpath.report.slides import Step, tour_slides

    cohort, steps = study_of(state).cohort, []
    for number, step in enumerate(tour.steps_of(state), 1):
        there = state_of({"address": tour.address_of(state, number)}, state.context.pages)
        slide = Step(step.title, tour.words_of(step, there), cautions=(SIMULATED,) if cohort.simulated else ())
        try:
            slide = replace(slide, exhibit=_main_figure(there), marked=_marked(there))
        except DataError as error:
            slide = replace(slide, instead=str(error))
        steps.append(slide)
    if not steps:
        raise DataError("This tour has no steps yet. Add a view first.")
    title = f"Tour of {cohort.name}"
    return File(tour_slides(title, steps), file_name(Exhibit(title, None), "pptx"))


def _marked(state: State) -> tuple[str, ...]:
    return tuple(node.id for node in nodes_of(map_of(state), state.nodes)) if state.path == "/" else ()


def _main_figure(state: State) -> Exhibit:
    """The first on the step's open tab. Never a table, which may list patients."""
    if state.path in _OF_PATIENTS:
        return invented_patient(guide_for(study_of(state), tiers_of(state), **settings_of(state)))
    page = page_of(state)
    exhibits = page.exhibits(state)
    on_view = ["map"] if state.path == "/" else re.findall(r'"id":"exhibit-([\w-]+)"', as_json(page.view(state)))
    for exhibit in (exhibits[key]() for key in on_view if key in exhibits):
        if not isinstance(exhibit.content, Table | pd.DataFrame | None):
            return exhibit
    raise DataError(_NO_FIGURE)
