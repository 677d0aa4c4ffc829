"""All that a tab asks for, read once from its address into named, typed fields.

An address can hold anything, and reading it never fails. A choice of what to show falls back on its default. A value
that decides a result stays `Unchecked` here, so that the engine can say what is wrong with it where it is used.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, get_args

from pydantic import Field, GetPydanticSchema, PlainValidator, TypeAdapter

from survpath.concepts.profiles import MIN_SIZE
from survpath.concepts.ranking import Order
from survpath.validate.results import Metric
from survpath.workspace.studies import Study

if TYPE_CHECKING:
    from components.runtime.page import Page

LengthCheck = Literal["ranges", "random", "last"]


def split_ids(given: object) -> tuple[str, ...]:
    """Ids with commas between them, each once."""
    return tuple(dict.fromkeys(str(given).split(","))) if given else ()


def _items(given: object) -> list[object]:
    return given if isinstance(given, list) else [given]


def _list_or_nothing(given: object) -> list[object]:
    return given if isinstance(given, list) else []


def _texts(given: object) -> list[str]:
    return [str(item) for item in _items(given)]


def _texts_or_flag(given: object) -> list[str] | bool:
    return _texts(given) if isinstance(given, list) else bool(given)


def _whole_or_none(given: object) -> int | None:
    return given if isinstance(given, int) else None


def _mapping(given: object) -> dict[str, Any]:
    return given if isinstance(given, dict) else {}


def _one_of(choices: Sequence[str], otherwise: str | None) -> PlainValidator:
    return PlainValidator(lambda given: given if given in choices else otherwise)


Unchecked: TypeAlias = object  # None where the address leaves it out
Text = Annotated[str, PlainValidator(lambda given: str(given))]
Flag = Annotated[bool, PlainValidator(lambda given: bool(given))]
Whole = Annotated[int | None, PlainValidator(_whole_or_none)]
Ids = Annotated[tuple[str, ...], PlainValidator(split_ids)]
Items = Annotated[Sequence[object], PlainValidator(_items)]
Texts = Annotated[Sequence[str], PlainValidator(_texts)]
Entries = Annotated[Mapping[str, Any], PlainValidator(_mapping)]
_AS_IT_IS = GetPydanticSchema(lambda _type, schema_of: schema_of(Any))


@dataclass(frozen=True)
class Context:
    """What the server knows of a request besides the address.

    The study is opened once, so that a whole view shows one edition of it. `held` are the keys of the tab's parts.
    """

    pages: Sequence["Page"] = ()
    study: Study | None = None
    edition: str = ""
    held: frozenset[str] = frozenset()


@dataclass(frozen=True)
class State:
    """A field has its parameter's name unless it gives an alias. Use `dataclasses.replace` for a changed copy."""

    # Every page.
    path: Text = "/"
    study: Text = ""
    endpoint: Text | None = None  # by the name under which it was read; None for the study's first
    view: Text = ""  # the open tab of the page
    report: Annotated[Sequence[object], PlainValidator(_list_or_nothing)] = ()
    tour_step: Annotated[Whole, Field(alias="tour")] = None

    # The map. A setting that is left out has the study's default.
    model: Annotated[Literal["risk"] | None, _one_of(["risk"], None)] = None  # None for survival paths
    start: Unchecked = None
    period: Unchecked = None
    slices: Unchecked = None
    horizon: Unchecked = None
    window_left: Unchecked = None
    window_right: Unchecked = None
    gaps: Unchecked = None
    alpha: Unchecked = None
    max_correlation: Unchecked = None
    min_split: Unchecked = None
    min_node: Unchecked = None
    max_branches: Unchecked = None
    adjust: Unchecked = None
    cutoffs: Unchecked = None
    edits: Unchecked = None
    tiers: Unchecked = None

    # The Map page.
    nodes: Annotated[Ids, Field(alias="node")] = ()
    focus: Ids = ()
    toggled: Ids = ()  # the nodes that the user has collapsed or opened
    unfolded: Flag = False
    fit: Flag = False
    layout: Annotated[Literal["survival"] | None, _one_of(["survival"], None)] = None
    presented_slice: Annotated[Whole, Field(alias="present")] = None
    panel: Text = ""
    variable: Unchecked = None  # the one whose cutoff is on view
    steer: Flag = False
    colour_by: Text = ""
    colour_level: Entries = field(default_factory=dict)  # by column
    uses: Text = ""  # the variable whose nodes are outlined

    # Compare.
    groups: Unchecked = None
    reference: Unchecked = None
    times: Items = ()
    mean_to: Unchecked = None
    adjust_for: Items = ()
    shared: Unchecked = None
    across_slices: Unchecked = None
    column: Text = ""
    counts: Flag = False
    cox_slice: Text = "1"
    cox_variables: Texts = ()
    cox_doubling: Texts = ()
    cox_cut: Flag = False
    cox_complete: Flag = False

    # Treatments.
    at: Unchecked = None
    treatment: Text = ""
    combined: Texts = ()
    against: Texts = ()

    # Patient and Clinic.
    ahead: Whole = None  # the days at which figures are read, if not at the map's horizon
    measure: Unchecked = "cox"
    neighbours: Unchecked = None  # Validate has it too, with another default
    factors: Entries = field(default_factory=dict)
    identical: Annotated[list[str] | bool, PlainValidator(_texts_or_flag)] = False
    area: Text = ""

    # Profiles.
    profile: Texts = ()
    picked: Texts = ()
    profile_slice: Unchecked = None
    bands: Unchecked = None
    left_out: Texts = ()
    with_treatments: Flag = False
    min_size: Unchecked = MIN_SIZE
    order: Annotated[Order, _one_of(get_args(Order), "size")] = "size"
    search: Text = ""
    drawn: Texts = ()

    # Validate. A choice that is left out has its plan's default.
    seed: Annotated[Unchecked, Field(alias="draw")] = None
    folds: Unchecked = None
    repeats: Unchecked = None
    refits: Unchecked = None
    forest: Unchecked = None
    staging: Unchecked = None
    subgroups: Unchecked = None
    in_full: Unchecked = None
    split: Unchecked = None
    test: Text = "later"
    part: Text = ""  # of the open tab
    matching: Text = ""  # the key of the other study whose columns are on view
    saved_map: Text | None = None
    metric: Annotated[Metric, _one_of(get_args(Metric), "harrell")] = "harrell"
    calibrate: Text = "slice-0"
    length_check: Annotated[LengthCheck, _one_of(get_args(LengthCheck), "ranges"), Field(alias="length")] = "ranges"

    # Data.
    draft: Text | None = None
    find: Text = ""
    first_row: Annotated[Whole, Field(alias="from")] = None

    # What a tab sends beside its address. It can hold a patient, so it is never printed.
    tab: Entries = field(default_factory=dict, repr=False)  # see components/state/tab.py
    forms: Entries = field(default_factory=dict, repr=False)  # see address.Form
    files_version: Unchecked = None  # it rises whenever saved files may have changed

    address: Entries = field(default_factory=dict, repr=False)  # as it came, with any parameter that has no field
    context: Annotated[Context, _AS_IT_IS] = field(default=Context(), repr=False)

    def watch_files(self) -> object:
        """Call it before reading saved files other than the open study's: a part then follows their changes."""
        return self.files_version


_READER = TypeAdapter(State)


def read_state(
    address: Mapping[str, Any], forms: Mapping[str, Any] | None = None, context: Context | None = None
) -> State:
    """A parameter that is null counts as left out."""
    given = {name: value for name, value in address.items() if value is not None}
    return _READER.validate_python(given | {"address": given, "forms": forms, "context": context or Context()})
