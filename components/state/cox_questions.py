"""The Cox table that the address asks for."""

from components.runtime.address import Params
from components.runtime.state import State
from survpath.compare.cox_table import usual_variables
from survpath.paths.base import Map
from survpath.report.questions import CoxQuestion

COX_VIEW = "cox"  # of the Compare page
COX_PARAMS = ("cox_slice", "cox_variables", "cox_doubling", "cox_cut", "cox_complete")


def cox_question(model: Map, state: State) -> CoxQuestion:
    """A variable that is taken off the table no longer enters per doubling."""
    names = state.cox_variables or usual_variables(model)
    return CoxQuestion.checked(
        slice=state.cox_slice,
        variables=state.cox_variables,
        per_doubling=[name for name in state.cox_doubling if name in names],
        cut=state.cox_cut,
        complete_cases=state.cox_complete,
    )


def cox_address(question: CoxQuestion) -> Params:
    """The change of address that opens it, at the first slice, which every map has."""
    values = [None, list(question.variables), list(question.per_doubling), question.cut, question.complete_cases]
    return {"view": COX_VIEW} | {name: value or None for name, value in zip(COX_PARAMS, values, strict=True)}
