"""Seeded data for tests: survival samples, tables of visits, and cohorts whose variables are noise."""

from dataclasses import replace

import numpy as np
import pandas as pd

import survpath as sp


def sample(seed, n=80, columns=3, grain=None):
    """Times, death flags and covariates that matter. A `grain` rounds times down, which gives ties and zeros."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, columns))
    death, end = rng.exponential(300 * np.exp(-0.5 * x.sum(axis=1))), rng.exponential(700, n)
    time = np.minimum(death, end)
    return time // grain * grain if grain else time, death <= end, x


def outcomes(written):
    """Times and death flags from the textbook's notation: "1 2+ 3" has a censoring at 2."""
    words = written.split()
    return np.array([float(word.rstrip("+")) for word in words]), np.array([word[-1] != "+" for word in words], bool)


def visits(seed, patients=150, gaps=0.1, grain=5):
    """Irregular visits with tied times and missing values. `echo` copies `size` and `proxy` blurs it."""
    rng = np.random.default_rng(seed)
    rows = []
    for patient in range(patients):
        size, marker, stage, site = rng.normal(), rng.normal(), rng.integers(3), rng.integers(5)
        death = rng.exponential(700 * np.exp(-0.8 * size - 0.5 * marker - 0.7 * (stage - 1) - 0.25 * (site - 2)))
        end = rng.uniform(100, 1600)
        last, day = min(death, end) // grain * grain, 0
        while day <= last:
            findings = {
                "size": round(50 + 4 * size),
                "echo": round(20 - 2 * size + rng.normal(0, 0.4)),
                "proxy": float(size + rng.normal(0, 0.9) > 0),
                "marker": round(np.exp(marker / 2 + 1)),
                "noise": float(rng.integers(4)),
                "stage": ("I", "II", "III")[stage],
                "site": "cadeb"[site],
                "relapse": rng.choice(["bone", "lung"]) if day and last - day < rng.uniform(0, 500) else "none",
            }
            known = {name: value for name, value in findings.items() if rng.random() >= gaps}
            rows.append({"id": f"p{patient:04}", "day": day, "left": last - day, "died": int(death <= end), **known})
            size, marker = size + rng.normal(0, 0.4), marker + rng.normal(0, 0.4)
            day += rng.choice([15, 45, 75, 90, 105, 135, 200], p=[0.1, 0.1, 0.2, 0.25, 0.2, 0.05, 0.1])
    return pd.DataFrame(rows, columns=["id", "day", "left", "died", *findings])


def panel(seed, patients, variables, loading=0.7, n_visits=4):
    """Measurements that follow one prognostic factor by `loading`, as in a gene panel, and a useless `drug`."""
    rng = np.random.default_rng(seed)
    factor = rng.normal(size=patients)
    death, end = rng.exponential(1053 * np.exp(-0.8 * factor)), rng.uniform(700, 2500, patients)
    last = np.minimum(death, end)
    patient, visit = np.nonzero(90 * np.arange(n_visits) < last[:, None])
    values = (loading * factor[patient, None] + rng.normal(size=(len(patient), variables))).round(2)
    outcome = {
        "id": patient,
        "day": 90 * visit,
        "left": last[patient] - 90 * visit,
        "died": (death <= end)[patient] * 1,
    }
    return pd.DataFrame(outcome | {"drug": rng.integers(2, size=len(patient))}).join(
        pd.DataFrame(values).add_prefix("x")
    )


def load(table, **options):
    """Read a table laid out as `visits` lays it out."""
    clock = {"time_from": "visit", "unit": "days", "visit_unit": "days"}
    return sp.load(table, id="id", visit="day", time="left", event="died", **clock | options)


def one_visit_each(time, died, **variables):
    """A table with a row a patient."""
    ids = [f"p{patient:04}" for patient in range(len(time))]
    return pd.DataFrame({"id": ids, "day": 0, "left": time, "died": np.asarray(died, int), **variables})


def shuffled(cohort, seed, *, whole_patients, category=False):
    """The same outcomes with variables that tell nothing about them, and a 10-level category if asked.

    With `whole_patients`, each patient takes another's values visit by visit, and keeps the last when they run out.
    Such noise persists from slice to slice, as sex or hospital does.
    """
    rng = np.random.default_rng(seed)
    if whole_patients:
        first, donor = cohort.first_row, rng.permutation(cohort.n_patients)[cohort.patient]
        visit = np.arange(len(donor)) - first[cohort.patient]
        rows = np.minimum(first[donor] + visit, first[donor + 1] - 1)
        level = rng.integers(10, size=cohort.n_patients)[cohort.patient]
    else:
        rows, level = rng.permutation(len(cohort.visits)), rng.integers(10, size=len(cohort.visits))
    variables = cohort.variables.iloc[rows].reset_index(drop=True)
    if category:
        variables["hospital"] = pd.Categorical.from_codes(level, list("ABCDEFGHIJ"))
    return replace(cohort, variables=variables)


def without_outcome(cohort):
    return pd.concat([cohort.visits[["id", "day"]], cohort.variables, cohort.treatments], axis=1)
