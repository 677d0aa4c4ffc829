"""Fit every model on the same patients, and have it forecast the same others."""

import gc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.slices import Slices
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenMap, FrozenPaths, FrozenTiers
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import MapSettings
from survpath.paths.start import slices_for
from survpath.resampling.folds import Folds
from survpath.resampling.runner import Runner
from survpath.stats.arrays import Bools, Ints
from survpath.validate import baselines, edited
from survpath.validate.baselines import Forecast
from survpath.validate.differences import STAGING
from survpath.validate.plans import BaselinesPlan
from survpath.validate.prognosis import prognosis_forecast, prognosis_from

NAMES = {
    "path": "Survival path",
    "automatic": "Path without edits",
    "tiers": "Risk map, tiers",
    "points": "Risk map, points",
    "prognosis": "Patient's prognosis",
    "cox": "Cox model",
    "forest": "Random forest",
}
_PROGNOSIS_STEPS, _FOREST_STEPS = 8, 25  # about how many other fits each lasts, so that progress is even
_MANY_VALUES = 2_000_000
_WORTH_A_CAUTION = 0.005  # of the visits

Forecasts = dict[str, Forecast]


@dataclass(frozen=True, eq=False)
class Partition:
    """Which of a cohort's patients make the models, and which test them; shape (patients,)."""

    cohort: Cohort
    train: Bools
    test: Bools


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """A fitted map gives the settings and conditions. The other kind of map gets its slices, and its own defaults."""

    model: Map
    plan: BaselinesPlan

    def __post_init__(self) -> None:
        if not isinstance(self.model, Map):
            raise DataError(f"Expected a fitted SurvivalPath or RiskMap, not a {type(self.model).__name__}.")
        for name in self.plan.staging:
            baselines.check_staging(self.model.cohort, name)

    @property
    def subject(self) -> str:
        return subject_of(self.model.freeze())

    @property
    def staging_columns(self) -> dict[str, str]:
        """By the key of the model that each one is."""
        return {STAGING + name: name for name in self.plan.staging}

    @property
    def families(self) -> dict[str, int]:
        """What is fitted for each partition, with its steps of progress. One risk map gives both tiers and points."""
        steps = {"path": 1, "tiers": 1, "prognosis": _PROGNOSIS_STEPS, "cox": 1}
        if edited.shaping_edits(self.model):
            steps["automatic"] = 1
        if self.plan.forest:
            steps["forest"] = _FOREST_STEPS
        return steps | dict.fromkeys(self.staging_columns, 1)

    @property
    def steps(self) -> int:
        """Of progress, for each partition."""
        return sum(self.families.values())

    @property
    def staging_labels(self) -> dict[str, str]:
        return {key: self.model.cohort.label(name).text for key, name in self.staging_columns.items()}

    def slices(self, cohort: Cohort) -> Slices:
        return slices_for(cohort, self.model.settings, self.model.settings.slices, self.model.start)

    def run(self, partitions: Sequence[Partition], runner: Runner) -> tuple[list[Forecasts], list[str]]:
        """Each partition's forecasts for its test entries, and a sentence for each model that had to be left out."""
        tasks = {family: [partial(self._attempt, family, each) for each in partitions] for family in self.families}
        results = [Forecasts() for _ in partitions]
        cautions = []
        for family, attempts in runner.run_groups(tasks, self.families).items():
            problems = [attempt for attempt in attempts if isinstance(attempt, str)]
            if problems and family == self.subject:
                raise DataError(f"The map cannot be refitted on a part of the patients. {problems[0]}")
            if problems:
                cautions.append(f"{model_name(family, self.staging_labels)} is left out. {problems[0]}")
                continue
            for result, forecasts in zip(results, attempts, strict=True):
                assert not isinstance(forecasts, str)
                result.update(forecasts)
        parts = (each.cohort.keep(each.train, "Held out") for each in partitions if not each.train.all())
        return results, cautions + edited.refit_cautions(self.model, parts)

    def _attempt(self, family: str, partition: Partition) -> Forecasts | str:
        """The forecasts, or why the model could not be made."""
        try:
            return self._forecasts(family, partition)
        except DataError as error:
            return str(error)
        finally:
            # A map's nodes refer to each other, so its copy of the cohort would wait long for Python's own collection.
            if family in ("path", "tiers") and partition.cohort.variables.size > _MANY_VALUES:
                gc.collect()

    def _forecasts(self, family: str, partition: Partition) -> Forecasts:
        slices, horizon = self.slices(partition.cohort), self.model.settings.horizon
        train, test = entries_of(slices, partition.train), entries_of(slices, partition.test)
        if not slices.event[train].any():
            raise DataError(f"None of those who would make it {partition.cohort.endpoint.happened}.")
        if family in ("path", "automatic", "tiers"):
            fitted = self._unfitted(family).fit(partition.cohort.keep(partition.train, "Held out"), self.model.start)
            found = map_forecasts(fitted.freeze(), slices, test)
            return {family: found["path"]} if family == "automatic" else found
        if family == "prognosis":
            # As on the Patient page, it learns from every visit, wherever the map starts.
            model = prognosis_from(partition.cohort, partition.train)
            return {family: prognosis_forecast(model, slices, test, horizon)}
        if family == "cox":
            return {family: baselines.landmark_cox(slices, train, test, horizon)}
        if family == "forest":
            return {family: baselines.forest(slices, train, test, horizon, self.plan.seed)}
        return {family: baselines.staging(slices, self.staging_columns[family], train, test, horizon)}

    def _unfitted(self, family: str) -> Map:
        if family != "tiers" and self.subject == "path":
            return edited.for_refit(self.model, edited=family == "path")
        kind: Callable[..., Map] = SurvivalPath if family == "path" else RiskMap
        shared = None if family == self.subject else set(MapSettings.model_fields)
        return kind(**self.model.settings.model_dump(include=shared))


def subject_of(frozen: FrozenMap) -> str:
    return "tiers" if isinstance(frozen, FrozenTiers) else "path"


def entries_of(slices: Slices, patients: Bools) -> Ints:
    return np.flatnonzero(patients[slices.cohort.patient[slices.row]])


def map_forecasts(frozen: FrozenMap, slices: Slices, entries: Ints) -> Forecasts:
    """`slices` must be cut as the map cuts them."""
    place = slices.by_patient.argsort()
    table = frozen.predict(slices.cohort).iloc[place[entries]]
    risk = table["risk"].to_numpy(float)
    placed = table["placed"].to_numpy()
    borrowed = table["survival"].isna().to_numpy()
    inherited = table["node"].map(_inherited_survival(frozen)).to_numpy(float)
    survival = np.where(borrowed, inherited, table["survival"])
    if subject_of(frozen) == "path":
        return {"path": Forecast(risk, survival, placed, borrowed, tier=np.zeros(len(entries), np.int64))}
    tiers = Forecast(risk, survival, placed, borrowed, risk.astype(np.int64))
    # The card gives no survival but its tier's.
    return {"tiers": tiers, "points": Forecast.of(table["points"].to_numpy(float), np.full(len(entries), np.nan))}


def joined(parts: Sequence[Forecasts], folds: Folds) -> Forecasts:
    """Each fold's forecasts for its own entries, as one forecast of them all by each model."""

    def join(forecasts: list[Forecast]) -> Forecast:
        names = [field.name for field in fields(Forecast)]
        return Forecast(**{name: folds.join([getattr(each, name) for each in forecasts]) for name in names})

    return {model: join([part[model] for part in parts]) for model in parts[0]}


def model_name(key: str, staging_labels: Mapping[str, str]) -> str:
    return NAMES.get(key) or f"Staging: {staging_labels[key]}"


def forecast_cautions(forecasts: Sequence[Forecast], horizon: float) -> list[str]:
    """On a map's forecasts that are not quite its node's own."""
    ended = float(np.mean([~each.placed for each in forecasts]))
    borrowed = float(np.mean([each.borrowed for each in forecasts]))
    cautions = []
    if ended >= _WORTH_A_CAUTION:
        cautions.append(
            f"At {formatting.percent(ended)} of visits the patient's path had ended; their last node speaks for them."
        )
    if borrowed >= _WORTH_A_CAUTION:
        cautions.append(
            f"At {formatting.percent(borrowed)} of visits the node was not followed for "
            f"{formatting.duration(horizon)}; the last node before it that was gives the prediction."
        )
    return cautions


def _inherited_survival(frozen: FrozenMap) -> dict[str | None, float]:
    """By node, its own survival at the horizon or its nearest ancestor's. Dropping such visits would flatter a map."""
    if not isinstance(frozen, FrozenPaths):
        return {}
    survival: dict[str | None, float] = {}
    for node in frozen.nodes:
        survival[node.id] = survival.get(node.parent, np.nan) if node.survival is None else node.survival
    return survival
