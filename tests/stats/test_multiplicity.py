import numpy as np
import pytest
from scipy import stats

from survpath.stats.logrank import screen
from survpath.stats.multiplicity import holm, searched_cutoff_p


def corrected(z, shares):
    return searched_cutoff_p(z**2, stats.chi2.sf(z**2, 1), np.array(shares))


@pytest.mark.parametrize(
    ("p", "adjusted"),
    [
        ([0.01, 0.04, 0.03, 0.005], [0.03, 0.06, 0.06, 0.02]),
        ([0.02, 0.02], [0.04, 0.04]),
        ([0.9, 0.6], [1, 1]),
        ([0.3], [0.3]),
        ([], []),
    ],
)
def test_holm_on_paper(p, adjusted):
    assert holm(np.array(p)) == pytest.approx(adjusted, abs=1e-15)


def test_miller_siegmund_on_paper():
    """φ(3) · (8/3 · log 81 + 4/3)."""
    assert corrected(3, np.linspace(0.1, 0.9, 500)) == pytest.approx(0.0044318484 * 13.0518644, rel=1e-7)


@pytest.mark.parametrize("z", [0.9, 3])
def test_few_cutoffs_get_bonferroni(z):
    assert corrected(z, [0.2, 0.8]) == pytest.approx(4 * stats.norm.sf(z), rel=1e-12)


@pytest.mark.parametrize("shares", [[], [0.4]])
def test_one_cutoff_is_no_search(shares):
    assert corrected(2, shares) == pytest.approx(2 * stats.norm.sf(2), rel=1e-12)


def test_the_corrected_p_falls_in_the_tail_and_is_never_below_the_raw_one():
    z = np.linspace(0, 12, 200)
    p = np.array([corrected(value, np.linspace(0.05, 0.95, 50)) for value in z])
    assert p[0] == 1
    assert (np.diff(p[z > 1.5]) <= 0).all()
    assert (p >= stats.chi2.sf(z**2, 1)).all()


def test_the_best_cutoff_of_noise_passes_at_about_the_nominal_rate():
    rng, cutoffs = np.random.default_rng(0), np.arange(40, 161)
    time, raw, passed = np.arange(200.0), [], []
    for _ in range(600):
        tests = screen(time, rng.random(200) < 0.7, (rng.permutation(200)[:, None] >= cutoffs).astype(np.int8), 2)
        raw.append(tests.p.min() < 0.05)
        passed.append(searched_cutoff_p(tests.chi2.max(), tests.p.min(), 1 - cutoffs / 200) < 0.05)
    assert np.mean(raw) > 0.25
    assert 0.02 < np.mean(passed) < 0.06
