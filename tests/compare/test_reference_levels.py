"""An adjusted comparison lists a category as the Cox table does."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from tests.compare.test_comparison import groups_in


@pytest.mark.parametrize(
    ("sizes", "order", "reference"),
    [
        ({"High": 150, "Low": 62, "Medium": 100}, ["Low", "Medium", "High"], "Low"),
        ({"High": 209, "Low": 3, "Medium": 100}, ["Low", "Medium", "High"], "Medium"),
        ({"Leeds": 62, "York": 150, "Hull": 100}, ["York", "Hull", "Leeds"], "York"),
    ],
)
def test_the_order_and_the_reference_are_those_of_the_cox_table(pbc, sizes, order, reference):
    own = np.random.default_rng(0).permutation(np.repeat(list(sizes), list(sizes.values())))
    cohort = replace(pbc, variables=pbc.variables[["bili"]].assign(x=pd.Categorical(own[pbc.patient])))
    model = sp.SurvivalPath(slices=1, horizon=1826).fit(cohort)
    groups = groups_in(cohort, cohort.first_row[:150], cohort.first_row[150:-1])
    rows = sp.compare(groups, adjust_for=["x"]).adjusted.rows[2:]
    assert [(row.label, row.ratio is None) for row in rows] == [(f"x: {each}", each == reference) for each in order]
    table = sp.cox_table(model, variables=["x"]).table
    assert (table["term"].tolist(), table["term"][table["reference"]].tolist()) == (order, [reference])
