"""The running text of a report's results, and which figures and tables belong to the paper and not its supplement."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from survpath import formatting, tables
from survpath.cohort.division import DERIVATION
from survpath.cohort.endpoint import Endpoint
from survpath.compare.cox_results import CoxTable
from survpath.compare.follow_up import follow_up
from survpath.paths.base import Map
from survpath.report.document.contents import Section
from survpath.report.document.parts import general_key
from survpath.report.exhibits.validation_words import RATIO_CI
from survpath.validate.differences import STAGING
from survpath.validate.results import Validation, miss_words
from survpath.validate.sets_results import SetsValidation


class Cite(NamedTuple):
    """Stands for the labels of those of the exhibits that have something to show."""

    keys: tuple[str, ...]


Sentence = Sequence[str | Cite]

# By kind of section. Of a tuple, the first that has something to show.
_MAIN: dict[str, list[str | tuple[str, ...]]] = {
    "patients": ["flow-diagram", ("sets-baseline", "cohort-baseline")],
    "map": ["map", "points-card"],
    "cox": ["cox-table"],
    "compare": ["curves", "summary"],
    "treatment": [("weighted", "crude"), "arm-survival"],
    "cross": ["scores", ("smooth-calibration", "calibration"), "decision-curves"],
    "later": ["scores"],
    "external": ["scores"],
    "sets": ["sets-curves", "sets-scores", "sets-differences"],
}
# What follows the finding: an exhibit's key, and the rest of a sentence that starts with its label.
_SHOWS = {
    "flow-diagram": "follows the patients from the data file to each slice.",
    "exclusions": "counts those who were left out.",
    "patient-flow": "shows where each slice's patients went.",
    "cohort-baseline": "gives the patients' characteristics at the start.",
    "sets-baseline": "compares the characteristics of the derivation and test patients.",
    "gaps": "counts the missing values of each variable.",
    "map": "shows the map.",
    "points-card": "is the points card.",
    "nodes": "gives the rule, size and outcome of every node.",
    "cox-table": "gives the hazard ratios of each variable alone and of all together.",
    "cox-forest": "plots the multivariable ratios.",
    "proportional-hazards": "gives the tests of proportional hazards.",
    "curves": "shows the groups' curves.",
    "summary": "gives their estimates.",
    "hazard": "shows their rates over time.",
    "contrasts": "sets each group against the reference.",
    "pairwise": "gives the tests between pairs of groups.",
    "forest": "plots the hazard ratios.",
    "baseline": "compares the groups' characteristics.",
    "flow": "shows where each arm's patients went next.",
    "transition-counts": "counts where they went.",
    "transition-shares": "gives those counts as shares.",
    "balance-table": "gives the balance in figures.",
    "other-treatments": "lists the arms' other treatments.",
    "crude": "shows the arms' crude curves.",
    "weighted": "shows the curves after weighting.",
    "arm-survival": "gives the estimates for each arm.",
    "balance": "shows how alike the arms were.",
    "overview": "shows the association at each node.",
    "forks": "shows how often each fork came back.",
    "fork-table": "names each fork's rivals.",
    "cutoffs": "shows how far the cutoffs moved.",
    "sensitivity": "gives the forks under each alternative.",
}


def main_keys(kind: str, shown: Collection[str]) -> set[str]:
    choices = [(each,) if isinstance(each, str) else each for each in _MAIN.get(kind, [])]
    return {next((key for key in keys if key in shown), "") for keys in choices}


def narrative(section: Section, model: Map) -> list[list[Sentence]]:
    """Paragraphs of sentences."""
    if isinstance(result := section.result, Validation):  # its design is among the methods
        return [_accuracy(result), _calibration(result)]
    if isinstance(result, SetsValidation):
        return _sets(result, section.exhibits)
    found: list[Sentence] = [] if advice(section) else [[section.answer.finding]]
    shown = [_shows(key, _SHOWS[key]) for key in section.exhibits if key in _SHOWS]
    if section.kind != "patients":
        return [[*found, *shown]]
    followed = _backed(follow_up(model).finding, "follow-up", "follow-up-bounds")
    return [[*found, *_on_the_map(model), *shown], [followed]]


def advice(section: Section) -> str:
    """A finding that tells its reader what to trust or do. It stands apart, and the text gives the figures."""
    if isinstance(result := section.result, Validation | SetsValidation):
        return result.finding
    return result.withheld if isinstance(result, CoxTable) else ""


def _on_the_map(model: Map) -> list[Sentence]:
    sizes, phrases = model.slice_sizes, model.phrases
    followed = f"The map followed {formatting.count(sizes[0], 'patient')} from {phrases.moment(1)}"
    last = max(node.slice for node in model.tree)  # every path may end before the data do
    if last > 1:
        followed += f", and its last slice ({phrases.heading(last).lower()}) held {sizes[last - 1]:,}"
    found: list[Sentence] = [[f"{followed}."]]
    if filled := int(model.filled.to_numpy().sum()):
        found.append([f"In all, {formatting.count(filled, 'missing value')} had to be filled in."])
    return found


def _sets(result: SetsValidation, keys: Collection[str]) -> list[list[Sentence]]:
    def of_each(*general: str) -> list[str]:
        return [key for key in keys if general_key(key) in general]

    sizes = [f"{cohort.n_patients:,} in “{name}”" for name, cohort in result.cohorts.items()]
    scores = [
        f"{formatting.score_interval(each.score())} in {'cross-validation' if name == DERIVATION else f'“{name}”'}"
        for name, each in result.scores.items()
    ]
    described = [
        _backed(f"The patients numbered {formatting.listing(sizes)}.", "sets-sizes"),
        _backed("The test patients of another study are accounted for separately.", *of_each("sets-flow")),
        _backed("The test patients were placed on the derivation set's map.", *of_each("sets-map")),
        _backed("In each node, their outcome was set beside that of the derivation set.", "sets-curves", "sets-nodes"),
    ]
    scored = [
        _backed(f"The map's Harrell's C (95% CI) was {formatting.listing(scores)}.", "sets-scores"),
        *(_backed(words, "sets-differences") for words in _against_staging(result)),
        _shows("sets-staging", "gives the accuracy slice by slice."),
        _backed(_calibration_by_set(result), *of_each("smooth-calibration", "calibration-measures")),
        *([_missed(result.model.cohort.endpoint, result.misses)] if result.misses else []),
        _backed("Decision curves were drawn for each test set.", *of_each("decision-curves")),
    ]
    return [described, scored]


def _against_staging(result: SetsValidation) -> list[str]:
    """A sentence for each staging system that a test set has."""
    found = []
    for staging in result.plan.staging:
        leads = {name: each.difference(each.subject, STAGING + staging) for name, each in result.tests.items()}
        write = tables.SCORE_DIFFERENCE_CI.write
        if by_set := [f"{write(lead)} in “{name}”" for name, lead in leads.items() if not math.isnan(lead.value)]:
            label = result.model.cohort.label(staging).text
            found.append(f"Its C less that of {label} was {formatting.listing(by_set)}.")
    return found


def _calibration_by_set(result: SetsValidation) -> str:
    ratios = [
        f"{RATIO_CI.write(own.ratio)} in “{name}”" for name, each in result.tests.items() if (own := each.smooth_of())
    ]
    if not ratios:
        return "Calibration was checked in each test set."
    events, horizon = result.model.cohort.endpoint.events, result.model.phrases.horizon
    return f"At {horizon}, the map's ratio of observed to expected {events} was {formatting.listing(ratios)}."


def _missed(endpoint: Endpoint, misses: Sequence[str]) -> Sentence:
    return [f"Predicted {endpoint.survival} was up to {formatting.listing(misses)}, which is beyond chance."]


def _accuracy(result: Validation) -> list[Sentence]:
    models = [key for key in dict.fromkeys([result.subject, *result.models]) if not math.isnan(result.score(key).value)]
    scores = [f"{formatting.score_interval(result.score(key))} for “{result.models[key]}”" for key in models]
    return [
        _backed(f"Averaged over the visits, Harrell's C (95% CI) was {formatting.listing(scores)}.", "scores"),
        _shows("models", "plots these scores."),
        _shows("differences", "gives the differences between models, each with its interval."),
        _backed("Accuracy was also measured at each visit and horizon.", "by-slice", "slice-scores", "slice-horizon"),
        _shows("subgroups", "gives the accuracy within subgroups."),
    ]


def _calibration(result: Validation) -> list[Sentence]:
    found = [_shows("smooth-calibration", "sets the observed risks against the predicted.")]
    if own := result.smooth_of():
        ratio, slope = RATIO_CI.write(own.ratio), RATIO_CI.write(own.slope)
        measures = (
            f"For {result.subject_name} at {formatting.duration(result.horizon)}, the ratio of observed to expected "
            f"{result.endpoint.events} was {ratio}, and the calibration slope {slope}."
        )
        found.append(_backed(measures, "calibration-measures"))
    if worst := result.clear_miss():
        found.append(_missed(result.endpoint, [miss_words(worst)]))
    return [
        *found,
        _backed(result.calibration_finding(), "calibration", "calibration-table"),
        _shows("decision-curves", "shows the net benefit of acting on the predictions."),
    ]


def _shows(key: str, rest: str) -> Sentence:
    return [Cite((key,)), f" {rest}"]


def _backed(sentence: str, *keys: str) -> Sentence:
    return [f"{sentence.removesuffix('.')} (", Cite(keys), ")."]
