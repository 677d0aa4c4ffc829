import numpy as np
import pandas as pd
import pytest

import survpath as sp


@pytest.fixture(scope="session")
def colon():
    return sp.load("colon")


@pytest.fixture(scope="session")
def random_table():
    """Two numbers, a flag and a category, with gaps and many ties."""

    def make(n=300, seed=0, missing=0.15):
        rng = np.random.default_rng(seed)
        x = pd.DataFrame(
            {
                "size": rng.lognormal(3, 1, n).round(1),
                "score": rng.integers(5, 12, n).astype(float),
                "spread": rng.integers(0, 2, n).astype(float),
                "site": rng.choice(["a", "b", "c"], n),
            }
        )
        hazard = np.exp(0.3 * x["score"] + x["spread"] + 0.7 * (x["site"] == "c") - 3)
        death, lost = rng.exponential(400 / hazard), rng.uniform(100, 2000, n)
        outcome = {"time": np.ceil(np.minimum(death, lost)), "died": 1 * (death <= lost)}
        gaps = (rng.random(x.shape) < missing) & (np.arange(n) > 5)[:, None]
        return x.mask(gaps).assign(id=[f"p{i:04}" for i in range(n)], arm=rng.choice(["x", "y"], n), **outcome)

    return make


@pytest.fixture(scope="session")
def loaded():
    def load(table, **options):
        names = [name for name in table if name not in ("id", "time", "died", "arm", "day")]
        treatments = ["arm"] if "arm" in table else []
        return sp.load(table, id="id", time="time", event="died", variables=names, treatments=treatments, **options)

    return load
