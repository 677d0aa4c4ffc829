"""What a load has to tell or ask, in a form that a page can render."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from survpath.errors import DataError


@dataclass(frozen=True)
class Choice:
    """One value of an option, worded for the user. For a status code, `count` is the number of patients with it.

    Where the option is a list or a dict, the value holds the earlier answers too.
    """

    value: Any
    text: str
    count: int | None = None


@dataclass(frozen=True)
class Inference:
    """A decision that the data made and the user should confirm, by setting `option` to `value` or an alternative."""

    option: str
    value: str
    alternatives: tuple[Choice, ...]
    sentence: str


@dataclass(frozen=True)
class Remedy:
    """A way past some contradictions that keeps their patients: set `option` to `value`."""

    option: str
    value: Any
    text: str


class Ambiguity(DataError):
    """The table can be read in several ways. Set `option` to one of the `choices`, or to a list if `several`.

    Of a question about the status, `is_about_death` says whether the event is a death.
    """

    def __init__(
        self,
        message: str,
        question: str = "",
        option: str = "",
        choices: tuple[Choice, ...] = (),
        several: bool = False,
        is_about_death: bool = True,
    ) -> None:
        super().__init__(message)
        self.question, self.option, self.choices, self.several = question, option, choices, several
        self.is_about_death = is_about_death


class Contradictions(DataError):
    """Cells that cannot be right. Correct them, or set the option `contradictions` to "leave_out".

    `table` lists them all, as sheet, row, column, patient, value, problem and remedy. It holds patient data, as
    does the message: show them to the user, and never log them. `remedies` are the ways on that keep the patients.
    `whom` says who they are, and `would_bias` whether the cohort would fare differently without them.
    """

    def __init__(
        self,
        message: str,
        table: pd.DataFrame | None = None,
        remedies: tuple[Remedy, ...] = (),
        whom: str = "",
        would_bias: bool = False,
    ) -> None:
        super().__init__(message)
        self.table = pd.DataFrame() if table is None else table
        self.remedies, self.whom, self.would_bias = remedies, whom, would_bias

    @property
    def patients(self) -> tuple[str, ...]:
        """The ids of the patients concerned."""
        return tuple(sorted(set(self.table["patient"]) - {""}))


def choices(*values: str) -> tuple[Choice, ...]:
    return tuple(Choice(value, value) for value in values)
