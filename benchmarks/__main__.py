"""Run every benchmark, or those named. Cohorts' names choose among those of `features`, `browser` and `patient`."""

import importlib
import pkgutil
import sys

import benchmarks
from benchmarks._cohorts import NAMES

every = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.name.startswith("_")]
on_cohorts, asked = ("features", "browser", "patient"), sys.argv[1:]
# "wide" is both a benchmark and a cohort. It is the cohort beside a benchmark that takes one.
cohorts = [each for each in asked if each in NAMES and (each not in every or set(asked) & set(on_cohorts))]
named = [each for each in asked if each not in cohorts]
if unknown := [name for name in named if name not in every]:
    sys.exit(f"There is no benchmark or cohort {unknown[0]!r}. Choose from: {', '.join([*every, *NAMES])}.")
for name in dict.fromkeys(named or ["features", "browser"] * bool(cohorts)) or every:
    print(f"\n== {name} ==", flush=True)
    importlib.import_module(f"benchmarks.{name}").main(*cohorts if name in on_cohorts else ())
