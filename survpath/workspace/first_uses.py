"""A small use of each page's methods, which compiles their kernels."""

from functools import cache
from typing import Any

import numpy as np

from survpath.cohort.assembling.merging import Rows, Stream
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.patient import cohort_patient
from survpath.concepts.profiles import Profiles
from survpath.concepts.ranking import rank_profiles
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.prognosis.model import LengthOfSurvival
from survpath.report.exhibits.comparison import comparison_exhibits
from survpath.report.exhibits.similar import similar_exhibits
from survpath.report.exhibits.treatment import treatment_exhibits
from survpath.report.questions import CompareQuestion, TreatmentQuestion
from survpath.similar.model import SimilarPatients
from survpath.similar.neighbours import Neighbours
from survpath.stats.logrank import many_levels_p, merged_chi2
from survpath.validate.cross import cross_validate

_SETTINGS: dict[str, Any] = dict(EXAMPLES["pbc"].settings)


@cache
def _map() -> SurvivalPath:
    return SurvivalPath(**_SETTINGS).fit(EXAMPLES["pbc"].load())


def similar_patients() -> Neighbours:
    cohort = EXAMPLES["pbc"].load()
    return SimilarPatients(**_SETTINGS).fit(cohort).neighbours(cohort_patient(cohort, cohort.visits["id"][0]))


def prognosis() -> object:
    cohort = EXAMPLES["pbc"].load()
    return LengthOfSurvival().fit(cohort).outlook(cohort_patient(cohort, cohort.visits["id"][0]))


def profiles() -> object:
    return rank_profiles(Profiles(_map())).listed("worst", count=1)


def treatments() -> object:
    answer = TreatmentQuestion.checked(node="1A", treatment="trt").answer(_map())
    return answer.finding, [build() for build in treatment_exhibits(answer).values()]


def risk_map() -> object:
    return RiskMap(**_SETTINGS).fit(_map().cohort).nodes


def validation() -> object:
    return cross_validate(_map(), folds=2, repeats=1, workers=1)


def other_figures() -> object:
    comparison = CompareQuestion.checked(groups=["1A", "1B"]).answer(_map())
    exhibits = comparison_exhibits(comparison, _map()) | similar_exhibits(similar_patients())
    return [build() for build in exhibits.values()]


def what_the_examples_lack() -> object:
    """Rows of several files, and a variable with many levels."""
    days, patients, levels = np.arange(8.0), np.arange(8) // 2, np.arange(8, dtype=np.int8) % 4
    visits = Rows([Stream(patients, days, np.zeros_like(patients), 1)], 4, True).merged(np.zeros(4), 1)
    died, mergers = days > 1, np.array([[0, 0, 1, 1]], np.int8)
    return visits, many_levels_p(days, died, levels[:, None]), merged_chi2(days, died, levels, mergers)
