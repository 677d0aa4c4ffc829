"""Survival-path mapping: how prognosis forks at each follow-up visit."""

from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.group import Group
from survpath.cohort.loading import load
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.paths.settings import PUBLISHED
from survpath.version import __version__

__all__ = ["PUBLISHED", "Cohort", "DataError", "Group", "Label", "SurvivalPath", "__version__", "load"]
