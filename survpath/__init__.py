"""Survival-path mapping: how prognosis forks at each follow-up visit."""

from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.conditions import Condition
from survpath.cohort.group import Group
from survpath.cohort.intake import Ambiguity, Contradictions
from survpath.cohort.loading import load
from survpath.cohort.restriction import restrict
from survpath.compare.arms import treatment_options
from survpath.compare.association import TreatmentAssociation, treatment_association
from survpath.compare.comparison import Comparison, compare
from survpath.compare.overview import TreatmentOverview, treatment_overview
from survpath.compare.specs import EveryoneElse, FilterGroup, LevelGroups, NodeGroup, groups_of
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenMap, load_map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk import RiskMap
from survpath.paths.settings import PUBLISHED
from survpath.prognosis.model import LengthOfSurvival
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.representation import Representation
from survpath.report.cohort_exhibits import cohort_exhibits
from survpath.report.comparison_exhibits import comparison_exhibits
from survpath.report.document import html_report
from survpath.report.exhibits import Exhibit, map_exhibits
from survpath.report.export import save
from survpath.report.questions import CompareQuestion, TreatmentQuestion
from survpath.report.treatment_exhibits import overview_exhibits, treatment_exhibits
from survpath.version import __version__
from survpath.workspace.studies import load_study

__all__ = [
    "PUBLISHED",
    "Ambiguity",
    "Cohort",
    "CompareQuestion",
    "Comparison",
    "Condition",
    "Contradictions",
    "DataError",
    "EveryoneElse",
    "Exhibit",
    "FilterGroup",
    "FrozenMap",
    "Group",
    "Label",
    "LengthOfSurvival",
    "LevelGroups",
    "Map",
    "NodeGroup",
    "Outlook",
    "Representation",
    "RiskMap",
    "SurvivalPath",
    "TreatmentAssociation",
    "TreatmentOverview",
    "TreatmentQuestion",
    "__version__",
    "cohort_exhibits",
    "compare",
    "comparison_exhibits",
    "groups_of",
    "html_report",
    "load",
    "load_map",
    "load_study",
    "map_exhibits",
    "overview_exhibits",
    "restrict",
    "save",
    "treatment_association",
    "treatment_exhibits",
    "treatment_options",
    "treatment_overview",
]
