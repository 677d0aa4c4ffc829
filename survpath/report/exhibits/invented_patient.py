"""A prognosis to show where no real patient may be shown, as on the slides of a tour."""

from dataclasses import replace

import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.patient.guide import PatientGuide
from survpath.report.exhibits.base import Exhibit, with_cautions
from survpath.report.exhibits.patient_prognosis import prognosis_exhibits
from survpath.similar.phrases import ChancePhrases

_INVENTED = "This patient is invented: a first visit with the cohort's median or commonest value of each variable."


def invented_patient(guide: PatientGuide) -> Exhibit:
    """The curve that the Patient page gives for these values."""
    cohort = guide.cohort
    prognosis = guide.prognosis(_typical_visit(cohort))
    cautions = [*ChancePhrases(cohort, guide.settings).cautions, *prognosis.outlook.cautions]
    curve = with_cautions(prognosis_exhibits(prognosis), cautions)["patient-curve"]()
    return replace(curve, title="An invented patient with typical values", caption=f"{_INVENTED} {curve.caption}")


def _typical_visit(cohort: Cohort) -> pd.DataFrame:
    visit: dict[str, float | str] = {}
    for name in cohort.measured:
        column = values_of(cohort, name)
        if len(column.distinct):
            visit[name] = column.levels[int(column.typical)] if column.kind == "category" else column.typical
    return pd.DataFrame([visit])
