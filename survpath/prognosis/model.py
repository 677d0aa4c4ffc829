"""The one prognosis that a patient is shown. It learns from every visit, of the living as of the dead."""

import copy
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.disk import write_whole
from survpath.errors import DataError
from survpath.estimator import Estimator
from survpath.paths.saved_files import Source, saved_fields
from survpath.paths.start import as_cohort
from survpath.prognosis.cautions import none_given, patient_cautions
from survpath.prognosis.curves import Curves
from survpath.prognosis.design import Readings
from survpath.prognosis.figures import checked_horizon, figures
from survpath.prognosis.fitting import Fit
from survpath.prognosis.forecast import Forecast
from survpath.prognosis.formula import Formula, Scored
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.representation import Representation
from survpath.prognosis.saved import SavedPrognosis
from survpath.prognosis.unseen import FOLDS, fold_members, fold_of, marked
from survpath.prognosis.years import Date, day_number
from survpath.stats.arrays import Ints

VISITS_AT_ONCE = 50_000  # when predicting, to bound the memory
DEFAULT = Representation(clock=True)


class LengthOfSurvival(Estimator[Fit]):
    """A survival curve from any visit, and from it the time left and the chance of being alive `horizon` days later.

    Where causes compete, each has a model of its own, and the time left is that until the first of them.
    `representation` says which terms describe a visit. The fit does not depend on the horizon.
    The model works with scikit-learn's `clone`.
    """

    def __init__(self, horizon: float = 365, representation: Representation = DEFAULT) -> None:
        self.horizon = checked_horizon(horizon)
        self.representation = representation

    def fit(self, cohort: Cohort, *, without: object = None) -> Self:
        """`without` is an id, or a list of ids, to leave out, so that their outlooks owe nothing to their outcomes."""
        checked_horizon(self.horizon)
        cohort = as_cohort(cohort)
        self._fitted = Fit.of(cohort, self.representation, None if without is None else marked(cohort, without))
        return self

    @classmethod
    def from_saved(cls, saved: SavedPrognosis) -> Self:
        """The fitted model that `freeze` describes."""
        model = cls(saved.horizon, saved.representation)
        model._fitted = Fit(saved.formula, saved, saved.representation)
        return model

    def freeze(self) -> SavedPrognosis:
        """All that a file keeps of it, which is nothing of any one patient."""
        return self._fit.saved(checked_horizon(self.horizon))

    def to_json(self) -> str:
        """The text that `save` writes."""
        return self.freeze().model_dump_json()

    def save(self, path: str | PathLike[str]) -> None:
        """Write a JSON file that `load_prognosis` reads. It holds no patient."""
        write_whole(Path(path), self.to_json().encode())

    def discounting(self, id: object) -> Self:
        """The model without the tenth of the cohort that holds this patient. Each tenth's is fitted once.

        For an id that the cohort lacks, it is this model.
        """
        fold = fold_of(self._fit.cohort, id)
        return self if fold is None else self._without_fold(fold)

    @property
    def formula(self) -> Formula:
        """All that was learned, as plain data that holds no patient."""
        return self._fit.formula

    @property
    def learned_from(self) -> Cohort | None:
        """The patients who made it; None for a saved one."""
        source, left_out = self._fit.source, self._fit.left_out
        if not isinstance(source, Cohort):
            return None
        return source if left_out is None else source.keep(~left_out, "Left out")

    @property
    def coefficients(self) -> pd.Series:
        """Of the score for the cause under study, by term. They are shrunk and share their credit: no effect sizes."""
        studied = self.formula.causes[self.formula.endpoint.cause]
        return pd.Series(studied.beta[0], [term.name for term in studied.design.terms], copy=True)

    def scores_at(self, rows: Ints) -> Scored:
        """Of some rows of the cohort, for `Forecast.against` to set a patient against."""
        return self._fit.scores_at(rows)

    def readings(self, cohort: Cohort | pd.DataFrame) -> Readings:
        """The visits that `predict` lists, with their derived variables and dates, as the `formula` scores them."""
        return self._fit.read(cohort)[0]

    def curves(self, cohort: Cohort | pd.DataFrame) -> Curves:
        """The whole curve from each visit that `predict` lists, held flat where the cohort can tell no more."""
        return self.formula.curves(self.formula.score(self.readings(cohort)))

    def predict(self, cohort: Cohort | pd.DataFrame) -> pd.DataFrame:
        """A row a visit, from that visit and the earlier ones; no outcome is read.

        A DataFrame of new patients needs a column for each variable and treatment, by name or label; cells may be
        empty. With an `id` column its rows are visits, which come back by id and `day`. Without one, each row is a
        patient's first visit, and its index label is the id.

        The columns are id, day, worst, lower, median, upper and best (days from the visit), survival (at the
        horizon), risk (higher is worse), follow_up, survival_lower and survival_upper (the 95% interval) and change
        (in survival since the visit before). What lies more than `follow_up` days ahead is NaN.
        Where causes compete, a column "chance of CAUSE" follows for each. With survival, they sum to 1.
        """
        patients, ids = self._fit.read(cohort)
        horizon = self._fit.reading_day(checked_horizon(self.horizon))
        batches = [
            figures(self.formula, self.formula.score(each), each.cohort.day, each.cohort.first_row[:-1], horizon)
            for each in patients.batches(VISITS_AT_ONCE)
        ]
        columns = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
        return pd.DataFrame({"id": ids, **columns})

    def predict_unseen(self) -> pd.DataFrame:
        """As `predict` for the cohort itself, with each patient answered as by `discounting`."""
        cohort, found = self._fit.cohort, []
        for fold in range(FOLDS):
            own = marked(cohort, fold_members(cohort, fold))[cohort.patient]
            if own.any():
                found.append(self._without_fold(fold).predict(cohort.at_rows(own)).set_axis(np.flatnonzero(own)))
        return pd.concat(found).sort_index().reset_index(drop=True)

    def outlook(self, cohort: Cohort | pd.DataFrame, *, first_visit: Date | None = None) -> Outlook:
        """From the latest visit of one patient: a Cohort of one, or a table of their visits as for `typed_patient`.

        Visits with dates, their own or counted from `first_visit`, are judged at the cohort's level of that time.
        Others are judged at that of its latest years.
        """
        patient = self._fit.read_one(cohort)
        notes = patient.cohort.notes if isinstance(cohort, pd.DataFrame) else ()
        if first_visit is not None:
            patient = Readings(patient.cohort, np.array([day_number(first_visit)]))
        formula = self.formula
        forecast = Forecast(formula, patient.cohort.day, formula.score(patient), self._fit.reading_day)
        if forecast.follow_up < 1:
            raise DataError(
                f"{none_given(formula.endpoint)}: fewer than {FEWEST_FOR_ESTIMATES} of the cohort's patients were "
                "followed for as long after their first visit as this patient has been."
            )
        assumptions = *notes, *patient_cautions(formula, patient)
        return Outlook.of(forecast, self.horizon, formula.level_years(patient.dates[-1]), assumptions)

    def _without_fold(self, fold: int) -> Self:
        other = copy.copy(self)
        other._fitted = self._fit.without_fold(fold)
        return other


def load_prognosis(source: Source) -> LengthOfSurvival:
    """A fitted model from the file that its `save` wrote, or from that JSON text. It answers for new patients."""
    return LengthOfSurvival.from_saved(SavedPrognosis.read(saved_fields(source, "prognosis")))
