"""A small use of each page's methods, which compiles their kernels."""

from functools import cache
from typing import Any

from survpath.cohort.examples import EXAMPLES
from survpath.cohort.patient import cohort_patient
from survpath.concepts.profiles import Profiles
from survpath.concepts.ranking import rank_profiles
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.prognosis.model import LengthOfSurvival
from survpath.report.questions import TreatmentQuestion
from survpath.similar.model import SimilarPatients
from survpath.validate.cross import cross_validate

_SETTINGS: dict[str, Any] = dict(EXAMPLES["pbc"].settings)


@cache
def _map() -> SurvivalPath:
    return SurvivalPath(**_SETTINGS).fit(EXAMPLES["pbc"].load())


def similar_patients() -> object:
    cohort = EXAMPLES["pbc"].load()
    return SimilarPatients(**_SETTINGS).fit(cohort).neighbours(cohort_patient(cohort, cohort.visits["id"][0]))


def prognosis() -> object:
    cohort = EXAMPLES["pbc"].load()
    return LengthOfSurvival().fit(cohort).outlook(cohort_patient(cohort, cohort.visits["id"][0]))


def profiles() -> object:
    return rank_profiles(Profiles(_map())).listed("worst", count=1)


def treatments() -> object:
    return TreatmentQuestion.checked(node="1A", treatment="trt").answer(_map()).finding


def risk_map() -> object:
    return RiskMap(**_SETTINGS).fit(_map().cohort).nodes


def validation() -> object:
    return cross_validate(_map(), folds=2, repeats=1, workers=1)
