"""Survival-path mapping: how prognosis forks at each follow-up visit."""

from survpath.cohort.biomarkers import biomarker_cohort
from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.conditions import Condition
from survpath.cohort.derived.deriving import derive
from survpath.cohort.group import Group
from survpath.cohort.intake import Ambiguity, Contradictions
from survpath.cohort.loading import load
from survpath.cohort.patient import cohort_patient, out_of_range, typed_patient
from survpath.cohort.restriction import restrict
from survpath.cohort.sets import Sets, divide
from survpath.compare.arms import treatment_options
from survpath.compare.association import TreatmentAssociation, arm_association, treatment_association
from survpath.compare.comparison import Comparison, compare
from survpath.compare.cox_results import CoxTable
from survpath.compare.cox_table import cox_table
from survpath.compare.overview import TreatmentOverview, treatment_overview
from survpath.compare.specs import EveryoneElse, FilterGroup, LevelGroups, ListedGroup, NodeGroup, groups_of
from survpath.concepts.implications import profile_rules
from survpath.concepts.lattice import ConceptLattice
from survpath.concepts.matching import matching_profiles
from survpath.concepts.profiles import Profile, Profiles
from survpath.concepts.ranking import rank_profiles
from survpath.concepts.reading import read_context
from survpath.errors import DataError, NotFittedError
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenMap, load_map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import PUBLISHED
from survpath.patient.answer import PatientAnswer
from survpath.patient.clinic import Clinic
from survpath.patient.guide import PatientGuide
from survpath.prognosis.calibration import check_calibration
from survpath.prognosis.model import LengthOfSurvival, load_prognosis
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.representation import Representation
from survpath.prognosis.study import regressor_study
from survpath.report.document.reports import html_report, tripod_checklist, word_report
from survpath.report.exhibits.base import Exhibit, map_exhibits
from survpath.report.exhibits.cohort import cohort_exhibits
from survpath.report.exhibits.comparison import comparison_exhibits
from survpath.report.exhibits.cox import cox_exhibits
from survpath.report.exhibits.patient import patient_exhibits
from survpath.report.exhibits.profiles import profile_exhibits
from survpath.report.exhibits.sensitivity import sensitivity_exhibits
from survpath.report.exhibits.sets import sets_exhibits
from survpath.report.exhibits.similar import similar_exhibits
from survpath.report.exhibits.similar_ranking import ranking_exhibits
from survpath.report.exhibits.similar_weights import weight_exhibits
from survpath.report.exhibits.treatment import overview_exhibits, treatment_exhibits
from survpath.report.exhibits.validation import stability_exhibits, validation_exhibits
from survpath.report.export import legend_text, plot, save
from survpath.report.files.context_files import write_context
from survpath.report.questions import CompareQuestion, CoxQuestion, TreatmentQuestion
from survpath.report.results import exhibits
from survpath.report.sharing.file import share
from survpath.similar.model import SimilarPatients
from survpath.similar.neighbours import Neighbours
from survpath.similar.ranking import rank_measures
from survpath.tables import Table
from survpath.validate.column_matching import Match, match_columns
from survpath.validate.cross import cross_validate
from survpath.validate.external import validate_external
from survpath.validate.later import validate_later
from survpath.validate.results import Validation
from survpath.validate.sensitivity import Sensitivity, fork_sensitivity
from survpath.validate.sets import validate_sets
from survpath.validate.sets_results import SetsValidation
from survpath.validate.stability import Stability, fork_stability
from survpath.version import __version__
from survpath.workspace.studies import load_study

__all__ = [
    "PUBLISHED",
    "Ambiguity",
    "Clinic",
    "Cohort",
    "CompareQuestion",
    "Comparison",
    "ConceptLattice",
    "Condition",
    "Contradictions",
    "CoxQuestion",
    "CoxTable",
    "DataError",
    "EveryoneElse",
    "Exhibit",
    "FilterGroup",
    "FrozenMap",
    "Group",
    "Label",
    "LengthOfSurvival",
    "LevelGroups",
    "ListedGroup",
    "Map",
    "Match",
    "Neighbours",
    "NodeGroup",
    "NotFittedError",
    "Outlook",
    "PatientAnswer",
    "PatientGuide",
    "Profile",
    "Profiles",
    "Representation",
    "RiskMap",
    "Sensitivity",
    "Sets",
    "SetsValidation",
    "SimilarPatients",
    "Stability",
    "SurvivalPath",
    "Table",
    "TreatmentAssociation",
    "TreatmentOverview",
    "TreatmentQuestion",
    "Validation",
    "__version__",
    "arm_association",
    "biomarker_cohort",
    "check_calibration",
    "cohort_exhibits",
    "cohort_patient",
    "compare",
    "comparison_exhibits",
    "cox_exhibits",
    "cox_table",
    "cross_validate",
    "derive",
    "divide",
    "exhibits",
    "fork_sensitivity",
    "fork_stability",
    "groups_of",
    "html_report",
    "legend_text",
    "load",
    "load_map",
    "load_prognosis",
    "load_study",
    "map_exhibits",
    "match_columns",
    "matching_profiles",
    "out_of_range",
    "overview_exhibits",
    "patient_exhibits",
    "plot",
    "profile_exhibits",
    "profile_rules",
    "rank_measures",
    "rank_profiles",
    "ranking_exhibits",
    "read_context",
    "regressor_study",
    "restrict",
    "save",
    "sensitivity_exhibits",
    "sets_exhibits",
    "share",
    "similar_exhibits",
    "stability_exhibits",
    "treatment_association",
    "treatment_exhibits",
    "treatment_options",
    "treatment_overview",
    "tripod_checklist",
    "typed_patient",
    "validate_external",
    "validate_later",
    "validate_sets",
    "validation_exhibits",
    "weight_exhibits",
    "word_report",
    "write_context",
]
