"""How fast a map is fitted, against a plain implementation on lifelines. Run `python -m benchmarks.fit`."""

import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import survpath as sp
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import simulate_hcc
from tests.plain import PlainPath

TARGET = 700  # times the baseline, on HCC


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median of several runs."""
    taken = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def engine(cohort: sp.Cohort, settings: dict[str, Any]) -> int:
    # A fresh Cohort, so that nothing cached on it is reused.
    return len(sp.SurvivalPath(**settings).fit(replace(cohort)).nodes)


def against_baseline(title: str, cohort: sp.Cohort, settings: dict[str, Any]) -> float:
    """Print a row, and return the baseline's seconds."""
    nodes = engine(cohort, settings)  # this also loads the compiled kernels
    plain = PlainPath(**settings)
    slow, fast = seconds(partial(plain.fit, cohort), 1), seconds(partial(engine, cohort, settings), 101)
    if len(plain.nodes) != nodes:
        sys.exit(f"{title}: the baseline has {len(plain.nodes)} nodes and the engine {nodes}.")
    print(f"{title:<28}{nodes - 1:>7}{slow:>10.1f} s{1000 * fast:>9.1f} ms{slow / fast:>9,.0f}×")
    return slow


def whole_command(baseline: float) -> None:
    command = [Path(sys.executable).with_name("survpath"), "fit", "hcc"]
    taken = seconds(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL), 5)
    print(f"\n`survpath fit hcc`, start to exit: {taken:.2f} s, {baseline / taken:.0f}× the baseline's fit alone")


def at_scale(scale: int) -> None:
    cohort = replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, 2360 * scale)).load()
    tracemalloc.start()  # sees NumPy's arrays and the kernels', but slows the fit, so the timing comes after
    nodes = engine(cohort, {})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    taken = seconds(partial(engine, cohort, {}), 3)
    title = f"{scale}×: {len(cohort.visits):,} visits"
    print(f"{title:<28}{nodes - 1:>7}{taken:>10.2f} s{peak / 1e6:>9.0f} MB")


def main() -> None:
    hcc = sp.load("hcc")
    print(f"{'Cohort and settings':<28}{'Nodes':>7}{'Baseline':>12}{'Engine':>12}{'Ratio':>10}")
    against_baseline("HCC, published", hcc, sp.PUBLISHED)
    baseline = against_baseline("HCC, default", hcc, {})
    against_baseline("PBC, default", sp.load("pbc"), dict(EXAMPLES["pbc"].settings))
    print(f"The target on HCC is {TARGET}×.")
    print(f"\n{'Simulated HCC':<28}{'Nodes':>7}{'Engine':>12}{'Fit’s peak':>12}")
    for scale in (10, 100):
        at_scale(scale)
    whole_command(baseline)


if __name__ == "__main__":
    main()
