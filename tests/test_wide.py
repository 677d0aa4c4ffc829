"""A cohort with more variables than patients: every feature answers, in sentences that can be read."""

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from tests.generate import load, visits

VARIABLES = 200


@pytest.fixture(scope="module")
def wide():
    table, rng = visits(0), np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(len(table), VARIABLES)), table.index).add_prefix("m")
    table = table.join(noise.mask(rng.random(noise.shape) < 0.05)).assign(drug=rng.integers(0, 2, len(table)))
    return load(table, variables=list(noise), treatments=["drug"])


def test_the_gaps_are_summed_in_one_note(wide):
    model = sp.SurvivalPath().fit(wide)
    (note,) = [each for each in model.notes if "gaps filled" in each]
    assert note.startswith(f"In {VARIABLES} variables: {model.filled.to_numpy().sum():,} gaps filled")


def test_a_treatment_is_refused_for_the_true_reason(wide):
    few = wide.keep(np.arange(wide.n_patients) < 80, "Left out")
    assert "so many variables" in sp.treatment_association(sp.SurvivalPath().fit(few), "root", "drug").finding


def test_larger_arms_are_weighted_on_a_shortlist(wide):
    result = sp.treatment_association(sp.SurvivalPath().fit(wide), "root", "drug")
    assert result.weighted_ratio.lower < 1 < result.weighted_ratio.upper
    assert "too many to balance" in " ".join(result.cautions)


def test_a_patient_with_one_value_gets_short_cautions(wide):
    answer = sp.PatientGuide(wide).answer(pd.DataFrame({"m0": [0.5]}))
    assert answer.length.cautions[0].startswith("Not known, and taken as typical")
    assert max(map(len, answer.length.cautions)) < 300
    assert len(answer.neighbours) == 50
    assert max(map(len, answer.neighbours.notes)) < 300
