"""The report's entries: those that the address lists, the comparison on view, and the checks that are finished.

The parameter `report` lists questions, and checks by their kind. One that was removed stays there, marked, so that it
can be put back and does not return by itself.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from components.runtime.address import Params
from components.runtime.context import page_of
from components.runtime.state import State
from components.state.maps import MAP_PARAMS, given_params, map_of, study_of
from components.state.questions import is_on_map
from components.state.tab import filled_in
from components.state.validations import finished_checks
from survpath import formatting
from survpath.errors import DataError, explained
from survpath.paths.base import Map
from survpath.report.document.check_answers import CHECK_TITLES, Check
from survpath.report.document.contents import Contents
from survpath.report.questions import CompareQuestion, CoxQuestion, Question, TreatmentQuestion

MOST_QUESTIONS = 12  # the list lives in the address
_CHECK, _ENDPOINT = "check", "endpoint"
_USUAL_COX = "cox"  # listed as a check is: it comes by itself, and leaves the comparison on view in the report
_NOTES = ("title", "settings", "removed")  # what an entry holds besides what it asks
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Entry:
    """`title` and `settings` are those of the map on which a question was added, for when it no longer fits.

    Under any but the study's first endpoint, `asked` names it: the same question under another is another entry.
    """

    asked: Params
    title: str = ""
    settings: Params | None = None
    removed: bool = False
    is_on_view: bool = False

    @classmethod
    def of(cls, question: Question, state: State) -> "Entry":
        settings = given_params(state, MAP_PARAMS)
        asked = _under(study_of(state).endpoint, question)
        return cls(asked, question.title(map_of(state))[:_LONGEST_TITLE], settings)

    @classmethod
    def read(cls, written: Params) -> "Entry":
        asked = {name: value for name, value in written.items() if name not in _NOTES}
        title = str(written.get("title", ""))[:_LONGEST_TITLE]
        settings = written.get("settings")
        entry = cls(asked, title, settings if isinstance(settings, dict) else None, bool(written.get("removed")))
        with suppress(DataError):  # an older link leaves out what has since been given a default
            if not entry.check:
                return replace(entry, asked=_under(entry.endpoint, entry.question()))
        return entry

    @property
    def check(self) -> str:
        """The kind of check; empty for a question."""
        return str(self.asked.get(_CHECK)) if self.asked.get("kind") == _CHECK else ""

    @property
    def endpoint(self) -> str | None:
        """The one under which a question was added; None for the study's first."""
        return str(self.asked[_ENDPOINT]) if _ENDPOINT in self.asked else None

    @property
    def is_treatment(self) -> bool:
        return self.asked.get("kind") == "treatment"

    @property
    def is_cox(self) -> bool:
        return self.asked.get("kind") == "cox"

    @property
    def name(self) -> str:
        """Without the map's help."""
        if self.check == _USUAL_COX:
            return "Cox models at the first visit"
        if self.check:
            return CHECK_TITLES.get(self.check, "A check")
        if self.title:
            return self.title
        if self.is_cox:
            return "A Cox table"
        groups = self.asked.get("groups")
        if isinstance(groups, list) and len(groups) > 1:
            return f"A comparison of {formatting.count(len(groups), 'group')}"
        return "A treatment at one node" if self.is_treatment else "A comparison"

    def question(self) -> Question:
        fields = {name: value for name, value in self.asked.items() if name != _ENDPOINT}
        if self.is_cox:
            return CoxQuestion.checked(**fields)
        return (TreatmentQuestion if self.is_treatment else CompareQuestion).checked(**fields)

    def written(self) -> Params:
        notes = {"title": self.title, "settings": self.settings, "removed": self.removed}
        return self.asked | {name: note for name, note in notes.items() if note or note == {}}


class Line(NamedTuple):
    """An entry, and the titles of the sections that it gives; or why it gives none."""

    entry: Entry
    titles: list[str]
    problem: str = ""


def listed_entries(state: State) -> list[Entry]:
    most = 2 * MOST_QUESTIONS + len(CHECK_TITLES) + 1
    entries: list[Entry] = []
    for written in state.report[:most]:
        if isinstance(written, dict):
            entry = Entry.read(written)
            if all(entry.asked != other.asked for other in entries):
                entries.append(entry)
    surplus = added(entries)[MOST_QUESTIONS:]
    return [entry for entry in entries if entry not in surplus]


def added(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not (entry.check or entry.removed)]


def report_param(entries: list[Entry]) -> Params:
    """The change of address that lists these. Only so many removed questions are remembered."""
    forgotten = [entry for entry in entries if entry.removed and not entry.check][:-MOST_QUESTIONS]
    return {"report": [entry.written() for entry in entries if entry not in forgotten]}


def all_entries(state: State, checks: dict[str, Check]) -> list[Entry]:
    """In the report's order. A listed check that this map lacks keeps its place, unseen."""
    entries = listed_entries(state)
    listed = [entry.asked for entry in entries]
    on_view = [] if added(entries) else _on_view(state)
    finished = [Entry({"kind": _CHECK, _CHECK: kind}) for kind in checks]
    before = [entry for entry in on_view if entry.asked not in listed]
    after = [entry for entry in finished if entry.asked not in listed]
    return _with_usual_cox([*before, *entries, *after])


def _with_usual_cox(entries: list[Entry]) -> list[Entry]:
    """It gives way to a Cox table of the user's own, and does not return when that is removed."""
    usual = Entry({"kind": _CHECK, _CHECK: _USUAL_COX})
    if any(entry.is_cox for entry in entries):
        return [entry for entry in entries if entry != usual]
    return entries if any(entry.asked == usual.asked for entry in entries) else [usual, *entries]


def is_shown(entry: Entry, checks: dict[str, Check]) -> bool:
    return entry.check in ("", _USUAL_COX, *checks)


def assembled(state: State) -> tuple[Contents, list[Line]]:
    """What the file will hold, and a line for each entry."""
    contents, checks = Contents(map_of(state)), finished_checks(state)
    lines = []
    for entry in all_entries(state, checks):
        if not is_shown(entry, checks):
            continue
        if entry.removed:
            lines.append(Line(entry, []))
            continue
        try:
            if entry.check == _USUAL_COX:
                sections = contents.add_question(CoxQuestion())
            elif entry.check:
                sections = contents.add_check(checks[entry.check])
            else:
                sections = contents.add_question(_answerable(entry, contents.model, state))
        except Exception as error:  # one entry never costs the others
            lines.append(Line(entry, [], explained(error, "a report")))
            contents.left_out.append(f"{entry.name}. {lines[-1].problem}")
        else:
            lines.append(Line(entry, [section.answer.title for section in sections]))
    return contents, lines


def _under(endpoint: str | None, question: Question) -> Params:
    return question.model_dump(mode="json") | ({_ENDPOINT: endpoint} if endpoint else {})


def _on_view(state: State) -> list[Entry]:
    try:
        return [replace(Entry.of(question, state), is_on_view=True) for question in page_of(state).questions(state)]
    except DataError:
        return []  # the page says what is wrong


def _answerable(entry: Entry, model: Map, state: State) -> Question:
    study = study_of(state)
    if entry.endpoint != study.endpoint:
        own = study.endpoint_names.get(entry.endpoint or study.as_read.endpoints[0], "another endpoint")
        raise DataError(f"It was added under “{own}”, and this report is of “{model.cohort.endpoint.name}”.")
    question = entry.question()
    if isinstance(question, CoxQuestion):
        return question
    parts = question.groups if isinstance(question, CompareQuestion) else [question]
    if not all(is_on_map(part, model) for part in parts):
        raise DataError("It needs a node that the map does not have with these settings.")
    if isinstance(question, CompareQuestion):
        return question.model_copy(update={"groups": tuple(filled_in(question.groups, state))})
    return question
