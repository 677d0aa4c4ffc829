"""A treatment's finding, cautions and methods, each made from the result that it describes."""

import math
from typing import TYPE_CHECKING

from survpath import formatting
from survpath.cohort.conditions import all_in_words
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.treatment_timing import undated_reason
from survpath.compare import checks
from survpath.compare.all_causes import AllCauses
from survpath.compare.arms import Place, treatment_options
from survpath.compare.balance import FEWEST_UNKNOWN
from survpath.compare.findings import counting_all
from survpath.compare.weighting import FEWEST_DEATHS, Weighting
from survpath.formatting import hazard_ratio
from survpath.paths.exits import Exit
from survpath.stats.cox import HazardRatio

if TYPE_CHECKING:
    from survpath.compare.association import ArmAssociation, TreatmentAssociation

WHOM = "The weighted results describe patients who could have had either treatment."
UNCLEAR = "no clear difference in"
UNDATED = "the data do not say when the treatment was given"
SETTLED_EARLIER = "the treatment was settled by the first visit, so its arms can be compared only from then"
TOO_FEW_PATIENTS = f"an arm has under {FEWEST_FOR_ESTIMATES} patients"
NO_OVERLAP = "too few patients could have had either treatment"
TOO_MANY_GAPS = "too few patients have on record the findings that told who was treated"
TOO_MANY_TERMS = "the arms are too small to be made alike in so many variables"
_CORRECTED = " The ratio and curves are corrected for the rest together, which widens their intervals."
_LEFT_OUT = {
    Place.BOTH: "who had both treatments",
    Place.PART: "who had only another part of the combination",
    Place.NEITHER: "who had neither treatment",
    Place.UNKNOWN: "with no visit or unknown treatment",
}


def contrast(result: "ArmAssociation") -> str:
    """Such as "“Resection” against “Embolization”"."""
    return " against ".join(f"“{arm.name}”" for arm in result.arms)


def direction(ratio: HazardRatio) -> str:
    """What stands before the word "survival"."""
    if ratio.p >= checks.CLEAR_P:
        return UNCLEAR
    return "longer" if ratio.value < 1 else "shorter"


def crossing(result: "ArmAssociation", weighting: Weighting, endpoint: Endpoint) -> str:
    return checks.crossing([arm.name for arm in result.arms], weighting.curves, weighting.steady_p, endpoint)


def finding(result: "ArmAssociation") -> str:
    weighting, crude, endpoint = result.weighting, result.crude_ratio, result.phrases.cohort.endpoint
    if weighting is None or crude is None:
        return _no_estimate(result)
    if weighting.ratio.status != "estimated":
        return f"The weighted hazard ratio of {contrast(result)} is {hazard_ratio(weighting.ratio)}."
    treated, others = (f"“{arm.name}”" for arm in result.arms)
    whom = "In this randomised comparison" if result.is_randomised else "Among patients who could have had either"
    if result.required:
        whom += f" and had {_required(result)} on record"
    ratios = f"weighted hazard ratio {hazard_ratio(weighting.ratio)}, crude {hazard_ratio(crude)}"
    if crossed := crossing(result, weighting, endpoint):
        sentence = f"{whom}, {crossed}; averaged over time, {ratios}."
    else:
        outcome = f"{direction(weighting.ratio)} {endpoint.survival}"
        sentence = f"{whom}, {treated} was associated with {outcome} compared with {others}: {ratios}."
    if result.all_causes is None:
        return sentence
    return f"{sentence} {counting_all(endpoint, _all_causes(result, result.all_causes))}"


def _all_causes(result: "ArmAssociation", weighting: Weighting) -> str:
    endpoint = AllCauses.beside(result.phrases.cohort.endpoint)
    ratio = f"weighted hazard ratio {hazard_ratio(weighting.ratio)}"
    if weighting.ratio.status != "estimated":
        return "there is no estimate."
    if crossed := crossing(result, weighting, endpoint):
        return f"{crossed}: {ratio}."
    sentence = f"it was associated with {direction(weighting.ratio)} {endpoint.survival}: {ratio}"
    own, other = (curve.at(result.phrases.settings.horizon) for curve in weighting.curves)
    if math.isnan(own) or math.isnan(other):
        return f"{sentence}."
    return f"{sentence}, and {formatting.percent(own)} against {formatting.percent(other)} at {result.phrases.horizon}."


def _required(result: "ArmAssociation") -> str:
    return formatting.short_listing([result.phrases.cohort.label(name).text for name in result.required])


def too_few_events(endpoint: Endpoint) -> str:
    return f"an arm has under {endpoint.count(FEWEST_DEATHS)}"


def _no_estimate(result: "ArmAssociation") -> str:
    counted = []
    for arm in result.arms:
        deaths = "" if result.undated else f" and {arm.cohort.endpoint.count(arm.curve.n_events)}"
        counted.append(f"“{arm.name}” has {formatting.count(len(arm), 'patient')}{deaths}")
    return f"There is no estimate, because {result.withheld}: {'; '.join(counted)}."


def cautions(result: "ArmAssociation") -> list[str]:
    cohort, found = result.phrases.cohort, list(result.phrases.cautions)
    if result.undated:
        return [*found, *(undated_reason(cohort, name) for name in result.undated)]
    found.append(result.assignment)
    if weighting := result.weighting:
        if not weighting.characteristics:
            found.append("Nothing recorded varies among these patients, so weighting changes nothing.")
        elif not result.is_randomised:
            found.append(WHOM)
        if weighting.n_chosen is not None:
            corrected = _CORRECTED if weighting.leftover else ""
            found.append(
                f"The {len(weighting.characteristics):,} characteristics are too many to balance. The weights use "
                f"their main patterns, and the {weighting.n_chosen:,} most tied to treatment or outcome.{corrected}"
            )
        if result.required:
            without = sum(map(len, result.arms)) - sum(map(len, result.weighted_arms))
            found.append(
                f"The weighted results leave out {formatting.count(without, 'patient')} with a gap in "
                f"{_required(result)}: where it is known it tells who was treated, so they cannot be made alike."
            )
        if weighting.steady_p < checks.CLEAR_P:
            found.append(checks.steadiness(weighting.steady_p))
    if result.withheld == NO_OVERLAP:
        found.append("Findings or earlier treatments all but settle who was treated, so the arms are too unlike.")
    return [*found, *_left_out(result), *_comparators_treatments(result)]


def first_move(result: "TreatmentAssociation") -> str:
    """What those did who went to the first place: "went on to 2A · …", or where no node follows, "were seen again"."""
    kind, label = result.transitions.kinds[0], result.transitions.labels[0]
    return f"were {formatting.mid_sentence(label)}" if isinstance(kind, Exit) else f"went on to {label}"


def moves_finding(result: "TreatmentAssociation") -> str:
    """Each arm's share in the first place that it could go, and the share who had the event before the next visit."""
    moves, phrases = result.transitions, result.phrases

    def shares(column: int) -> list[str]:
        return [formatting.percent(arm[column].value) for arm in moves.shares[:2]]

    arms = " and ".join(f"{share} of “{arm.name}”" for share, arm in zip(shares(0), result.arms, strict=True))
    sentence = f"At {phrases.moment(max(result.node.slice, 1) + 1)}, {arms} {first_move(result)}."
    died = moves.kinds.index(Exit.DIED)
    return f"{sentence} {moves.labels[died]} before that visit: {' and '.join(shares(died))}."


def moves_cautions(result: "ArmAssociation") -> list[str]:
    """Those that hold for the arms as they are."""
    unlike = [] if result.is_randomised else ["These shares are crude: the arms were not weighted to be alike."]
    return [result.assignment, *unlike, *_left_out(result), *_comparators_treatments(result)]


def _left_out(result: "ArmAssociation") -> list[str]:
    sizes = {why: len(result.division.groups[place]) for place, why in _LEFT_OUT.items()}
    counted = [f"{formatting.count(size, 'patient')} {why}" for why, size in sizes.items() if size]
    return [f"Left out of both arms: {formatting.listing(counted)}."] if counted else []


def _comparators_treatments(result: "ArmAssociation") -> list[str]:
    """What the comparators had that their name does not say."""
    cohort, comparators = result.phrases.cohort, result.arms[1]
    among = f"of the {formatting.count(len(comparators), 'patient')} in “{comparators.name}”"
    found = []
    if result.crossover:
        treatment = all_in_words(result.division.treatment, cohort)
        found.append(f"{result.crossover:,} {among} had “{treatment}” later, and still count in that arm.")
    for option, other in zip(treatment_options(cohort), result.other_treatments, strict=True):
        if option.column not in result.division.columns and other.at_visit[1] > len(comparators) / 4:
            found.append(f"{other.at_visit[1]:,} {among} had “{other.label}” at that visit.")
    return found


def methods(result: "ArmAssociation") -> list[str]:
    """Results that were made in the same way share sentences, so a report need say each once."""
    cohort, named = result.phrases.cohort, contrast(result)
    if result.undated:
        return [f"{named} was not estimated, because {UNDATED}."]
    if result.is_randomised:
        found = [f"{named} compares arms that were randomised by the first visit."]
    elif checks.is_randomised(cohort, result.division.columns):
        stayed = f"those who stayed {cohort.endpoint.free}"
        found = [f"{named} was randomised, but beyond the first visit its arms hold only {stayed}."]
    else:
        found = [f"{named} was not recorded as randomised, so its results are associations."]
    found.append("Treatment arms were defined by the record at the visit; patients treated later stayed in their arm.")
    if len(result.division.groups[Place.BOTH]):
        found.append("Patients who had both of the treatments being compared were left out.")
    if result.weighting:
        found += [
            "Arms were compared as they were, and with overlap weights from a logistic model of treatment on that "
            "visit's variables and on earlier treatments.",
            "Amounts entered by rank and, where the arms were large enough, also as recorded and with a bend at each "
            f"quartile; a variable with {FEWEST_UNKNOWN} or more unknown values had a term for them; and any threshold "
            "or combination in which the weighted arms still clearly differed was added, blind to the outcome.",
            "The weighted hazard ratio has a robust error that allows for fitting the weights. Proportional hazards "
            "were tested on its Schoenfeld residuals. Balance is given as standardised differences.",
        ]
        if result.weighting.n_chosen is not None:
            found.append(
                "Where the variables were too many for the patients, that model took their leading principal "
                "components and those that predicted the treatment or, within the arms, the outcome (double "
                "selection). Unless the arms were randomised, the ratio and curves were corrected for the rest, by how "
                "far a leave-one-out forecast of treatment from them predicted the outcome within the arms, and the "
                "intervals were widened for that correction."
            )
        if result.required:
            found.append(f"{named} was weighted among patients with {_required(result)} on record.")
    if result.all_causes:
        found.append("The weighted comparison was repeated with every cause as the event.")
    found.append(
        f"No estimate was made with under {FEWEST_FOR_ESTIMATES} patients or {cohort.endpoint.count(FEWEST_DEATHS)} in "
        "an arm, or without overlap."
    )
    return found
