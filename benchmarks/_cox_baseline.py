"""The unit of the features' ratios: one lifelines Cox model of the first visits.

As a process, `python -m benchmarks._cox_baseline FILE ID TIME EVENT DEATH VARIABLE...` reads a CSV file first.
"""

import sys
import warnings

import pandas as pd
from lifelines import CoxPHFitter


def fit(visits: pd.DataFrame, id: str, time: str, event: str, death: str, *variables: str) -> CoxPHFitter:
    first = visits.drop_duplicates(id)
    x = pd.get_dummies(first[list(variables)], drop_first=True, dtype=float)
    x = x.fillna(x.median()).loc[:, x.nunique() > 1]
    outcome = {"(time)": first[time], "(event)": first[event] == float(death)}
    with warnings.catch_warnings(action="ignore"):
        return CoxPHFitter(penalizer=0.01).fit(x.assign(**outcome), *outcome)


if __name__ == "__main__":
    fit(pd.read_csv(sys.argv[1]), *sys.argv[2:])
