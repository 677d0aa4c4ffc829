"""What an edit of a survival path may say, and what became of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from survpath import formatting
from survpath.cohort.cohort import MAX_LEVELS
from survpath.errors import DataError, first_problem

MOST_EDITS, MOST_MERGED = 60, 30
LONGEST_NAME, LONGEST_NOTE = 40, 300
MARGIN = 1.5  # of the hazard ratio, either way, within which two nodes fare alike
FLATTERED = "A fork or merge chosen by eye on these patients is flattered: expect less of it on new ones."

Kind = Literal["fork", "runner-up", "forbid", "stop", "merge", "merge-alike", "name", "name-path", "note"]
DECIDING = ("fork", "runner-up", "stop")  # a node can follow only one of these
WORDING = ("name", "name-path", "note")  # these move no patient
Plain = dict[str, Any]
_Id = Annotated[str, StringConstraints(min_length=1, max_length=40)]
_Column = Annotated[str, StringConstraints(min_length=1, max_length=400)]
# What each kind needs, and what else it takes.
_FIELDS: dict[str, tuple[set[str], set[str]]] = {
    "fork": ({"node", "variable"}, {"cutoff", "levels"}),
    "runner-up": ({"node"}, set()),
    "forbid": ({"variable"}, {"node"}),
    "stop": ({"node"}, set()),
    "merge": ({"nodes"}, set()),
    "merge-alike": (set(), {"margin"}),
    **{kind: ({"node", "text"}, set()) for kind in WORDING},
}


class Edit(BaseModel):
    """One edit, checked. A map's settings hold it as a plain dictionary."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    do: Kind
    node: _Id | None = None
    nodes: list[_Id] | None = Field(default=None, min_length=2, max_length=MOST_MERGED)
    variable: _Column | None = None
    cutoff: float | Literal["best"] | None = None
    levels: list[_Column] | None = Field(default=None, min_length=1, max_length=MAX_LEVELS)
    margin: float | None = Field(default=None, gt=1, le=3)
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NOTE)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed, optional = _FIELDS[self.do]
        given = set(self.plain) - {"do"}
        if lacking := sorted(needed - given):
            raise ValueError(f"{self.do} needs {formatting.listing(lacking)}")
        if spare := sorted(given - needed - optional):
            raise ValueError(f"{self.do} takes no {formatting.listing(spare, 'or')}")
        if {"cutoff", "levels"} <= given:
            raise ValueError("give a cutoff or levels, not both")
        if self.nodes and len(set(self.nodes)) < len(self.nodes):
            raise ValueError("it lists a node twice")
        if self.text and not " ".join(self.text.split()).isprintable():
            raise ValueError("its text has a character that cannot be printed")
        if self.text and self.do != "note" and len(self.text) > LONGEST_NAME:
            raise ValueError(f"a name has at most {LONGEST_NAME} characters")
        return self

    @property
    def plain(self) -> Plain:
        return self.model_dump(exclude_none=True)

    @property
    def targets(self) -> list[str]:
        return self.nodes or ([self.node] if self.node else [])

    def aimed_at(self, targets: Sequence[str]) -> Plain:
        """The same edit of other nodes."""
        if self.nodes:
            return self.plain | {"nodes": list(targets)}
        return self.plain | ({"node": targets[0]} if self.node else {})


@dataclass(frozen=True)
class EditResult:
    """What became of one edit. `words` say what it asks, and `reason` why it does not apply.

    `nodes` are the ids of the nodes that it marks on this map. `carried` is the edit as a refit on other patients
    takes it, addressed by `Node.route`; None if it does not apply.
    """

    edit: Plain
    applied: bool
    words: str
    reason: str = ""
    nodes: tuple[str, ...] = ()
    carried: Plain | None = None

    @property
    def moves_patients(self) -> bool:
        """Whether it applies, and is more than a name or a note."""
        return self.applied and self.edit["do"] not in WORDING

    @property
    def sentence(self) -> str:
        """What it did, or why it did not."""
        return f"{self.words}." if self.applied else f"No longer applies: {self.words}. {self.reason}"


def plain_edits(given: object) -> list[Plain]:
    """Each edit with only what it says, or a DataError that names the first bad one."""
    if given is None:
        return []
    if not isinstance(given, list | tuple) or not all(isinstance(each, Mapping) for each in given):
        raise DataError('give a list, such as [{"do": "forbid", "variable": "Age"}]')
    if len(given) > MOST_EDITS:
        raise DataError(f"a map takes at most {MOST_EDITS} edits")
    edits = []
    for number, each in enumerate(given, 1):
        try:
            edits.append(Edit.model_validate(each).plain)
        except ValidationError as error:
            raise DataError(f"in edit {number}, {first_problem(error).located}") from None
    return edits


def edit_cautions(results: Sequence[EditResult]) -> list[str]:
    """What must stand beside an edited map."""
    found = []
    if shaping := sum(result.moves_patients for result in results):
        found.append(f"Edited map, with {formatting.count(shaping, 'edit')} marked *. {FLATTERED}")
    if lapsed := sum(not result.applied for result in results):
        verb, them = ("applies", "it") if lapsed == 1 else ("apply", "them")
        found.append(f"{formatting.count(lapsed, 'edit')} no longer {verb}, so the map is drawn without {them}.")
    return found
