"""Survival-path mapping: how prognosis forks at each follow-up visit."""

from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.conditions import Condition
from survpath.cohort.group import Group
from survpath.cohort.loading import load
from survpath.compare.arms import treatment_options
from survpath.compare.association import TreatmentAssociation, treatment_association
from survpath.compare.comparison import Comparison, compare
from survpath.compare.overview import TreatmentOverview, treatment_overview
from survpath.compare.specs import EveryoneElse, FilterGroup, LevelGroups, NodeGroup, groups_of
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.paths.settings import PUBLISHED
from survpath.version import __version__

__all__ = [
    "PUBLISHED",
    "Cohort",
    "Comparison",
    "Condition",
    "DataError",
    "EveryoneElse",
    "FilterGroup",
    "Group",
    "Label",
    "LevelGroups",
    "NodeGroup",
    "SurvivalPath",
    "TreatmentAssociation",
    "TreatmentOverview",
    "__version__",
    "compare",
    "groups_of",
    "load",
    "treatment_association",
    "treatment_options",
    "treatment_overview",
]
