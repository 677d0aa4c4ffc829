"""Every feature, through the library and the command, on each cohort. Run `python -m benchmarks.features [COHORT...]`.

Times are also given in units of one lifelines Cox model of the same cohort's first visits: the fit alone beside the
library, and a whole process that reads the same file beside the command.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import survpath as sp
from benchmarks import _cohorts, _cox_baseline
from benchmarks._features import FEATURES, Case
from benchmarks._timing import COMMAND, Process, compile_sources, fresh_seconds, in_words, process

MOST_TIMES_HCC, MOST_MEGABYTES = 200, 2000  # for the fit at 100×


def case_of(name: str, folder: Path) -> tuple[Case, pd.DataFrame]:
    visits, arguments = _cohorts.table(name)
    visits.to_csv(file := folder / f"{name}.csv", index=False)
    return Case(sp.load(file, **arguments), _cohorts.settings(name), file, arguments), visits


def reading_options(arguments: dict[str, Any]) -> list[str]:
    """The command's form of `survpath.load`'s arguments. It takes no labels."""
    listed = {name: [value] if isinstance(value, str) else value for name, value in arguments.items()}
    return [f"--{name.replace('_', '-')}={each}" for name in listed if name != "labels" for each in listed[name]]


def run(name: str, folder: Path) -> tuple[float, Process]:
    """Print a cohort's table, and return the fit's library time and its process."""
    case, visits = case_of(name, folder)
    given, cohort = case.arguments, case.loaded
    roles = given["id"], given["time"], given["event"], given.get("event_value", ["1"])[0], *given["variables"]
    unit = fresh_seconds(lambda: partial(_cox_baseline.fit, visits, *roles))
    whole_unit = process([sys.executable, "-m", _cox_baseline.__name__, case.file, *roles])
    print(f"\n{name}: {cohort.n_patients:,} patients, {len(visits):,} visits, {cohort.variables.shape[1]} variables")
    print(f"{'':<28}{'Library':>10}{'Ratio':>8}{'Command':>12}{'Ratio':>8}{'Peak':>11}")

    def show(title: str, taken: float, whole: Process | None) -> tuple[float, Process | None]:
        line = f"{title:<28}{in_words(taken):>10}{taken / unit:>8.3f}"
        if whole:
            line += f"{in_words(whole.seconds):>12}{whole.seconds / whole_unit.seconds:>8.2f}"
            line += f"{whole.megabytes:>8,.0f} MB"
        print(line, flush=True)
        return taken, whole

    show("One Cox model on lifelines", unit, whole_unit)
    found = {}
    for title, feature in FEATURES.items():
        taken, whole = fresh_seconds(partial(feature.prepare, case)), None
        if feature.command:
            whole = process([*COMMAND, *feature.command(case), case.file, *reading_options(given)])
        found[title] = show(title, taken, whole)
    return found["Fit"]


def main(*names: str) -> None:
    if unknown := set(names) - set(_cohorts.NAMES):
        sys.exit(f"There is no cohort {min(unknown)!r}. Choose from: {', '.join(_cohorts.NAMES)}.")
    compile_sources()
    with tempfile.TemporaryDirectory() as folder:
        # PBC is small, and has gaps and levels: it loads the libraries and the compiled kernels.
        warm_up = case_of("pbc", Path(folder))[0]
        for feature in FEATURES.values():
            feature.prepare(warm_up)()
        fits = {name: run(name, Path(folder)) for name in names or _cohorts.NAMES}
    if "hcc" in fits and "100x" in fits:
        times, megabytes = fits["100x"][0] / fits["hcc"][0], fits["100x"][1].megabytes
        print(f"\nThe fit at 100× takes {times:.0f}× HCC's time, and its whole process {megabytes:,.0f} MB.")
        if times > MOST_TIMES_HCC or megabytes > MOST_MEGABYTES:
            sys.exit(f"The target, at most {MOST_TIMES_HCC}× and {MOST_MEGABYTES:,} MB, was missed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
