"""200 bootstrap refits against one fit of the plain implementation. Run `python -m benchmarks.stability`."""

import sys
from functools import partial

import survpath as sp
from benchmarks._timing import seconds
from tests.plain import PlainPath

REFITS = 200


def main() -> None:
    hcc = sp.load("hcc")
    model = sp.SurvivalPath().fit(hcc)
    sp.fork_stability(model, 20)  # loads the compiled kernels
    baseline = seconds(partial(PlainPath().fit, hcc), 1)
    print(f"{'One fit of the HCC tree on lifelines':<40}{baseline:>7.2f} s")
    taken = {}
    for title, workers in (("one core", 1), ("all cores", None)):
        taken[title] = seconds(partial(sp.fork_stability, model, REFITS, workers=workers), 1)
        print(f"{f'{REFITS} refits, {title}':<40}{taken[title]:>7.2f} s{taken[title] / baseline:>7.2f} of it")
    if taken["one core"] >= baseline:
        sys.exit("The target, less time than the one fit, was missed.")


if __name__ == "__main__":
    main()
