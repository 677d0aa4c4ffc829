"""For each kind of result: its exhibits, and the few of them that stand for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from survpath.cohort.cohort import Cohort
from survpath.cohort.intake import describe
from survpath.compare.association import ArmAssociation, TreatmentAssociation
from survpath.compare.comparison import Comparison
from survpath.compare.cox_results import CoxTable
from survpath.compare.overview import TreatmentOverview
from survpath.concepts.profiles import Profile
from survpath.concepts.ranking import Ranking as ProfileRanking
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.phrases import Phrases
from survpath.paths.settings import MapSettings
from survpath.patient.answer import PatientAnswer
from survpath.patient.clinic import Clinic
from survpath.prognosis.calibration import Calibration
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.study import RegressorStudy
from survpath.report.exhibits import profiles, prognosis
from survpath.report.exhibits.base import Exhibits, map_exhibits
from survpath.report.exhibits.catalogue import Catalogue
from survpath.report.exhibits.clinic import clinic_exhibits
from survpath.report.exhibits.cohort import cohort_exhibits
from survpath.report.exhibits.cohort_summary import cohort_summary_exhibits
from survpath.report.exhibits.comparison import comparison_exhibits
from survpath.report.exhibits.cox import cox_exhibits
from survpath.report.exhibits.patient import patient_exhibits
from survpath.report.exhibits.sensitivity import sensitivity_exhibits
from survpath.report.exhibits.sets import sets_exhibits
from survpath.report.exhibits.similar import similar_exhibits, similar_finding
from survpath.report.exhibits.similar_ranking import ranking_exhibits
from survpath.report.exhibits.similar_weights import weight_exhibits
from survpath.report.exhibits.treatment import arm_exhibits, overview_exhibits, treatment_exhibits
from survpath.report.exhibits.validation import stability_exhibits, validation_exhibits
from survpath.similar.model import SimilarPatients
from survpath.similar.neighbours import Neighbours
from survpath.similar.ranking import Ranking
from survpath.validate.results import Validation
from survpath.validate.sensitivity import Sensitivity
from survpath.validate.sets_results import SetsValidation
from survpath.validate.stability import Stability


def _finding(result: Any) -> str:
    return str(result.finding)


@dataclass(frozen=True)
class Kind:
    """How one kind of result is presented.

    Attributes
    ----------
    charts
        The keys that `plot()` tries in turn.
    shown
        The keys of what a notebook shows under the `headline`. None may list the cohort's patients.
    shown_with
        The options of `exhibits` that keep a display short.
    """

    exhibits: Callable[..., Exhibits]
    charts: tuple[str, ...]
    shown: tuple[str, ...]
    headline: Callable[[Any], str] = _finding
    shown_with: Mapping[str, Any] = field(default_factory=dict)


def _map_exhibits(model: Map, **options: Any) -> Exhibits:
    return map_exhibits(model, **options) | cohort_exhibits(model)


def _map_headline(model: Map) -> str:
    return f"{model.phrases.name} of {model.cohort.name}: {model.summary}."


def _comparison_exhibits(result: Comparison, model: Map | Phrases | None = None, **options: Any) -> Exhibits:
    """A comparison does not know its map. Without one, the first of its `times` stands for the horizon."""
    if model is None:
        settings = MapSettings(horizon=result.times[0]) if result.times else MapSettings()
        model = Phrases(result.groups[0].cohort, settings)
    return comparison_exhibits(result, model, **options)


_KINDS: dict[type, Kind] = {
    Cohort: Kind(
        cohort_summary_exhibits, ("survival",), ("columns",), lambda cohort: f"{cohort.name}: {describe(cohort)}"
    ),
    Map: Kind(_map_exhibits, ("map",), (), _map_headline),  # a notebook shows its shared file
    Comparison: Kind(_comparison_exhibits, ("curves",), ("curves", "summary")),
    TreatmentAssociation: Kind(treatment_exhibits, ("weighted", "crude"), ("weighted", "arm-survival")),
    ArmAssociation: Kind(arm_exhibits, ("weighted", "crude"), ("weighted", "arm-survival")),
    TreatmentOverview: Kind(overview_exhibits, ("overview",), ("overview",)),
    Validation: Kind(validation_exhibits, ("models",), ("models",)),
    SetsValidation: Kind(sets_exhibits, ("sets-scores", "sets-curves"), ("sets-sizes", "sets-scores")),
    Stability: Kind(stability_exhibits, ("forks",), ("forks",)),
    Sensitivity: Kind(sensitivity_exhibits, (), ("sensitivity",)),
    CoxTable: Kind(cox_exhibits, ("cox-forest",), ("cox-table",)),
    PatientAnswer: Kind(
        patient_exhibits,
        ("patient-curve", "estimates-chart", "path"),
        ("course", "reasons", "estimates"),
        lambda answer: f"{answer.finding} {answer.basis}",
    ),
    Clinic: Kind(clinic_exhibits, (), ("clinic",)),
    Neighbours: Kind(similar_exhibits, ("similar-curves",), ("similar-curves", "similar-survival"), similar_finding),
    SimilarPatients: Kind(weight_exhibits, ("weight-shares",), ("weight-shares",), repr),
    Ranking: Kind(ranking_exhibits, ("measures",), ("measures",)),
    Outlook: Kind(prognosis.outlook_exhibits, ("outlook-curve",), ("outlook-curve", "percentiles")),
    Calibration: Kind(
        prognosis.calibration_exhibits,
        ("ranges-chart",),
        ("ranges-chart",),
        lambda check: prognosis.calibration_answer(check).finding,
    ),
    RegressorStudy: Kind(
        prognosis.study_exhibits, (), ("regressors",), lambda study: prognosis.study_answer(study).finding
    ),
    Profile: Kind(
        profiles.profile_exhibits, ("profile-curves",), ("profile-curves", "profile-survival"), profiles.summary
    ),
    ProfileRanking: Kind(profiles.ranking_exhibits, (), ("ranking",), shown_with={"count": 20}),
}


def kind_of(result: object) -> Kind:
    """By the result's class, or the nearest that it inherits from."""
    for parent in type(result).__mro__:
        if parent in _KINDS:
            return _KINDS[parent]
    raise DataError(f"A {type(result).__name__} has no exhibits. Give a result, such as a fitted map or a comparison.")


def exhibits(result: object, **options: Any) -> Exhibits:
    """Every figure and table of a result, by key. Call an item to build its `Exhibit`, or hand it to `save` or `plot`.

    Parameters
    ----------
    result
        A cohort, a fitted map or `SimilarPatients`, a comparison, a treatment result or overview, what a resampling
        function returns, a patient's answer, neighbours or outlook, a clinic, or a profile or ranking of profiles.
    options
        Those of the result's own function, such as `metric` of `validation_exhibits`. A cohort takes `period`. A
        comparison takes `model`, the map whose horizon and cautions its exhibits then carry.
    """
    return Catalogue(kind_of(result).exhibits(result, **options))
