"""How fast a lattice is built, against pyfim. Run `pip install -e '.[bench]'`, then `python -m benchmarks.concepts`."""

import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import survpath as sp
from benchmarks._timing import seconds
from survpath.concepts.lattice import TooMany

REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
LEAST_SPEED_UP, MOST_FOR_EVERYTHING = 2, 30


def everything(context: pd.DataFrame) -> tuple[int, int, int]:
    lattice = sp.ConceptLattice.from_context(context)
    return len(lattice), len(lattice.edges), len(lattice.implications())


def against_pyfim(name: str) -> tuple[float, float]:
    """Print a row, and return the speed-up for concepts and the multiple of pyfim's time for everything."""
    import fim

    context = sp.read_context(REFERENCE / f"context_{name}.csv")
    baskets = [np.flatnonzero(row).tolist() for row in context.to_numpy()]
    counts = everything(context)  # this also loads the compiled kernels
    miners = [partial(mine, baskets, target="c", supp=-1, zmin=0) for mine in (fim.eclat, fim.fpgrowth)]
    if len(miners[0]()) != counts[0] - 2:  # pyfim leaves out the top and the bottom
        sys.exit(f"{name}: pyfim lists {len(miners[0]()):,} closed sets and the engine {counts[0]:,}.")
    rival = min(seconds(mine, 21) for mine in miners)
    concepts = seconds(partial(sp.ConceptLattice.from_context, context), 21)
    whole = seconds(partial(everything, context), 7)
    times = "".join(f"{1000 * taken:>9.1f} ms" for taken in (rival, concepts, whole))
    print(f"{name:<12}{times}{rival / concepts:>9.1f}×{whole / rival:>11.1f}×")
    return rival / concepts, whole / rival


def refuse(context: pd.DataFrame) -> None:
    try:
        sp.ConceptLattice.from_context(context)
    except TooMany as refusal:
        print(refusal)


def main() -> None:
    if not find_spec("fim"):
        print("The lattice benchmark needs pyfim: pip install -e '.[bench]'")
        return
    print(f"{'Context':<12}{'pyfim':>12}{'Concepts':>12}{'Everything':>12}{'Speed-up':>10}{'All / pyfim':>12}")
    (speed_up, multiple), (colon_speed_up, _) = against_pyfim("synthetic"), against_pyfim("colon")
    met = min(speed_up, colon_speed_up) >= LEAST_SPEED_UP and multiple <= MOST_FOR_EVERYTHING
    print("Everything is concepts, edges and implications; pyfim's time is the better of eclat and fpgrowth.")
    print(f"The targets, {LEAST_SPEED_UP}× and at most {MOST_FOR_EVERYTHING}×, are {'met' if met else 'NOT met'}.\n")
    noise = pd.DataFrame(np.random.default_rng(0).random((2000, 100)) < 0.5)
    print(f"Refusing 2,000 random objects of 100 attributes took {seconds(partial(refuse, noise), 1):.2f} s.")


if __name__ == "__main__":
    main()
