from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import survpath as sp
from survpath.paths.exits import Exit, destinations
from survpath.stats.concordance import harrell_c
from survpath.stats.kaplan_meier import kaplan_meier
from tests.generate import load, one_visit_each, sample, shuffled, visits


@pytest.fixture(scope="module")
def table():
    return visits(3, patients=300)


@pytest.fixture(scope="module")
def model(table):
    return sp.RiskMap(slices=5).fit(load(table))


def held_out(cohort, seed, **options):
    """Five folds by patient: every prediction with its outcome."""
    fold, found = np.random.default_rng(seed).permutation(cohort.n_patients)[cohort.patient] % 5, []
    for k in range(5):
        tables = ("visits", "variables", "treatments", "extras")
        train, test = (
            replace(cohort, **{name: getattr(cohort, name)[rows].reset_index(drop=True) for name in tables})
            for rows in (fold != k, fold == k)
        )
        fitted = sp.RiskMap(**options).fit(train)
        outcomes = sp.RiskMap(**options).fit(replace(test, variables=test.variables[[]])).annotated()
        found.append(fitted.predict(test).merge(outcomes[["id", "slice", "time", "event"]]).assign(fold=k))
    return pd.concat(found)


def mean_c(predictions, column):
    parts = (part for _, part in predictions.groupby(["fold", "slice"]))
    return np.nanmean([harrell_c(p["time"].to_numpy(), p["event"].to_numpy(), p[column].to_numpy()) for p in parts])


def test_hcc_is_ranked_and_calibrated_held_out(hcc):
    found = held_out(hcc, 20, slices=6)
    assert mean_c(found, "risk") > 0.70
    assert mean_c(found, "points") > 0.71
    for _, tier in found.groupby("risk"):
        observed = kaplan_meier(tier["time"].to_numpy(), tier["event"].to_numpy()).at(365)
        assert tier["survival"].mean() == pytest.approx(observed, abs=0.05)


def test_pbc_is_ranked_held_out(pbc):
    found = [held_out(pbc, seed, period=365, slices=5) for seed in range(20, 40)]
    assert np.mean([mean_c(each, "risk") for each in found]) > 0.83
    assert np.mean([mean_c(each, "points") for each in found]) > 0.835


@pytest.mark.parametrize("whole_patients", [False, True])
def test_noise_gives_an_empty_card(simulated, whole_patients):
    noise = [shuffled(simulated, seed, whole_patients=whole_patients, category=True) for seed in range(10)]
    assert sum(bool(sp.RiskMap().fit(cohort).card.items) for cohort in noise) <= 1
    assert mean_c(held_out(noise[0], 0, slices=4), "points") == pytest.approx(0.5, abs=0.02)


def test_the_card_finds_a_known_hazard_ratio():
    rng = np.random.default_rng(0)
    size, noise = rng.uniform(0, 100, (2, 6000))
    site = rng.choice(["liver", "lung", "skin"], 6000)
    time = rng.exponential(500 / (4.0 ** (size > 50) * 2.0 ** (site == "lung")))
    cohort = load(one_visit_each(time, np.ones(6000), size=size, noise=noise, site=site))
    card = sp.RiskMap().fit(cohort).card
    error = card.totals(cohort) - (10 * (size > 50) + 5 * (site == "lung"))  # five points to a doubling
    assert 50 in card.items[0].thresholds
    assert error.std() < 1


def test_history_is_used_only_where_it_helps(hcc, pbc):
    assert sp.RiskMap().fit(hcc).card.uses_history
    assert not sp.RiskMap(period=365, slices=5).fit(pbc).card.uses_history


def test_the_total_is_the_sum_of_its_lines_as_added_by_hand(hcc):
    model = sp.RiskMap().fit(hcc)
    ids, by_hand = hcc.visits["id"], 0
    for item in model.card.items:
        values = hcc.variables[item.variable].groupby(ids).ffill().fillna(item.fill)
        if item.moment == "previous":
            values = values.groupby(ids).shift().fillna(values)
        by_hand += np.array(item.points)[sum(values > threshold for threshold in item.thresholds)]
    assert model.score(hcc)["points"].tolist() == by_hand.tolist()
    for row in (0, 1, 5000, -1):
        assert model.breakdown(hcc, row)["points"].sum() == by_hand[row]


def test_gaps_take_an_earlier_value_and_then_the_typical_one(model, table):
    patient = table[table["id"] == table["id"].value_counts().index[0]].head(3).assign(size=[np.nan, 70, np.nan])
    cohort = replace(
        model.cohort,
        visits=load(patient).visits,
        variables=model.cohort.variables.head(3).assign(size=[np.nan, 70, np.nan]),
    )
    lines = [model.breakdown(cohort, row).query("variable == 'size' and moment == 'now'").iloc[0] for row in range(3)]
    item = next(item for item in model.card.items if item.variable == "size")
    assert item.fill == table.groupby("id").head(1)["size"].median()
    assert [line["source"] for line in lines] == ["typical", "recorded", "earlier"]
    assert [line["points"] for line in lines] == [item.points[item.typical_line], *[item.points[-1]] * 2]


def test_patients_are_conserved_along_the_flow(model):
    nodes, edges = model.nodes.set_index("node"), model.edges
    assert nodes.groupby("slice")["n"].sum().tolist()[1:] == model.slice_sizes
    assert edges.groupby("target")["n"].sum().to_dict() == nodes["n"].iloc[1:].to_dict()
    assert max(degree for _, degree in model.graph.in_degree) > 1
    for node in model.tree[1:]:
        counts = destinations(node).counts
        assert all(counts[child] == child.incoming[node] for child in node.children)
        assert counts[Exit.PATH_ENDED] == 0 or node.slice == 5


def test_predictions_on_the_training_patients_are_the_nodes(model):
    found, nodes = model.predict(model.cohort), model.nodes.set_index("node")
    assert list(found) == ["id", "slice", "node", "survival", "risk", "placed", "node_slice", "points"]
    assert found["node"].value_counts().to_dict() == nodes["n"].iloc[1:].to_dict()
    large = found[found["node"].map(nodes["n"]) >= 10].dropna()
    assert large["survival"].tolist() == large["node"].map(nodes["survival"]).tolist()
    assert found.sort_values("points")["risk"].is_monotonic_increasing
    assert found["placed"].all()


def test_a_tier_with_no_node_at_a_slice_takes_its_survival_over_all_slices(table):
    model = sp.RiskMap().fit(load(table[table["day"] < 120]))
    late = model.predict(load(table)).query("slice > 3")
    assert len(late) > 50
    assert (late["node_slice"] < late["slice"]).all()
    assert late["survival"].tolist() == [model.tier_groups[int(tier) - 1].curve.at(365) for tier in late["risk"]]


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from(["stop", "carry"]))
def test_row_order_and_time_unit_do_not_matter(seed, gaps):
    table = visits(seed, patients=80)
    first = sp.RiskMap(gaps=gaps).fit(load(table))
    scaled = table.sample(frac=1, random_state=seed).assign(day=lambda t: t["day"] / 7, left=lambda t: t["left"] / 7)
    second = sp.RiskMap(90 / 7, horizon=365 / 7, gaps=gaps).fit(load(scaled))
    assert first.card == second.card
    assert first.edges.equals(second.edges)


@settings(max_examples=8)
@given(st.integers(1, 400))
def test_neither_later_visits_nor_the_outcome_change_a_score(hcc, day):
    model, early = sp.RiskMap(slices=4).fit(hcc), hcc.day <= day
    other = replace(
        hcc,
        visits=hcc.visits.assign(event=~hcc.event, time=hcc.time + 50),
        variables=hcc.variables.where(pd.Series(early), 999.0, axis=0),
    )
    assert model.score(other)[early].equals(model.score(hcc)[early])


def test_tiers_are_compared_as_selected_and_treatments_follow_them(simulated):
    model = sp.RiskMap().fit(simulated)
    assert [node.name for node in model.node("2A").siblings] == ["2B", "2C", "2D", "2E", "2F"]
    assert sp.compare(sp.groups_of(model, ["2A", "2F"])).overall.selected
    moves = sp.treatment_association(model, "1C", "Embolization").transitions
    assert moves.labels[0].startswith("2A · Tier 1 (0–")
    assert moves.counts.sum() == len(model.node("1C").group)


def test_a_personalised_map_keeps_the_card_and_has_its_own_ids(model):
    own = sp.RiskMap(slices=5).fit(model.cohort, start=sp.Condition("size", ">", 54))
    assert own.card == model.card
    assert not set(own.nodes["node"]) & set(model.nodes["node"])
    assert own.predict(model.cohort).groupby("slice").size().tolist() == own.slice_sizes


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(died=0),
        lambda t: t[t["id"] == "p0000"],
        lambda t: t.assign(left=0, day=0, died=1).drop_duplicates("id"),
        lambda t: t[["id", "day", "left", "died"]].assign(same=1.0),
    ],
    ids=["no deaths", "one patient", "all die at once", "a constant"],
)
def test_with_nothing_to_learn_there_is_one_tier(table, change):
    model = sp.RiskMap().fit(cohort := load(change(table)))
    assert (model.card.items, len(model.card.tiers)) == ((), 1)
    assert set(model.predict(cohort)["points"]) == {0}
    assert "card is empty" in model.explain("1A").summary
    assert "share one tier" in sp.html_report(model)


@pytest.mark.parametrize("tiers", [1, 8, 2.5])
def test_tiers_run_from_two_to_seven(tiers):
    with pytest.raises(sp.DataError, match="The setting tiers cannot be"):
        sp.RiskMap(tiers=tiers)


def test_the_hcc_card_in_words(hcc):
    model = sp.RiskMap().fit(hcc)
    lines = {model.phrases.finding(item): model.phrases.lines(item) for item in model.card.items}
    assert lines["Largest lesion (mm)"] == ["≤ 60", "> 60 to 90", "> 90"]
    assert lines["Child-Pugh score"] == ["5", "6–7", "≥ 8"]
    assert lines["New lesion, previous visit"] == ["No", "Yes"]
    assert "do not run one way with AFP" in model.phrases.instructions[-1]
    sources = model.explain("1F").sources
    assert sum(source.points for source in sources) == pytest.approx(
        model.annotated().query("node_name == '1F'")["points"].mean()
    )


@pytest.mark.parametrize("categories", [0, 200])
def test_200_telling_variables_fit_on_one_page(categories):
    time, event, x = sample(0, 1500, 2)
    blurred = x.sum(axis=1)[:, None] + np.random.default_rng(0).normal(0, 4, (1500, 200))
    columns = {f"Laboratory finding {j}": column for j, column in enumerate(blurred.T)}
    for name in list(columns)[:categories]:
        columns[name] = pd.qcut(columns[name], 8, labels=[f"Hospital number {k}" for k in range(8)]).astype(str)
    model = sp.RiskMap().fit(load(one_visit_each(time, event, **columns)))
    exhibit = sp.map_exhibits(model)["points-card"]()
    assert len(model.card.items) >= 15
    assert sp.plot(exhibit).get_figheight() < 10  # Letter, less margins


def test_the_command_prints_the_card_and_saves_the_map(pbc, tmp_path):
    from typer.testing import CliRunner

    from survpath.cli import app

    printed = CliRunner().invoke(app, ["fit", "pbc", "--risk", "--tiers", "4", "--save-map", str(tmp_path / "m.json")])
    assert "Sex:  Female* → 0  |  Male → 2" in printed.stdout
    assert sp.load_map(tmp_path / "m.json") == sp.RiskMap(365, 6, 1826, tiers=4).fit(pbc).freeze()
    for options, message in [
        (["--risk", "--alpha", "0.1"], "--alpha does not apply"),
        (["--tiers", "3"], "needs --risk"),
    ]:
        assert message in str(CliRunner().invoke(app, ["fit", "pbc", *options]).exception)
