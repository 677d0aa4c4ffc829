import re

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.compare import findings


@pytest.fixture(scope="package")
def published(hcc):
    return sp.SurvivalPath(**sp.PUBLISHED).fit(hcc)


@pytest.fixture(scope="package")
def model(simulated):
    return sp.SurvivalPath().fit(simulated)


@pytest.fixture(scope="package")
def pbc_map(pbc):
    return sp.SurvivalPath(period=365, slices=6, horizon=1826).fit(pbc)


@pytest.fixture(scope="package")
def one_visit():
    """Make a cohort with one visit a patient. Columns named "drug" and "rx" are treatments."""

    def make(time, event, **columns):
        n = len(time)
        visits = pd.DataFrame({"id": [f"{i:06}" for i in range(n)], "day": 0.0, "time": np.array(time, float)})
        visits["event"] = np.array(event, bool)
        visits["cause"] = pd.Categorical(np.where(visits["event"], "death", "censored"))
        table = pd.DataFrame(columns, index=range(n))
        table = table.astype({name: "category" if table[name].dtype == object else float for name in table})
        treatments = [name for name in table if name in ("drug", "rx")]
        return sp.Cohort(visits, table.drop(columns=treatments), table[treatments], table[[]])

    return make


@pytest.fixture(scope="package")
def rendered():
    """Everything that a result would show, checked for what a clinician must never see."""

    def render(result):
        if isinstance(result, sp.Comparison):
            spread = [result.distribution(name) for name in result.columns]
            tables = [result.summary_table, result.contrast_table, result.pairwise_table, result.incidence_table]
            tables += [result.adjusted.table, result.baseline.table]
            tables += [table for each in spread for table in (each.count_table, each.share_table)]
            lines = [result.baseline.sentence, result.adjusted.check, result.overall.words, result.clock]
            lines += [result.ratio_finding, findings.on_hazards(result.groups, result.hazards, result.endpoint)]
            lines += [findings.on_distribution(each, shares=True) for each in spread]
        elif isinstance(result, sp.TreatmentAssociation):
            tables = [result.survival_table, result.balance_table, result.other_treatments_table]
            tables += [result.transitions.count_table, result.transitions.share_table]
            lines = [result.transitions.caption]
        else:
            tables, lines = [result.table], []
        for table in tables:
            assert table.columns.is_unique
            lines += [*table.columns, *table.to_numpy().ravel()]
        words = "\n".join([result.finding, *result.cautions, *lines])
        assert not re.search(r"\bnan\b|\binf\b|p = 0\.000?\b|\de[+-]\d|Hepatic\.|_score", words, re.IGNORECASE)
        return words

    return render
