"""What a validation is asked to do. Each plan fits in an address, and is kept with its result."""

from datetime import date
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from survpath.errors import DataError, first_problem
from survpath.validate.column_matching import Match

MOST_SUBGROUP_COLUMNS = 6


class Plan(BaseModel):
    """What every validation has: the seed of its folds and bootstrap samples."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: int = Field(default=0, ge=0, lt=2**32)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build a plan from the values that are not None, or raise a DataError that names the first bad one."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            names, given, reason = first_problem(error)
            name = {"k": "neighbours"}.get(names[0], names[0])
            raise DataError(f"The choice of {name} cannot be {given}: {reason}.") from None


class ScoredPlan(Plan):
    """`subgroups` are the columns within whose groups the models are scored too; None for sex and age."""

    subgroups: tuple[str, ...] | None = Field(default=None, max_length=MOST_SUBGROUP_COLUMNS)

    @field_validator("subgroups", "staging", mode="before", check_fields=False)
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given


class ExternalPlan(ScoredPlan):
    """`columns` are those of the other cohort that had to be matched, by the model's name for each."""

    staging: tuple[str, ...] = Field(default=(), max_length=3)
    columns: dict[str, Match] = {}


class BaselinesPlan(ScoredPlan):
    """The models that are fitted beside the two maps and the Cox model."""

    forest: bool = False
    staging: tuple[str, ...] = Field(default=(), max_length=3)


class CrossPlan(BaselinesPlan):
    """Into how many folds the patients are dealt, and how often. `in_full` tests even a large cohort whole."""

    folds: int = Field(default=5, ge=2, le=20)
    repeats: int = Field(default=2, ge=1, le=50)
    in_full: bool = False


class LaterPlan(BaselinesPlan):
    """`split` is the first day of the later years; None for the usual one."""

    split: date | None = None


class StabilityPlan(Plan):
    """How many bootstrap samples are refitted."""

    refits: int = Field(default=200, ge=20, le=10_000)
