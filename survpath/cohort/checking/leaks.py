"""Columns that would give the outcome away, or only identify a patient."""

import numpy as np
import pandas as pd

from survpath.cohort.assembling.columns import SAMPLE_ROWS, is_finely_measured, with_any
from survpath.cohort.assembling.vocabulary import says
from survpath.cohort.checking.timeline import FollowUp
from survpath.cohort.endpoint import CENSORED, DEATH
from survpath.cohort.reading.table import is_text, mentions
from survpath.stats.arrays import Bools, Floats, Ints

MIN_PATIENTS = 10  # with fewer, an honest variable matches these patterns by chance
_OUTCOME_WORDS = frozenset(
    {"death", "dead", "died", "deceased", "survival", "censored", "os", "pfs", "dfs", "rfs", "dss"}
    | {"efs", "ttp", "outcome", "alive", "censor", "cnsr", "futime", "ostime", "死亡", "生存", "存活", "结局"}
)
_OUTCOME_IN_OTHER_LANGUAGES = (
    r"\b(tod(es\w*)?|sterbe\w+|verstorben|ue?berleb\w+|deces|survie|exitus|fallec\w+|muerte|superviv\w+|obito"
    r"|sobrevi\w+|decesso|sopravviv\w+|overle\w+|overlijden\w*|zgon\w*|смерт\w+)\b|사망"
)
_IDENTIFIER_WORDS = frozenset(
    {"id", "mrn", "ssn", "phone", "telephone", "surname", "姓名", "住院号", "病案号", "身份证", "电话"}
)


def suspect_name(name: str) -> str:
    """Why the header alone rules the column out as a default variable, or ""."""
    if mentions(name, _OUTCOME_WORDS) or says(name, _OUTCOME_IN_OTHER_LANGUAGES):
        return "is named like an outcome"
    return "is named like an identifier" if mentions(name, _IDENTIFIER_WORDS) else ""


class LeakDetector:
    def __init__(self, ids: pd.Series, follow_up: FollowUp) -> None:
        self._patient = ids.cat.codes.to_numpy()
        self._patients = len(ids.cat.categories)
        statuses = ((follow_up.cause == DEATH).to_numpy(), (follow_up.cause != CENSORED).to_numpy())
        self._statuses = [rows for rows in statuses if self._parts_patients(rows)]
        self._times = [follow_up.time, follow_up.time + follow_up.day, follow_up.time + follow_up.moment]

    def suspect(self, column: pd.Series) -> str:
        """Why the values rule the column out as a default variable, or ""."""
        if self._patients < MIN_PATIENTS:
            return ""
        # Some rows nearly always clear a column, and telling a million values apart is slow.
        some = slice(None, None, len(column) // SAMPLE_ROWS + 1)
        codes, levels = _levels(column, some)
        values = None if is_text(column) else column.to_numpy()
        may_reveal = any(self._reveals(codes + 1, len(levels), status[some]) for status in self._statuses)
        if len(codes) < len(column) and (may_reveal or len(levels) >= MIN_PATIENTS):
            codes, levels = _levels(column, slice(None))
        if may_reveal and any(self._reveals(codes + 1, len(levels), status) for status in self._statuses):
            return "gives the status away"
        if values is not None and any(_proportional(values, time) for time in self._times):
            return "is a copy of the survival time"
        present = codes >= 0
        if len(levels) < MIN_PATIENTS or (values is not None and not _numbers_things(levels.to_numpy())):
            return ""
        if len(levels) == present.sum():
            return "is different in every row, like an identifier"
        owners = self._patient[present]
        pairs = pd.unique(owners.astype(np.int64) * len(levels) + codes[present])
        return "identifies the patient" if len(pairs) == len(levels) == len(pd.unique(owners)) else ""

    def _parts_patients(self, status: Bools) -> bool:
        return bool(3 <= with_any(self._patient, status, self._patients).sum() <= self._patients - 3)

    def _reveals(self, codes: Ints, levels: int, status: Bools) -> bool:
        """Whether the gaps alone (code 0), or a few levels, tell every row's status."""
        if levels > min(self._patients / 5, 20):
            codes = np.minimum(codes, 1)
        with_status = np.bincount(codes, weights=status)
        return bool(((with_status == 0) | (with_status == np.bincount(codes))).all())


def _levels(column: pd.Series, rows: slice) -> tuple[Ints, pd.Index]:
    """Each row's code, and the distinct values. Of a fine measurement only the gaps can tell anything."""
    cells = column.iloc[rows]
    codes, levels = pd.factorize(cells * 0 if is_finely_measured(column) else cells)
    return codes, levels


def _proportional(values: Floats, time: Floats) -> bool:
    every = len(values) // SAMPLE_ROWS + 1
    values, time = values[::every], time[::every]
    present = ~np.isnan(values)
    if present.sum() < MIN_PATIENTS:
        return False
    with np.errstate(all="ignore"):  # a constant column gives NaN, which is no match
        x, y = values[present] - values[present].mean(), time[present] - time[present].mean()
        return bool(abs((x * y).sum()) / np.sqrt((x * x).sum() * (y * y).sum()) > 0.998)


def _numbers_things(distinct: Floats) -> bool:
    """Whole numbers that count up with hardly a break, or long ones of about the same length."""
    if (distinct != np.round(distinct)).any() or distinct.min() < 0:
        return False
    is_serial = np.ptp(distinct) < 1.2 * len(distinct)
    is_long = distinct.min() >= 1e7 or (distinct.min() >= 10_000 and distinct.max() < 10 * distinct.min())
    return bool(is_serial or (is_long and (distinct % 10).any()))
