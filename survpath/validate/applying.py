"""Apply models, unchanged, to patients who had no part in them, and score them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.derived.deriving import derived_alike, needed_for
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.simulation_marks import SIMULATED
from survpath.cohort.slices import Slices
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenMap
from survpath.paths.settings import MapSettings
from survpath.paths.start import slices_for
from survpath.prognosis.design import YEARS
from survpath.prognosis.fitting import sample
from survpath.prognosis.model import LengthOfSurvival
from survpath.resampling.runner import Runner
from survpath.stats.arrays import Ints
from survpath.validate import baselines
from survpath.validate.differences import STAGING
from survpath.validate.model_comparison import NAMES, Forecasts, map_forecasts, model_name, subject_of
from survpath.validate.plans import Plan
from survpath.validate.prognosis import prognosis_forecast, transfer_cautions
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.verdict import scoring_cautions

_BY_YEAR = (
    "The prognosis gives each visit the level that its own cohort had in that year, or in its latest years. "
    "It is ranked without that level."
)


@dataclass
class Applied:
    """What has been forecast for every entry of the test patients' `slices`. `names` has those of staging systems."""

    subject: str
    settings: MapSettings
    slices: Slices
    cautions: list[str] = field(default_factory=list)
    forecasts: Forecasts = field(default_factory=dict)
    staging_labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of_map(cls, frozen: FrozenMap, cohort: Cohort, cautions: Iterable[str]) -> "Applied":
        settings = frozen.settings
        slices = slices_for(derived_alike(cohort, frozen.derived), settings, settings.slices, frozen.start)
        applied = cls(subject_of(frozen), settings, slices, list(cautions))
        applied.add_map(frozen)
        return applied

    @property
    def horizon(self) -> float:
        return self.slices.cohort.reading_day(self.settings.horizon)

    def attempt(self, key: str, add: Callable[[], None]) -> None:
        """A model beside the subject may need columns that the cohort lacks. It is then left out, with a caution."""
        try:
            add()
        except DataError as error:
            self.cautions.append(f"{NAMES[key]} is left out. {error}")

    def add_map(self, frozen: FrozenMap) -> None:
        self.forecasts |= map_forecasts(frozen, self.slices, self._entries)

    def add_prognosis(self, model: LengthOfSurvival) -> None:
        cohort = self.slices.cohort
        if model.formula.was_learned_from(sample(cohort)):
            raise own_patients("prognosis")
        self.forecasts["prognosis"] = prognosis_forecast(model, self.slices, self._entries, self.horizon)
        self.cautions += transfer_cautions(model, cohort)
        if YEARS in model.formula.effects and entry_days(cohort) is not None:
            self.cautions.append(_BY_YEAR)
        if self.horizon > model.formula.followed_to:
            reach = formatting.duration(round(model.formula.followed_to))
            self.cautions.append(f"The prognosis reaches only {reach} ahead, and is scored by its figure there.")

    def add_cox(self, model: Map) -> None:
        """Learned from the patients who made the map."""
        self.forecasts["cox"] = baselines.landmark_cox(*self._pooled(model, list(model.cohort.variables)), self.horizon)

    def add_staging(self, name: str, model: Map | None) -> None:
        """Its order and its survival are learned from the map's own patients, if they are at hand and have it."""
        key = STAGING + name
        if model and _has(model.cohort, name):
            slices, train, test = self._pooled(model, [name])
            label = model.cohort.label(name).text
        else:
            slices, train, test = self.slices, self._entries, self._entries
            baselines.check_staging(slices.cohort, name)
            label = slices.cohort.label(name).text
            self.cautions.append(
                f"The order and the survival of the stages of {label} were learned from these very patients, since "
                "those who made the model are not at hand with that column. This favours the staging."
            )
        self.forecasts[key] = baselines.staging(slices, name, train, test, self.horizon)
        self.staging_labels[key] = label

    def scored(self, scoring: Scoring, plan: Plan, design: str, source: str, runner: Runner) -> Validation:
        order = [*NAMES, *self.staging_labels]
        trial = Trial.unfolded({key: self.forecasts[key] for key in order if key in self.forecasts})
        cohort, cautions = self.slices.cohort, list(self.cautions)
        if cohort.simulated:
            cautions.append(SIMULATED)
        return Validation(
            kind="external",
            plan=plan,
            design=design,
            source=source,
            period=self.settings.period,
            horizon=scoring.horizon,
            subject=self.subject,
            endpoint=cohort.endpoint,
            models={key: model_name(key, self.staging_labels) for key in trial.forecasts},
            staging_labels=self.staging_labels,
            cautions=tuple(
                dict.fromkeys([*cautions, *scoring_cautions(scoring, [trial], self.subject, self.settings)])
            ),
            **scoring.summary([trial], None, self.subject, plan.seed, runner),
        )

    @property
    def _entries(self) -> Ints:
        return np.arange(len(self.slices.row))

    def _pooled(self, model: Map, columns: Sequence[str]) -> tuple[Slices, Ints, Ints]:
        """The map's own entries and then these, with the positions of each, as the baselines take them."""
        own = slices_for(model.cohort, model.settings, model.settings.slices, model.start)
        test = derived_alike(self.slices.cohort, needed_for(model.cohort, columns))
        if absent := [name for name in columns if not _has(test, name)]:
            labels = formatting.short_listing([model.cohort.label(name).text for name in absent])
            raise DataError(f"This cohort lacks {labels}.")
        both = stacked([model.cohort, test], columns)
        arrays = {
            name: np.concatenate([getattr(own, name), getattr(self.slices, name)])
            for name in ("number", "day", "time", "event", "carried", "next_window_end")
        }
        row = np.concatenate([own.row, self.slices.row + len(model.cohort.day)])
        pooled = Slices(both, row, following=np.full(len(row), -1), passes=None, **arrays)
        return pooled, np.arange(len(own.row)), len(own.row) + self._entries


def stacked(cohorts: Sequence[Cohort], columns: Sequence[str]) -> Cohort:
    """Several cohorts' rows one after another, with these columns as variables. One that lacks a column has gaps.

    A variable's gaps have already taken the patient's earlier value. The ids only keep the patients apart.
    """
    ids = [f"{number}/" + cohort.visits["id"] for number, cohort in enumerate(cohorts)]
    visits = pd.concat([cohort.visits for cohort in cohorts], ignore_index=True)
    visits["id"] = pd.concat(ids, ignore_index=True)
    variables = pd.DataFrame({name: _stacked_column(cohorts, name) for name in columns}, visits.index)
    nothing = pd.DataFrame(index=visits.index)
    tables = {"visits": visits, "variables": variables, "treatments": nothing, "extras": nothing}
    return replace(cohorts[0], **tables, derived=(), reserve=None, held_out=None)


def own_patients(what: str) -> DataError:
    return DataError(
        f"These are the patients who made this {what}, so they cannot test it. Use another cohort, or cross-validate."
    )


def _stacked_column(cohorts: Sequence[Cohort], name: str) -> pd.Series:
    first, parts = values_of(cohorts[0], name), []
    levels = dict.fromkeys(first.levels)
    for cohort in cohorts:
        column = values_of(cohort, name) if _has(cohort, name) else None
        if column is None or column.kind != first.kind:
            parts.append(np.full(len(cohort.day), np.nan))
        else:
            parts.append(np.asarray(column.as_stored(column.by_visit)))
            levels |= dict.fromkeys(column.levels)
    values = np.concatenate(parts)
    return pd.Series(pd.Categorical(values, list(levels)) if first.kind == "category" else values)


def _has(cohort: Cohort, name: str) -> bool:
    return name in cohort.variables or name in cohort.treatments or name in cohort.extras
