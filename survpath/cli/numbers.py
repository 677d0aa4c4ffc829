"""Results as plain numbers, for `--json`. Times are in days, and shares run from 0 to 1."""

from typing import Any

import pydantic_core

from survpath.cohort.cohort import Cohort
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import Group
from survpath.compare.association import TreatmentAssociation
from survpath.compare.comparison import Comparison
from survpath.compare.cox_results import CoxTable
from survpath.compare.ratios import Forest
from survpath.compare.summary import Summary
from survpath.paths.base import Map
from survpath.report.document.answers import Result
from survpath.stats.incidence import Incidence
from survpath.stats.kaplan_meier import Estimate
from survpath.version import __version__

_Plain = dict[str, Any]


def about_cohort(cohort: Cohort) -> _Plain:
    named = {"name": cohort.name, "patients": cohort.n_patients, "digest": cohort.digest}
    return {"version": __version__, "cohort": named, "endpoint_name": cohort.endpoint.name}


def about(model: Map) -> _Plain:
    return {
        **about_cohort(model.cohort),
        "model": type(model).__name__,
        "settings": model.settings,
        "start": model.start,
        "cautions": model.phrases.cautions,
    }


def counted_as(record: Any, endpoint: Endpoint) -> _Plain:
    """A record's fields, with its "deaths" under the name that this endpoint gives its events."""
    fields = pydantic_core.to_jsonable_python(record, inf_nan_mode="null", fallback=lambda number: number.item())
    return {endpoint.count_key if name == "deaths" else name: value for name, value in fields.items()}


def numbers(result: Result) -> _Plain:
    words = {"finding": result.finding, "cautions": result.cautions}
    if isinstance(result, Comparison):
        return {"kind": "compare", "endpoint": result.endpoint.survival, **words, **_comparison(result)}
    if isinstance(result, TreatmentAssociation):
        return {"kind": "treatment", **words, **_ratios(result), **_association(result)}
    if isinstance(result, CoxTable):
        return {"kind": "cox", **words, **_cox(result)}
    return {"kind": "overview", **words, "nodes": [_ratios(each) for each in result.associations]}


def _cox(result: CoxTable) -> _Plain:
    tests = {each.name: each.proportional._asdict() for each in result.variables}
    return {
        **_group(result.group),
        "rows": result.table,
        "withheld": result.withheld,
        "concordance": result.concordance,
        "overall": result.overall._asdict(),
        "proportional_hazards": {"overall": result.proportional._asdict(), "variables": tests},
    }


def _comparison(result: Comparison) -> _Plain:
    groups = [_summary(each, result.times) for each in result.summaries]
    for index, group in enumerate(groups):
        group["mean_difference"] = _estimate(result.mean_differences[index])
        group["incidence"] = {
            cause: _incidence(by_group[index], result.times) for cause, by_group in result.incidence.items()
        }
    return {
        "groups": groups,
        "reference": result.reference,
        "restricted_to": result.restricted_to,
        "n_shared": result.n_shared,
        "overall": result.overall,
        "pairs": result.pairs,
        "ratios": _forest(result.ratios),
        "adjusted": _forest(result.adjusted) if result.adjust_for else None,
        "all_causes": _all_causes(result.all_causes) if result.all_causes else None,
        "baseline": [
            {"column": each.column, "standardised": each.standardised, **each.difference._asdict()}
            for each in result.baseline.characteristics
        ],
    }


def _incidence(incidence: Incidence | None, times: tuple[float, ...]) -> list[_Plain] | None:
    if incidence is None:
        return None
    return [{"day": day, **incidence.estimate_at(day)._asdict()} for day in times]


def _all_causes(result: Comparison) -> _Plain:
    return {
        "groups": [_summary(each, result.times) for each in result.summaries],
        "overall": result.overall,
        "ratios": _forest(result.ratios),
        "adjusted": _forest(result.adjusted) if result.adjust_for else None,
    }


def _summary(summary: Summary, times: tuple[float, ...]) -> _Plain:
    return {
        **_group(summary.group),
        "median": _estimate(summary.median),
        "survival": [{"day": day, **found._asdict()} for day, found in zip(times, summary.survival, strict=True)],
        "restricted_mean": _estimate(summary.restricted_mean),
        "follow_up": _estimate(summary.follow_up),
    }


def _forest(model: Forest) -> _Plain:
    words = {"method": model.method, "withheld": model.withheld}
    rows = [counted_as(row, model.endpoint) for row in model.rows]
    return {"rows": rows, "proportional_p": model.proportional.p, **words}


def _ratios(result: TreatmentAssociation) -> _Plain:
    return {
        "node": result.node.id,
        "name": result.node.name,
        "arms": [
            _group(arm) | ({arm.cohort.endpoint.count_key: None} if result.undated else {}) for arm in result.arms
        ],
        "crude_ratio": result.crude_ratio,
        "weighted_ratio": result.weighted_ratio,
        "withheld": result.withheld,
    }


def _association(result: TreatmentAssociation) -> _Plain:
    if result.undated:  # no outcome by arm means what it seems to
        return {"n_unknown": result.n_unknown}
    moves, crude, horizon = result.transitions, result.crude, result.phrases.settings.horizon
    return {
        "arms": [_summary(each, crude.times) for each in crude.summaries],
        "weighted_arms": [
            {
                "median": _estimate(curve.median_estimate),
                "survival": [{"day": horizon, **curve.estimate_at(horizon)._asdict()}],
            }
            for curve in result.weighted_curves or ()
        ],
        "transitions": {
            "arms": [arm.name for arm in moves.arms],
            "to": moves.labels,
            "counts": moves.counts,
            "shares": [[_estimate(share) for share in row] for row in moves.shares],
        },
        "balance": result.balance,
        "crossover": result.crossover,
        "n_unknown": result.n_unknown,
        "other_treatments": result.other_treatments,
    }


def _group(group: Group) -> _Plain:
    counts = {"n": len(group), group.cohort.endpoint.count_key: group.curve.n_events}
    return {"name": group.name, "clock": group.clock, **counts}


def _estimate(estimate: Estimate | None) -> _Plain | None:
    return estimate._asdict() if estimate else None
