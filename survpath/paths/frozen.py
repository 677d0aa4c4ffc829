"""A fitted map without its patients: it predicts, and is saved and loaded as JSON."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, TypeAdapter, ValidationError, model_validator

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import SLICE
from survpath.cohort.conditions import Condition
from survpath.cohort.derived.derivation import MOST_DERIVED, Derivation
from survpath.cohort.derived.deriving import derived_alike, needed_for
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.patient import first_visit_patients, id_column, visit_patients
from survpath.cohort.slices import Slices
from survpath.disk import write_whole
from survpath.errors import DataError, first_problem
from survpath.paths.phrases import Phrases
from survpath.paths.risk.card import LevelPoints, PointsCard, Record
from survpath.paths.saved_columns import SavedColumn, blank_cohort, check_recipes, saved_columns
from survpath.paths.saved_files import MAP, PROGNOSIS, Source, saved_fields
from survpath.paths.saved_nodes import PathNode, SavedCutoff, SavedLevels, SavedTierNode, Share, live_rule
from survpath.paths.settings import MAX_SLICES, MAX_TIERS, MapSettings, RiskSettings, Settings
from survpath.paths.start import as_cohort, slices_for
from survpath.paths.walk import place_in_tiers, place_on_paths

VERSION = 2


class FrozenMap(Record):
    """What `model.freeze()` and `load_map` return. `cohort` names the data that it was fitted on.

    `endpoint` says what its survival figures count, and `columns` has the labels of the columns that it reads.
    Version 1 of the format recorded neither. `derived` has the recipes of the derived variables among them.
    """

    _USES: ClassVar[str]

    format: Literal["survpath map"] = "survpath map"
    version: Literal[2] = 2
    cohort: str
    simulated: bool
    endpoint: Endpoint | None = None
    settings: MapSettings
    start: tuple[Condition, ...]
    columns: tuple[SavedColumn, ...] = ()
    derived: tuple[Derivation, ...] = Field(default=(), max_length=MOST_DERIVED)

    def __repr__(self) -> str:
        counted = f": {self.endpoint.survival}" if self.endpoint and not self.endpoint.counts_deaths else ""
        return f"<{type(self).__name__} of {self.cohort!r}{counted}>"

    def __str__(self) -> str:
        return repr(self)

    @property
    @abstractmethod
    def variables(self) -> list[str]:
        """The columns that a cohort must have."""

    @property
    def blank(self) -> Cohort:
        """A cohort with its columns, their labels and their levels, and no real patient."""
        return blank_cohort(self.columns or self._unlabelled_columns(), self.derived)

    @abstractmethod
    def _levels(self) -> dict[str, tuple[tuple[str, ...], ...]]:
        """The sets of levels that it tells apart, for each variable that is a category."""

    @abstractmethod
    def _place(self, slices: Slices) -> pd.DataFrame:
        """A row for each entry."""

    def predict(self, cohort: Cohort | pd.DataFrame) -> pd.DataFrame:
        """A row for each patient and slice: id, slice, node, survival, risk (higher is worse), placed, node_slice.

        A DataFrame holds new patients, and needs no outcome. It has each of `variables`, by name or label; cells may
        be empty. Each row is a patient at their first visit, known by its index label. With an `id` column the rows are
        visits, timed by a `day`, `month` or `date` column, or else a period apart. In place of a derived variable,
        a DataFrame or Cohort has the columns from which it is worked out.

        Once a survival path has ended the last node is kept, with `placed` false. That estimate is stale: it lets
        models be scored on the same patients, and is not the patient's outlook.

        A risk map places every visit, and adds its `points`; `risk` is the tier. Where a tier had nobody at that
        slice, `node` is the same tier at the nearest slice that had.
        """
        if isinstance(cohort, pd.DataFrame):
            return self._predict_new(cohort)
        cohort = derived_alike(as_cohort(cohort), self.derived)
        slices = slices_for(cohort, self.settings, self.settings.slices, self.start)
        if absent := [name for name in self.variables if name not in cohort.variables]:
            names = ", ".join(map(repr, absent))
            raise DataError(f"This map {self._USES} {names}, which the cohort's variables lack.")
        table = self._place(slices)
        table.insert(0, "id", cohort.visits["id"].to_numpy()[slices.row])
        table.insert(1, "slice", slices.number)
        return table.iloc[np.lexsort((slices.number, cohort.patient[slices.row]))].reset_index(drop=True)

    def to_json(self) -> str:
        """The map as the text that `save` writes."""
        return self.model_dump_json(indent=1)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a JSON file that `load_map` reads."""
        write_whole(Path(path), self.to_json().encode())

    def _predict_new(self, frame: pd.DataFrame) -> pd.DataFrame:
        blank = self.blank
        for condition in self.start:
            if condition.column not in (SLICE, *blank.variables, *blank.treatments):
                raise DataError(
                    f"This map starts by {condition.column!r}, which it cannot read from a DataFrame. "
                    "Read the patients with survpath.load first."
                )
        ids = id_column(frame, blank)
        if ids is not None:
            return self.predict(visit_patients(blank, frame, ids, self.settings.period))
        table = self.predict(first_visit_patients(blank, frame))
        table["id"] = frame.index.to_numpy()[table["id"].to_numpy(np.int64)]
        return table

    def _unlabelled_columns(self) -> list[SavedColumn]:
        """What the rules alone tell, for a file of version 1."""
        levels = {name: tuple(chain.from_iterable(sets)) for name, sets in self._levels().items()}
        return [SavedColumn(name=name, levels=levels.get(name, ())) for name in self.variables]


class FrozenPaths(FrozenMap):
    """A `SurvivalPath` without its patients."""

    _USES: ClassVar[str] = "splits on"

    kind: Literal["paths"] = "paths"
    settings: Settings
    rules: tuple[SavedCutoff | SavedLevels, ...]
    nodes: tuple[PathNode, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        root, *others = self.nodes
        slice_of: dict[str | None, int] = {root.id: 0}
        for before, node in zip(self.nodes, others, strict=False):
            in_order = root.slice == 0 and node.slice >= before.slice and node.id not in slice_of
            ways = node, *node.merged
            if not in_order or any(slice_of.get(way.parent) != node.slice - 1 for way in ways):
                raise ValueError(f"node {node.name!r} does not follow its parent")
            if any(way.rule is not None and way.rule >= len(self.rules) for way in ways):
                raise ValueError(f"node {node.name!r} has no rule")
            slice_of[node.id] = node.slice
        return self

    @property
    def variables(self) -> list[str]:
        """The columns that it splits on."""
        return list(dict.fromkeys(rule.variable for rule in self.rules))

    def _levels(self) -> dict[str, tuple[tuple[str, ...], ...]]:
        return {rule.variable: rule.branches for rule in self.rules if isinstance(rule, SavedLevels)}

    def _place(self, slices: Slices) -> pd.DataFrame:
        return place_on_paths(self.nodes, [live_rule(rule) for rule in self.rules], slices)


class FrozenTiers(FrozenMap):
    """`survival` holds each tier's over all slices, for a visit with no node of its own."""

    _USES: ClassVar[str] = "scores"

    kind: Literal["risk"] = "risk"
    settings: RiskSettings
    card: PointsCard
    survival: tuple[Share, ...]
    nodes: tuple[SavedTierNode, ...] = Field(min_length=1, max_length=MAX_SLICES * MAX_TIERS)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.survival) != len(self.card.tiers) or any(node.tier not in self.card.tiers for node in self.nodes):
            raise ValueError("its tiers are not those of its card")
        return self

    @property
    def variables(self) -> list[str]:
        """The columns that its card scores."""
        return self.card.variables

    def score(self, cohort: Cohort) -> pd.DataFrame:
        """A row for every visit, in a slice or not: id, day, points, tier, and the tier's survival over all slices."""
        points = self.card.totals(derived_alike(cohort, self.derived))
        tier = self.card.tier_of(points)
        survival = np.array(self.survival, np.float64)[tier - 1]
        return cohort.visits[["id", "day"]].assign(points=points, tier=tier, survival=survival)

    def _levels(self) -> dict[str, tuple[tuple[str, ...], ...]]:
        return {item.variable: item.levels for item in self.card.items if isinstance(item, LevelPoints)}

    def _place(self, slices: Slices) -> pd.DataFrame:
        return place_in_tiers(self.nodes, self.card, self.survival, slices)


_MAPS: TypeAdapter[FrozenMap] = TypeAdapter(Annotated[FrozenPaths | FrozenTiers, Field(discriminator="kind")])


def load_map(source: Source) -> FrozenMap:
    """A saved map, from its file or its JSON text."""
    return map_from(saved_fields(source, "map"))


def map_from(saved: dict[str, Any]) -> FrozenMap:
    if saved.get("format") == PROGNOSIS:
        raise DataError("This is a saved prognosis, not a map. Use load_prognosis, or --prognosis.")
    if saved.get("format") != MAP:
        raise DataError("This is not a saved map. Choose a JSON file that survpath wrote with --save-map or save().")
    if saved.get("version") not in range(1, VERSION + 1):
        raise DataError(f"This map is not in version 1 to {VERSION} of the format. Update survpath, or fit it again.")
    try:
        # All that version 2 added has a default that keeps the older meaning.
        frozen = _MAPS.validate_python(saved | {"version": VERSION})
    except TypeError:  # a condition is built by its own __init__
        raise DataError("This saved map is damaged (start: a condition cannot be read). Save it again.") from None
    except ValidationError as error:
        raise DataError(f"This saved map is damaged ({first_problem(error).located}). Save it again.") from None
    try:
        check_recipes(frozen.derived, frozen.columns)
    except ValueError as error:
        raise DataError(f"This saved map is damaged (derived: {str(error).rstrip('.')}). Save it again.") from None
    return frozen


def provenance(phrases: Phrases, variables: Sequence[str]) -> dict[str, Any]:
    """The fields that both kinds of saved map have."""
    cohort = phrases.cohort
    read = [*variables, *(condition.column for condition in phrases.start)]
    derived = needed_for(cohort, read)
    read += [name for derivation in derived for name in derivation.inputs]
    return {
        "cohort": cohort.name,
        "simulated": cohort.simulated,
        "endpoint": cohort.endpoint,
        "settings": phrases.settings,
        "start": phrases.start,
        "columns": saved_columns(cohort, read),
        "derived": derived,
    }
