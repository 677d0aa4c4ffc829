from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.concepts import ranking as ranking_module
from survpath.concepts import scores
from survpath.stats.logrank import logrank
from tests.generate import load, one_visit_each, visits


def with_shuffled_outcomes(cohort, seed):
    order = np.random.default_rng(seed).permutation(len(cohort.visits))
    return replace(cohort, visits=cohort.visits.iloc[order].reset_index(drop=True).assign(id=cohort.visits["id"]))


@pytest.fixture(scope="module")
def ranking(colon_map):
    return sp.rank_profiles(sp.Profiles(colon_map))


def test_noise_yields_no_striking_profile(colon_map):
    """The map is fitted anew each time, so its cutoffs chase the noise too."""
    rankings = []
    for seed in range(40):
        model = sp.SurvivalPath(slices=1, horizon=1826).fit(with_shuffled_outcomes(colon_map.cohort, seed))
        rankings.append(sp.rank_profiles(sp.Profiles(model), shuffles=39))
    assert sum(np.abs(each.z).max() > 1.96 for each in rankings) == 40
    assert sum(bool(each.listed("best") or each.listed("worst")) for each in rankings) <= 4
    assert "none differs" in rankings[0].finding


def test_longer_follow_up_alone_does_not_stand_out():
    rng, early, alarms = np.random.default_rng(0), np.arange(600) < 120, 0
    for _ in range(200):
        death, lost = rng.exponential(1500, 600), rng.uniform(1, np.where(early, 4000, 700))
        findings = pd.DataFrame(rng.integers(0, 2, (600, 4)), columns=list("abcd")).assign(early=early)
        table = findings.assign(id=range(600), time=np.minimum(death, lost), died=death < lost)
        cohort = sp.load(table, id="id", time="time", event="died", variables=list(findings))
        alarms += sp.rank_profiles(sp.Profiles(sp.SurvivalPath(slices=1).fit(cohort)), shuffles=39).p.min() <= 0.05
    assert alarms <= 16  # 10 are expected


def test_a_real_difference_stands_out(ranking):
    (nodes,) = [each for each in ranking.listed("worst") if each.profile.words == "Over 4 positive nodes"]
    everyone = ranking.profiles.everyone
    assert (nodes.verdict, nodes.p, nodes.at_floor) == ("Worse", 0.005, True)
    # The same score as the log-rank test's, over a simpler variance.
    assert nodes.z == pytest.approx(logrank(everyone.time, everyone.event, nodes.profile.members).chi2 ** 0.5, rel=0.2)


def test_orders(ranking):
    sizes = [len(each.profile) for each in ranking.listed(count=50)]
    assert sizes == sorted(sizes, reverse=True)
    assert (sizes[0], ranking.lattice.sizes.min(), len(ranking.lattice)) == (929, 30, 6046)
    best = ranking.listed("best", count=50)
    shares = [each.profile.survival.value for each in best]
    assert shares == pytest.approx(sorted(shares, reverse=True))
    assert {each.verdict for each in best} == {"Better"}


@pytest.mark.parametrize(
    ("search", "largest"),
    [
        ("male", "Male"),
        ("obstruction, AGE <= 61", "Age ≤ 61 years and obstruction"),
        ("poorly", "Poorly differentiated"),
    ],
)
def test_search(ranking, search, largest):
    assert ranking.listed(search=search, count=1)[0].profile.words == largest


def test_too_many_profiles_raise_the_minimum_size(pbc):
    model = sp.SurvivalPath(period=365, slices=1, horizon=1826).fit(pbc)
    ranking = sp.rank_profiles(sp.Profiles(model), 10, shuffles=19)
    assert len(ranking.lattice) <= 10_000
    assert f"raised from 10 to {ranking.lattice.min_size}" in ranking.cautions[-1]


def test_first_order_cutoffs_give_the_same_chance_extremes(simulated, monkeypatch):
    profiles = sp.Profiles(sp.SurvivalPath(slices=1).fit(simulated))
    lattice, rng = profiles.lattice(), np.random.default_rng(0)
    exact = scores.Scores(profiles, lattice)
    monkeypatch.setattr(scores, "LINEAR_FROM_VALUES", 0)
    linear, shuffles = scores.Scores(profiles, lattice), [rng.permutation(simulated.n_patients) for _ in range(200)]
    one, other = (np.array([each.most_extreme(shuffle) for shuffle in shuffles]) for each in (exact, linear))
    assert 0.7 < np.isclose(one, other).mean() < 1
    assert np.quantile(other, [0.5, 0.95]) == pytest.approx(np.quantile(one, [0.5, 0.95]), abs=0.03)


def test_first_order_cutoffs_raise_no_more_false_alarms(monkeypatch):
    """With ties, gaps and heavy censoring before the horizon, at the smallest size that uses them."""
    monkeypatch.setattr(scores, "LINEAR_FROM_VALUES", 0)
    rng, n, alarms = np.random.default_rng(0), scores.LINEAR_FROM_PATIENTS, 0
    for seed in range(100):
        death, lost = rng.exponential(500, n), rng.uniform(1, 420, n)
        noise = {name: np.where(rng.random(n) < 0.1, np.nan, rng.lognormal(size=n).round(1)) for name in "abcde"}
        cohort = load(one_visit_each(np.minimum(death, lost) // 7 * 7, death < lost, **noise))
        profiles = sp.Profiles(sp.SurvivalPath(slices=1).fit(cohort))
        alarms += sp.rank_profiles(profiles, shuffles=19, seed=seed).p.min() <= 0.05
    assert alarms <= 9  # 5 are expected


def test_threads_change_no_p(ranking, monkeypatch):
    monkeypatch.setattr(ranking_module, "_THREADS_FROM", 0)
    assert (sp.rank_profiles(ranking.profiles).p == ranking.p).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_shuffle_has_the_same_extreme_with_and_without_its_lattice(seed, monkeypatch):
    table = visits(seed, patients=[40, 64, 130, 300][seed % 4], gaps=0.2 * (seed % 2), grain=[5, 120][seed % 3 == 0])
    profiles = sp.Profiles(sp.SurvivalPath(slices=1).fit(load(table)))
    lattice, rng = profiles.lattice_within(10, 10_000), np.random.default_rng(seed)
    shuffles = [rng.permutation(len(profiles.everyone)) for _ in range(30)]
    as_bits = scores.Scores(profiles, lattice)
    monkeypatch.setattr(scores, "MOST_AS_BITS", 0)
    on_lattice = scores.Scores(profiles, lattice)
    expected = [on_lattice.most_extreme(shuffle) for shuffle in shuffles]
    assert [as_bits.most_extreme(shuffle) for shuffle in shuffles] == pytest.approx(expected, abs=1e-10)
    monkeypatch.setattr(scores, "MOST_IN_A_SHUFFLE", 3)
    assert as_bits.most_extreme(shuffles[0]) == np.inf
