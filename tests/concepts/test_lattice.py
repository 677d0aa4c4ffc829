from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import survpath as sp
from survpath.concepts.lattice import TooMany

REFERENCE = Path(__file__).parents[1] / "reference"
tables = arrays(bool, st.tuples(st.integers(0, 9), st.integers(0, 7)), fill=st.nothing())


@pytest.fixture(scope="module")
def paper():
    patients = {"P1": "age_H Lym_L CEA_H", "P2": "age_M Lym_H CEA_L", "P3": "age_M Lym_H CEA_H"}
    names = ["age_L", "age_M", "age_H", "Lym_L", "Lym_H", "CEA_L", "CEA_H"]
    rows = [[name in held.split() for name in names] for held in patients.values()]
    return sp.ConceptLattice.from_context(pd.DataFrame(rows, list(patients), names))


def brute_force(table, min_size):
    """Concepts, covers and pseudo-closed sets, straight from their definitions."""
    attributes = range(table.shape[1])
    subsets = [frozenset(each) for k in range(len(attributes) + 1) for each in combinations(attributes, k)]
    rows = {each: table[table[:, sorted(each)].all(axis=1)] for each in subsets}
    closure = {each: frozenset(np.flatnonzero(rows[each].all(axis=0)).tolist()) for each in subsets}
    large = [each for each in subsets if len(rows[each]) >= min_size]
    closed = {each: len(rows[each]) for each in large if closure[each] == each}
    covers = {(a, b) for a in closed for b in closed if a < b and not any(a < c < b for c in closed)}
    pseudo = []
    for each in large:
        if closure[each] != each and all(closure[other] <= each for other in pseudo if other < each):
            pseudo.append(each)
    return closed, covers, {(each, closure[each] - each, len(rows[each])) for each in pseudo}


def found(lattice):
    sets = [frozenset(concept.attributes) for concept in lattice]
    edges = [(sets[a], sets[b]) for a, b in lattice.edges]
    base = [(frozenset(a), frozenset(b), n) for a, b, n in lattice.implications()]
    assert all(len(set(each)) == len(each) for each in (sets, edges, base))
    return dict(zip(sets, lattice.sizes.tolist(), strict=True)), set(edges), set(base)


@pytest.mark.parametrize(
    ("name", "counts"), [("synthetic", (33_865, 179_754, 1_910)), ("colon", (77_270, 439_350, 6_782))]
)
def test_reference_counts(name, counts):
    lattice = sp.ConceptLattice.from_context(sp.read_context(REFERENCE / f"context_{name}.csv"))
    assert (len(lattice), len(lattice.edges), len(lattice.implications())) == counts


def test_the_papers_three_patients(paper):
    assert {concept.objects: set(concept.attributes) for concept in paper} == {
        ("P1", "P2", "P3"): set(),
        ("P1", "P3"): {"CEA_H"},
        ("P2", "P3"): {"age_M", "Lym_H"},
        ("P1",): {"age_H", "Lym_L", "CEA_H"},
        ("P2",): {"age_M", "Lym_H", "CEA_L"},
        ("P3",): {"age_M", "Lym_H", "CEA_H"},
        (): set(paper.attributes),
    }
    assert len(paper.edges) == 9
    third = paper.find(["age_M", "CEA_H"]).number
    assert {paper[number].objects for number in paper.broader(third)} == {("P1", "P3"), ("P2", "P3")}
    assert [paper[number].objects for number in paper.narrower(third)] == [()]
    assert (("age_M",), ("Lym_H",), 2) in paper.implications()


def test_similarity_and_retrieval(paper):
    pair, third = paper.find("age_M").number, paper.find(["age_M", "CEA_H"]).number
    assert paper.similarity(pair, third) == pytest.approx(0.5 * 1 / 2 + 0.5 * 2 / 3)
    assert paper.similarity(third, pair, alpha=0.9, beta=0.1) == pytest.approx(0.9 * 1 / 2 + 0.1 * 2 / 3)
    assert paper.similarity(0, 0) == 1
    ranked = paper.rank(["age_M", "Lym_H", "CEA_H"], k=3)
    assert ranked["similarity"].tolist() == pytest.approx([1, 2 / 3, 2 / 3])
    assert (ranked["size"].tolist(), ranked["meets"].tolist()) == ([1, 2, 1], [True, True, False])


@given(tables, st.integers(0, 3))
def test_against_brute_force(table, min_size):
    assert found(sp.ConceptLattice.from_context(pd.DataFrame(table), min_size)) == brute_force(table, min_size)


@pytest.mark.parametrize("attributes", [63, 64, 65, 128, 200])
def test_many_attributes(attributes):
    """A table and its transpose have the same lattice upside down, and the narrow one fits one word."""
    table = np.random.default_rng(attributes).random((9, attributes)) < 0.35
    wide, narrow = (sp.ConceptLattice.from_context(pd.DataFrame(each)) for each in (table, table.T))
    objects, attributes = [each.objects for each in wide], [each.attributes for each in narrow]
    assert sorted(objects) == sorted(attributes)
    assert {(objects[a], objects[b]) for a, b in wide.edges} == {
        (attributes[b], attributes[a]) for a, b in narrow.edges
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_base_across_words(seed):
    """Attributes that nobody has take the first bits, and each adds one implication with no support."""
    table = np.random.default_rng(seed).random((14, 8)) < 0.55
    padded = sp.ConceptLattice.from_context(pd.DataFrame(np.hstack([table, np.zeros((14, 60), bool)])), 1)
    assert found(padded) == brute_force(table, 1)


def test_a_lattice_past_the_limit_is_refused_with_a_size_that_fits():
    context = pd.DataFrame(np.random.default_rng(0).random((400, 90)) < 0.5)
    with pytest.raises(TooMany, match=r"more than 5,000 profiles.*minimum size of \d+") as refusal:
        sp.ConceptLattice.from_context(context, limit=5_000)
    size = refusal.value.min_size
    assert len(sp.ConceptLattice.from_context(context, size, limit=5_000)) <= 5_000
    assert len(sp.ConceptLattice.from_context(context, int(0.85 * size))) > 5_000


def test_the_limit_is_exact(paper):
    context, base = pd.DataFrame(paper.table), paper.implications()
    assert len(sp.ConceptLattice.from_context(context, limit=7)) == 7
    assert paper.implications(limit=len(base)) == base
    with pytest.raises(TooMany, match="minimum size of 1 "):
        sp.ConceptLattice.from_context(context, limit=6)
    with pytest.raises(TooMany, match="implications"):
        paper.implications(limit=len(base) - 1)


@pytest.mark.parametrize(
    ("context", "message"),
    [
        (pd.DataFrame({"a": [1, 2]}), "'a' holds '2' in row 2"),
        (pd.DataFrame({"a": [True, None]}, dtype="boolean"), "'a' holds '<NA>' in row 2"),
        (pd.DataFrame({"a": ["no"]}), "'a' holds 'no' in row 1"),
        (pd.DataFrame([[1, 0]], columns=["a", "a"]), "Several attributes are called 'a'"),
        ([[True]], "Expected a DataFrame"),
    ],
)
def test_bad_contexts(context, message):
    with pytest.raises(sp.DataError, match=message):
        sp.ConceptLattice.from_context(context)
