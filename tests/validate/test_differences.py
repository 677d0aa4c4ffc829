import math

import pytest

import survpath as sp

STAGE = "staging:Child_pugh_score"


def test_each_of_our_models_is_set_against_the_staging_in_every_slice(checked):
    for model in ("path", "tiers", "points", "prognosis"):
        for number in range(4):
            lead = checked.difference(model, STAGE, "auc", number)
            own, other = (checked.score(key, "auc", number).value for key in (model, STAGE))
            assert lead.value == pytest.approx(own - other)
            assert lead.lower < lead.value < lead.upper
    assert math.isnan(checked.difference("points", STAGE, "brier").value)  # points give no survival


def test_a_difference_is_paired_and_reads_both_ways(checked):
    assert checked.difference("cox", "path") == pytest.approx(checked.leads["cox"])
    lead, score = checked.difference("path", "tiers"), checked.score("path")
    assert lead.upper - lead.lower < math.sqrt(2) * (score.upper - score.lower)


def test_the_exhibits_give_the_differences(checked):
    exhibits = sp.validation_exhibits(checked)
    table = exhibits["differences"]().content.to_numbers()
    assert len(table) == 4 * 4
    assert tuple(table.loc[2, [STAGE, f"{STAGE}_lower", f"{STAGE}_upper"]]) == checked.difference(
        "path", STAGE, slice=2
    )
    assert len(exhibits["differences-chart"]().content.rows) == 4 + 4
