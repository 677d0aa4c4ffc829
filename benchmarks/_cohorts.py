"""The cohorts that the benchmarks share, by name."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import survpath as sp
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import FINDINGS, simulate_hcc

HCC_PATIENTS = 2360
# Patients and variables.
SIMULATED = {"10x": (10 * HCC_PATIENTS, 9), "100x": (100 * HCC_PATIENTS, 9), "wide": (HCC_PATIENTS, 200)}
NAMES = ("hcc", "pbc", *SIMULATED)


def table(name: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The visits, and the arguments with which `survpath.load` reads them."""
    if name in SIMULATED:
        return simulated(*SIMULATED[name])
    return EXAMPLES[name].read(), _arguments(name)


def cohort(name: str) -> sp.Cohort:
    if name not in SIMULATED:
        return sp.load(name)
    visits, arguments = table(name)
    return replace(sp.load(visits, **arguments, name=f"Simulated, {name}"), simulated=True)


def settings(name: str) -> dict[str, int]:
    """A period, slices and horizon that suit the cohort."""
    return dict(EXAMPLES["hcc" if name in SIMULATED else name].settings)


def simulated(patients: int, variables: int = len(FINDINGS)) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Like `table`. No ages, sizes or times are tied, since ties would spare the engine work."""
    rng, visits = np.random.default_rng(1), simulate_hcc(patients)
    patient = pd.factorize(visits["ID"])[0]
    visits[FINDINGS["age"]] += rng.random(patients)[patient]
    visits["OStime_day"] += 0.01 * rng.random(patients)[patient]
    for name in (FINDINGS["size"], FINDINGS["afp"]):
        visits[name] *= rng.uniform(0.99, 1.01, len(visits))
    markers = _markers(rng, visits, patient, variables - len(FINDINGS))
    arguments = _arguments("hcc-simulated")
    return visits.join(markers), arguments | {"variables": [*arguments["variables"], *markers]}


def _markers(rng: np.random.Generator, visits: pd.DataFrame, patient: np.ndarray, count: int) -> pd.DataFrame:
    """Measurements, flags and grades with a twentieth missing. A third follow a true finding; the rest are noise."""
    findings = np.log1p(visits[list(FINDINGS.values())].to_numpy())
    findings = (findings - findings.mean(axis=0)) / findings.std(axis=0)
    columns = {}
    for number in range(count):
        level = 0.8 * rng.normal(size=patient[-1] + 1)[patient] + 0.6 * rng.normal(size=len(visits))
        if number % 3 == 0:
            level += 0.7 * findings[:, number // 3 % len(FINDINGS)]
        if number % 10 < 6:
            name, values = "Marker", np.exp(3 + 0.5 * level).round(4)
        elif number % 10 < 9:
            name, values = "Flag", (level > 0.8).astype(float)
        else:
            name, values = "Grade", np.array(["low", "middle", "high"])[np.digitize(level, [-0.4, 0.6])]
        columns[f"{name}_{number + 1}"] = pd.Series(values).mask(rng.random(len(visits)) < 0.05)
    return pd.DataFrame(columns, index=visits.index)


def _arguments(example: str) -> dict[str, Any]:
    options = EXAMPLES[example].options
    return options.to_dict() | {"labels": dict(options.labels)}
