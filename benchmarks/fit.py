"""How fast a map is fitted, against a plain implementation on lifelines. Run `python -m benchmarks.fit`."""

import sys
from dataclasses import replace
from functools import partial
from typing import Any

import survpath as sp
from benchmarks._timing import COMMAND, compile_sources, process, seconds
from survpath.cohort.examples import EXAMPLES
from tests.plain import PlainPath

TARGET = 700  # times the baseline, on HCC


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
    compile_sources()
    taken = process([*COMMAND, "fit", "hcc"], 5).seconds
    print(f"\n`survpath fit hcc`, start to exit: {taken:.2f} s, 1/{baseline / taken:.0f} of the baseline's fit.")
    print("The target is at most 1/7.")


def main() -> None:
    hcc = sp.load("hcc")
    print(f"{'Cohort and settings':<28}{'Nodes':>7}{'Baseline':>12}{'Engine':>12}{'Ratio':>10}")
    against_baseline("HCC, published", hcc, sp.PUBLISHED)
    baseline = against_baseline("HCC, default", hcc, {})
    against_baseline("PBC, default", sp.load("pbc"), dict(EXAMPLES["pbc"].settings))
    print(f"The target on HCC is {TARGET}×.")
    whole_command(baseline)


if __name__ == "__main__":
    main()
