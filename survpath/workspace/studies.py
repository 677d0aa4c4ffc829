"""The cohorts that the dashboard can open, and their fitted maps."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache, cached

from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.hcc import hcc_file
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.paths.settings import Settings

REAL_HCC, SIMULATED_HCC = "hcc", "hcc-simulated"
_CACHED_VISITS = 3_000_000  # a map's memory grows with its cohort, so the cache is measured in visits
_LEAST_CACHE_COST = 30_000


@dataclass(frozen=True, eq=False)
class Study:
    key: str
    cohort: Cohort
    settings: Mapping[str, Any]

    @property
    def source(self) -> str:
        """The Python expression that loads this cohort."""
        return f'sp.load("{self.key}")'

    def fit(self, start: tuple[Condition, ...] = (), **changes: Any) -> SurvivalPath:
        """The map under the study's own settings with these changes; with `start`, a personalised one."""
        return _fit(self, Settings.checked(**{**self.settings, **changes}), start)


def hcc_at_hand() -> bool:
    return hcc_file() is not None


def opening_study() -> str:
    return REAL_HCC if hcc_at_hand() else SIMULATED_HCC


def study_titles() -> dict[str, str]:
    return {key: example.title for key, example in EXAMPLES.items() if key != REAL_HCC or hcc_at_hand()}


# The condition makes callbacks that ask at the same moment wait for one answer.
@cached(LRUCache(8), condition=threading.Condition())
def open_study(key: str) -> Study:
    if key not in EXAMPLES:
        raise DataError("This link is to a cohort that is not on this computer. Choose one from the list above.")
    if key == REAL_HCC and not hcc_at_hand():  # an address alone never starts a download
        raise DataError("This link is to the real HCC cohort, which is not on this computer yet.")
    return Study(key, EXAMPLES[key].load(), Settings.checked(**EXAMPLES[key].settings).model_dump())


@cached(
    LRUCache(
        _CACHED_VISITS, getsizeof=lambda model: min(max(len(model.cohort.day), _LEAST_CACHE_COST), _CACHED_VISITS)
    ),
    key=lambda study, settings, start: (study.key, study.cohort.digest, settings.model_dump_json(), start),
    condition=threading.Condition(),
)
def _fit(study: Study, settings: Settings, start: tuple[Condition, ...]) -> SurvivalPath:
    return SurvivalPath(**settings.model_dump()).fit(study.cohort, start)
