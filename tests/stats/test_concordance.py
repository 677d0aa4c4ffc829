import math

import numpy as np
import pytest
from lifelines.utils import concordance_index

from survpath.stats.concordance import harrell_c
from tests.generate import outcomes, sample


@pytest.mark.parametrize("grain", [None, 10, 200])
@pytest.mark.parametrize("decimals", [0, 9])
def test_agrees_with_lifelines(grain, decimals):
    time, event, x = sample(decimals, n=200, grain=grain)
    risk = x.sum(axis=1).round(decimals)
    assert harrell_c(time, event, risk) == pytest.approx(concordance_index(time, -risk, event), abs=1e-14)


@pytest.mark.parametrize(
    ("written", "risk", "expected"),
    [
        ("0 1 2", [3, 2, 1], 1),
        ("0 1 2", [1, 2, 3], 0),
        ("0 1 2", [1, 1, 1], 0.5),
        ("1 1 1+ 2", [3, 1, 2, 1], 2.5 / 4),
        ("1 2+ 3+", [0, -math.inf, -math.inf], 1),
        ("1 1", [1, 2], math.nan),
        ("1+ 2", [1, 2], math.nan),
        ("", [], math.nan),
    ],
)
def test_on_paper(written, risk, expected):
    assert harrell_c(*outcomes(written), np.array(risk, dtype=float)) == pytest.approx(expected, nan_ok=True)
