"""The flow of patients, from the file to a map and then from slice to slice: as a diagram and as a table."""

from dataclasses import replace

import numpy as np

from survpath import formatting, tables
from survpath.cohort.chances import ended
from survpath.cohort.cohort import Cohort
from survpath.cohort.derived.deriving import derived_alike
from survpath.cohort.division import DERIVATION, NO_SET
from survpath.cohort.sets import Sets
from survpath.paths.base import Map
from survpath.paths.exits import Exit, destinations
from survpath.paths.start import slices_for
from survpath.paths.tree import ROOT, Node
from survpath.report.charts.flow_diagram import Count, FlowDiagram, Stage
from survpath.report.exhibits.base import Exhibit
from survpath.stats.arrays import Ints
from survpath.tables import Column, Table

MOST_SLICES_SHOWN = 12  # more would not fit a page
_AFTER_A_MISSED_WINDOW = {
    "stop": "A patient who misses a window is in no later slice.",
    "carry": "A patient who misses a window goes on with their latest values.",
    "rejoin": "A patient who misses a window rejoins at their next visit, if there is one.",
}


def flow_diagram(model: Map) -> Exhibit:
    """Every patient of the file, through the exclusions to the map's slices."""
    if model.cohort.sets:
        return _flow_of_sets(model, model.cohort.sets)
    caption = []
    if model.cohort.exclusions:
        caption.append("A patient counts under the first reason that leaves them out.")
    if len(model.slice_sizes) > 1:
        caption.append(
            "The box of those analysed says how their whole follow-up ended. Between two slices, a box says where "
            f"patients were when the later window closed. {_AFTER_A_MISSED_WINDOW[model.settings.gaps]}"
        )
    if len(model.slice_sizes) > MOST_SLICES_SHOWN:
        caption.append(f"The first {MOST_SLICES_SHOWN} slices are drawn; the table of patient flow has them all.")
    return Exhibit("Flow of patients", FlowDiagram(map_stages(model)), " ".join(caption))


def _flow_of_sets(model: Map, sets: Sets) -> Exhibit:
    """A branch for each set. Side by side, there is no room for why patients are absent at each slice."""
    stages = cohort_stages(sets.everyone)
    if unassigned := sets.sizes.get(NO_SET):
        stages += (Stage("Patients divided", stages[-1].n - unassigned, leaving=(Count(NO_SET, unassigned),)),)
    cohorts = {DERIVATION: sets.derivation, **sets.tests}
    branches = tuple(_set_stages(model, name, cohort) for name, cohort in cohorts.items())
    caption = f"{sets.design} The box of each set says how its patients' follow-up ended."
    return Exhibit("Flow of patients", FlowDiagram(stages, branches), caption)


def other_cohort_flow(model: Map, name: str, cohort: Cohort) -> Exhibit:
    """Of a test cohort that comes from another file, and so is no branch of the study's own diagram."""
    *before, kept = cohort_stages(cohort)
    whole, *later = _set_stages(model, name, cohort)
    stages = (*before, replace(whole, leaving=kept.leaving), *later)
    caption = "These patients come from another study, and took no part in making the map."
    return Exhibit(f"Flow of patients: {name}", FlowDiagram(stages), caption)


def _set_stages(model: Map, name: str, cohort: Cohort) -> tuple[Stage, ...]:
    whole = Stage(name, cohort.n_patients, _outcomes(cohort, cohort.first_row[:-1]))
    if not model.start and len(model.slice_sizes) == 1:
        return (whole,)
    with_recipes = derived_alike(cohort, model.cohort.derived)
    first, *later = slices_for(with_recipes, model.settings, model.settings.slices, model.start).sizes or [0]
    present = {model.phrases.heading(number): n for number, n in enumerate(later[: MOST_SLICES_SHOWN - 1], 2)}
    never = _counts({f"Never reached {model.phrases.moment(1)}": cohort.n_patients - first})
    return whole, Stage(
        f"Present at {formatting.lower_first(model.phrases.heading(1))}", first, _counts(present), never
    )


def _outcomes(cohort: Cohort, rows: Ints) -> tuple[Count, ...]:
    """How the follow-up ended of the patients at these rows."""
    event, had_any = cohort.event[rows], ended(cohort)[rows]
    died, competing = (kind.words(cohort.endpoint) for kind in (Exit.DIED, Exit.COMPETING))
    marked = {died: event, competing: had_any & ~event, "Censored": ~had_any}
    return _counts({words: int(each.sum()) for words, each in marked.items()})


def map_stages(model: Map) -> tuple[Stage, ...]:
    """From the file to the last slice that is drawn."""
    *before, cohort = cohort_stages(model.cohort)
    first, *later = slice_stages(model)
    if model.start:
        return (*before, cohort, first, *later)
    return (*before, replace(first, leaving=cohort.leaving), *later)


def cohort_stages(cohort: Cohort, title: str = "Patients in the cohort") -> tuple[Stage, ...]:
    """The patients in the file and then, if any were left out, those who remain under this `title`."""
    reasons = tuple(Count(step.reason, step.patients) for step in cohort.exclusions if step.patients)
    remaining = Stage(title, cohort.n_patients, leaving=reasons)
    if not reasons:
        return (remaining,)
    return Stage("Patients in the file", remaining.n_before), remaining


def slice_stages(model: Map, title: str = "Patients analysed") -> tuple[Stage, ...]:
    """Slice 1 under this `title`, and the later ones. On a personalised map, those who never start leave first."""
    cohort, first = model.cohort, model.node(ROOT).group
    words = {kind: kind.words(cohort.endpoint) for kind in (Exit.DIED, Exit.COMPETING)}
    words |= {Exit.CENSORED: "Censored", Exit.NO_VISIT: "Missed the visit"}
    details = _outcomes(cohort, first.rows)
    never = {f"Never reached {model.phrases.moment(1)}": cohort.n_patients - len(first)}
    stages = [Stage(title, len(first), details, _counts(never))]
    for number, present in enumerate(model.slice_sizes[1:MOST_SLICES_SHOWN], 2):
        exits, entries = _exits(model, number - 1), model.slices.entries(number)
        details = _counts(
            {
                "With no visit, on their latest values": int(model.slices.carried[entries].sum()),
                "In no node, as their path has ended": present - _placed(model, number),
            }
        )
        leaving = _counts({name: exits.get(kind, 0) for kind, name in words.items()})
        joining = _counts({"Rejoined": _rejoined(model, number)})
        heading = model.phrases.heading(number)
        absent = f"Absent at {formatting.lower_first(heading)}"
        stages.append(Stage(heading, present, details, leaving, joining, absent))
    return tuple(stages)


def flow_table(model: Map) -> Exhibit:
    """A row a slice."""
    if model.cohort.seen_once and len(model.slice_sizes) == 1:
        return Exhibit("Patient flow", None, "Each patient has one visit, so nobody moves between slices.")
    caption = (
        "The columns after “In a node” tell where a slice's patients were when the next window closed, and sum to "
        "those present. Patients whose path has ended are still present, but in no node."
    )
    if model.settings.gaps == "rejoin":
        caption += " Those present were in the next window of the row above, or rejoined after missing it."
    return Exhibit("Patient flow", _table(model), caption)


def _table(model: Map) -> Table:
    endpoint = model.cohort.endpoint
    exits = {
        Exit.PATH_ENDED: Column("in_next_window", "In the next window", tables.COUNT),
        Exit.DIED: Column("died" if endpoint.counts_deaths else "events", Exit.DIED.words(endpoint), tables.COUNT),
    }
    if endpoint.competing:
        exits[Exit.COMPETING] = Column("competing", Exit.COMPETING.words(endpoint), tables.COUNT)
    exits[Exit.CENSORED] = Column("censored", "Censored", tables.COUNT)
    exits[Exit.NO_VISIT] = Column("missed_visit", "Missed the visit", tables.COUNT)
    columns = [
        Column("slice", "Slice", tables.COUNT),
        Column("visit", "Visit"),
        Column("present", "Present", tables.COUNT),
        Column("in_a_node", "In a node", tables.COUNT),
        *exits.values(),
    ]
    rows = []
    for number, present in enumerate(model.slice_sizes, 1):
        counts = _exits(model, number)
        heading = model.phrases.heading(number)
        rows.append([number, heading, present, _placed(model, number), *(counts[kind] for kind in exits)])
    table = Table(columns, rows)
    if model.settings.gaps != "rejoin":
        return table
    rejoined = [_rejoined(model, row + 1) for row in range(len(rows))]
    return table.with_column(Column("rejoined", "Of them rejoined", tables.COUNT), rejoined, position=3)


def _exits(model: Map, number: int) -> dict[Node | Exit, int]:
    """The whole slice as one childless node, so that all who go on count under one exit."""
    root = model.node(ROOT)
    whole = replace(root.group, entries=model.slices.entries(number))
    return destinations(replace(root, group=whole, parent=root, children=[])).counts


def _placed(model: Map, number: int) -> int:
    return sum(len(node.group) for node in model.tree if node.slice == number)


def _rejoined(model: Map, number: int) -> int:
    return int(np.count_nonzero(model.slices.rejoined[model.slices.entries(number)]))


def _counts(by_words: dict[str, int]) -> tuple[Count, ...]:
    return tuple(Count(words, n) for words, n in by_words.items() if n)
