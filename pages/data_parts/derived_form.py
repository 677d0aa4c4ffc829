"""The Data page's derived variables: list, add, change and remove them."""

from typing import Any, NamedTuple

from dash import html

from components.forms import controls
from components.layout.widgets import notice
from components.runtime.actions import Done, action, message_slot
from components.runtime.address import Params, go_button
from components.runtime.state import State
from components.state.maps import WHOLE_COHORT, study_of
from pages.data_parts.derived_choices import FORM, Choices
from pages.data_parts.derived_kinds import BY_KEY, KINDS
from pages.data_parts.derived_preview import preview
from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.derived.deriving import formula_in_labels
from survpath.cohort.derived.syntax import without_place
from survpath.errors import DataError
from survpath.workspace import formulas
from survpath.workspace.record import LONGEST_NAME, SavedFormula
from survpath.workspace.studies import Study

_PROBLEM, _LIST_PROBLEM = "derived-problem", "derived-list-problem"
_UNNAMED = "New variable"
_OFF_THE_MAP = (
    "No model uses one that is off the map. It can still define groups, or be a staging on the Validate page."
)
_KIND_OPTIONS = [
    {"group": group, "items": [{"value": key, "label": kind.title} for key, kind in kinds.items()]}
    for group, kinds in KINDS.items()
]


class _Draft(NamedTuple):
    """The form as it stands. `saved` is None while `choices` has a question open, or there is a `problem`."""

    editing: str | None
    kind: str
    choices: Choices
    suggested_name: str = ""
    saved: SavedFormula | None = None
    problem: str = ""

    def tried(self) -> Cohort:
        """The cohort with this variable as its last."""
        if self.saved is None:
            raise DataError(self.problem or self.request)
        try:
            return self.saved.added_to(self.choices.cohort)
        except DataError as error:
            raise DataError(str(error) if self.kind == "formula" else without_place(error)) from None

    @property
    def request(self) -> str:
        return f"Fill in the {formatting.short_listing(list(map(formatting.mid_sentence, self.choices.unanswered)))}."


def cards(state: State) -> list[Any]:
    study = study_of(state)
    draft = _draft(state)
    shown: list[Any]
    unit = ""
    try:
        cohort = draft.tried()
        shown, unit = preview(cohort), cohort.label(cohort.derived[-1].name).unit
    except DataError as error:
        is_waiting = draft.saved is None and not draft.problem
        shown = [html.P(str(error), className="hint") if is_waiting else notice(str(error), "error")]
    return [
        _card("Derived variables", _listing(study), "derived-list", half=False) if study.record.derived else None,
        _card(f"Change “{draft.editing}”" if draft.editing else "Add a variable", _form(draft, unit), "derived-form"),
        _card("Preview", shown, "derived-preview"),
    ]


def _card(title: str, parts: list[Any], id: str, *, half: bool = True) -> html.Section:
    head = html.Div(html.H2(title), className="exhibit-head")
    body = html.Div([head, *parts], className="stack")
    return html.Section(body, id=id, key=id, className="exhibit half" if half else "exhibit")


def _listing(study: Study) -> list[Any]:
    items, cohort = [], study.unrestricted
    for derivation, saved in zip(cohort.derived, study.record.derived, strict=True):
        name, unit = derivation.name, cohort.label(derivation.name).unit
        words = html.Div([f"{name} ({unit})" if unit else name, html.Small(formula_in_labels(cohort, derivation))])
        described = controls.named(f"On the map: {name}")
        on_map = controls.switch("On the map", set_on_map.tie(saved.on_map, name=name), **described)
        change = open_for_change.button("Change", "link", f"Change {name}", name=name)
        removal = remove.button("×", "link remove", f"Remove {name}", name=name)
        items.append(html.Li([words, on_map, change, removal], key=name))
    return [html.Ul(items, className="groups"), html.P(_OFF_THE_MAP, className="hint"), message_slot(_LIST_PROBLEM)]


def _form(draft: _Draft, unit: str) -> list[Any]:
    def box(label: str, field: str, placeholder: str) -> Any:
        tie = FORM.field(field, "", redraws=True)
        return controls.text_box(label, tie, placeholder=placeholder, maxLength=LONGEST_NAME, submits=save.request())

    buttons = [save.button("Save the change" if draft.editing else "Add the variable", "button primary")]
    if draft.editing:
        buttons.append(go_button("Cancel", FORM.holding()))
    return [
        controls.select("Kind", _KIND_OPTIONS, FORM.field("kind", draft.kind, redraws=True), maxDropdownHeight=480),
        html.P(BY_KEY[draft.kind].hint, className="hint"),
        html.Div(draft.choices.controls, className="fields"),
        html.Div([box("Name", "name", draft.suggested_name), box("Unit", "unit", unit)], className="fields"),
        html.Div(buttons, className="actions"),
        message_slot(_PROBLEM),
    ]


def _draft(state: State) -> _Draft:
    study, entered = study_of(state), FORM.values(state)
    editing = next((saved.name for saved in study.record.derived if saved.name == entered.get("editing")), None)
    usual_kind = "bands" if study.cohort.seen_once else "change"
    kind = entered["kind"] if entered.get("kind") in BY_KEY else usual_kind
    choices = Choices(formulas.before(study, editing), entered)
    try:
        formula, suggested = BY_KEY[kind].ask(choices)
    except DataError as error:
        return _Draft(editing, kind, choices, problem=str(error))
    if choices.unanswered:
        return _Draft(editing, kind, choices)
    suggested = suggested[:LONGEST_NAME].strip()
    name, unit = (str(entered.get(field, "")).strip()[:LONGEST_NAME] for field in ("name", "unit"))
    form = {"kind": kind, **choices.answers}
    saved = SavedFormula(name=name or suggested or _UNNAMED, formula=formula, unit=unit, form=form)
    return _Draft(editing, kind, choices, suggested, saved)


@action(_PROBLEM)
def save(state: State) -> Done:
    study, draft = study_of(state), _draft(state)
    derivation = draft.tried().derived[-1]
    if draft.saved is None or draft.saved.name == _UNNAMED:
        raise DataError("Give the variable a name.")
    kept_off = {each.name for each in study.record.derived if not each.on_map}
    on_map = kept_off.isdisjoint([draft.editing, *derivation.inputs])
    # Under its columns' names, it outlives a change of their labels.
    saved = draft.saved.model_copy(update={"formula": derivation.formula, "on_map": on_map})
    if draft.editing is None:
        # With its usual column, the emptied form could propose the very variable that was just added.
        emptied = FORM.holding(kind="formula") if draft.kind == "formula" else FORM.holding(amount="")
        changes = {"study": formulas.add(study, saved)} | emptied
        return Done(changes, f"Added “{saved.name}”.", remove.request(name=saved.name))
    old, cutoff = _as_it_stands(study, draft.editing)
    is_alike = (old.name, old.formula) == (saved.name, saved.formula)
    key = formulas.revise(study, old.name, saved, cutoff if is_alike else None)
    changes = {"study": key} | FORM.holding() | ({} if is_alike else _forgetting(state, old.name))
    undo = change_back.request(name=saved.name, entry=old.model_dump(), cutoff=cutoff)
    return Done(changes, f"Changed “{saved.name}”.", undo)


@action(_LIST_PROBLEM)
def open_for_change(state: State, name: str) -> Params:
    study = study_of(state)
    saved, _ = _as_it_stands(study, name)
    cohort = study.unrestricted
    [derivation] = [each for each in cohort.derived if each.name == name]
    fields = {"kind": "formula"} | saved.form | {"formula": formula_in_labels(cohort, derivation)}
    return FORM.holding(**fields | {"editing": name, "name": name, "unit": saved.unit})


@action(_LIST_PROBLEM)
def set_on_map(state: State, name: str, value: bool) -> Done:
    study = study_of(state)
    saved, cutoff = _as_it_stands(study, name)
    changes = {"study": formulas.revise(study, name, saved.model_copy(update={"on_map": bool(value)}))}
    undo = change_back.request(name=name, entry=saved.model_dump(), cutoff=cutoff)
    return Done(changes | _forgetting(state, name), f"“{name}” is {'on' if value else 'off'} the map.", undo)


@action(_LIST_PROBLEM)
def remove(state: State, name: str) -> Done:
    study = study_of(state)
    saved, cutoff = _as_it_stands(study, name)
    undo = put_back.request(entry=saved.model_dump(), position=study.record.derived.index(saved), cutoff=cutoff)
    return Done({"study": formulas.remove(study, name)} | _forgetting(state, name), f"Removed “{name}”.", undo)


@action()
def put_back(state: State, entry: Params, position: int, cutoff: float | None) -> Params:
    key = formulas.add(study_of(state), SavedFormula(**entry), position, cutoff)
    return {"study": key} | _restoring(state, entry["name"], cutoff)


@action()
def change_back(state: State, name: str, entry: Params, cutoff: float | None) -> Params:
    key = formulas.revise(study_of(state), name, SavedFormula(**entry), cutoff)
    return {"study": key} | _restoring(state, entry["name"], cutoff)


def _as_it_stands(study: Study, name: str) -> tuple[SavedFormula, float | None]:
    """With the cutoff that the user fixed for it, if any."""
    return study.record.derived[formulas.position_of(study.record, name)], study.record.settings.cutoffs.get(name)


def _forgetting(state: State, name: str) -> Params:
    """The change of address after which no map rests on a variable that has gone or changed."""
    changes: Params = {}
    if isinstance(state.cutoffs, dict):
        changes["cutoffs"] = {other: cutoff for other, cutoff in state.cutoffs.items() if other != name} or None
    start = state.start if isinstance(state.start, list) else []
    if any(isinstance(condition, dict) and condition.get("column") == name for condition in start):
        changes |= WHOLE_COHORT
    return changes


def _restoring(state: State, name: str, cutoff: float | None) -> Params:
    others = state.cutoffs if isinstance(state.cutoffs, dict) else {}
    return {} if cutoff is None else {"cutoffs": others | {name: cutoff}}
