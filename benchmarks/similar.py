"""How fast the 100 nearest are found, against scikit-learn's kd-tree. Run `python -m benchmarks.similar`.

Both sides use one thread and the same Cox weights. survpath has a tenth of the values missing, in the cohort and in the
queries; the kd-tree takes no gaps, so it gets the complete table, and its best leaf size.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.neighbors import KDTree, NearestNeighbors
from threadpoolctl import threadpool_limits

import survpath as sp
from benchmarks._timing import seconds
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.simulate import simulate_hcc
from survpath.similar.settings import METHODS

PATIENTS, QUERIES, K, MISSING = 35_000, 1000, 100, 0.1
LEAF_SIZES = (20, 40, 80)


def with_gaps(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    return table.mask(np.random.default_rng(seed).random(table.shape) < MISSING)


def each_alone(search, rows) -> float:
    return seconds(lambda: [search(row) for row in rows], 5) / len(rows)


def row(title: str, ours: float, theirs: float) -> None:
    print(f"{title:<34}{1000 * theirs:>9.3f} ms{1000 * ours:>9.3f} ms{theirs / ours:>8.1f}×")


def against_kd_tree() -> None:
    cohort = replace(EXAMPLES["hcc-simulated"], read=partial(simulate_hcc, PATIENTS + QUERIES)).load()
    first = cohort.variables.iloc[cohort.first_row[:-1]]
    first = first.fillna(first.median())
    whole, asked = first.iloc[:PATIENTS].reset_index(drop=True), first.iloc[PATIENTS:]
    outcome = cohort.visits.iloc[cohort.first_row[:PATIENTS]][["time", "event"]].reset_index(drop=True)

    def fitted(table: pd.DataFrame) -> sp.SimilarPatients:
        return sp.SimilarPatients().fit(sp.load(table.join(outcome), time="time", event="event", variables=list(whole)))

    complete, model, gappy = fitted(whole), fitted(with_gaps(whole, 0)), with_gaps(asked, 1)
    weights = complete.weights()["learned"]
    scaled, theirs = whole * weights, asked * weights
    trees = [KDTree(scaled.to_numpy(), size, "manhattan") for size in LEAF_SIZES]
    tree = min(trees, key=lambda tree: seconds(partial(tree.query, theirs.to_numpy(), K), 3))
    expected = tree.query(theirs.to_numpy(), K)[0].ravel()
    if not np.allclose(complete.query(asked, K)["distance"], expected):
        sys.exit("On complete data, the distances differ from the kd-tree's.")

    pool, x, y, nobody = model.pool(), gappy.to_numpy(), theirs.to_numpy(), np.full(QUERIES, -1)
    size = LEAF_SIZES[trees.index(tree)]
    rival = NearestNeighbors(n_neighbors=K, algorithm="kd_tree", leaf_size=size, p=1).fit(scaled)
    print(f"{f'{K} nearest of {PATIENTS:,}':<34}{'kd-tree':>12}{'survpath':>12}{'Ratio':>9}")
    row(
        "Arrays, one query",
        each_alone(lambda query: pool.nearest(query, K, nobody[:1]), x[:200, None]),
        each_alone(lambda query: tree.query(query, K), y[:200, None]),
    )
    row(
        f"Arrays, {QUERIES:,} queries",
        seconds(partial(pool.nearest, x, K, nobody), 7),
        seconds(partial(tree.query, y, K), 7),
    )
    row(
        "DataFrames, one query",
        each_alone(partial(model.query, k=K), [gappy.iloc[[i]] for i in range(200)]),
        each_alone(rival.kneighbors, [theirs.iloc[[i]] for i in range(200)]),
    )
    row(
        f"DataFrames, {QUERIES:,} queries",
        seconds(partial(model.query, gappy, K), 7),
        seconds(partial(rival.kneighbors, theirs), 7),
    )
    print("The target is 1×, and the aim 2×.")


def fits() -> None:
    hcc = sp.load("hcc")
    print(f"\n{'A fit and one patient on HCC':<34}")
    for method, name in METHODS.items():

        def click(method=method) -> None:
            sp.SimilarPatients(method).fit(replace(hcc)).neighbours(hcc.variables.iloc[:1])

        print(f"{name:<34}{1000 * seconds(click, 5):>9.0f} ms")


def main() -> None:
    with threadpool_limits(1):
        against_kd_tree()
        fits()


if __name__ == "__main__":
    main()
