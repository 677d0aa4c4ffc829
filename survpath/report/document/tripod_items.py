"""The items of TRIPOD+AI (Collins and colleagues, BMJ 2024;385:e078378) in our own words, and what meets each."""

from typing import NamedTuple

from survpath.report.document.headings import CHECKS, COHORT, MAP, REPRODUCTION


class Evidence(NamedTuple):
    """What a report may hold: the text under a `heading`, or an exhibit with one of the `keys`.

    With `kinds`, it counts only with a section of such a kind. `remedy` says how to get what is absent.
    `may_be_empty` is for an exhibit whose having nothing to show is itself the answer, as with gaps.
    """

    heading: str = ""
    keys: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    remedy: str = ""
    may_be_empty: bool = False


class Requirement(NamedTuple):
    """`authors` is what no analysis can supply, and `with_tests` what they must add if there are test patients.

    `moot` says why the item does not arise. With `only_helps`, the evidence is material for the authors' own text.
    """

    number: str
    topic: str
    evidence: tuple[Evidence, ...] = ()
    authors: str = ""
    with_tests: str = ""
    moot: str = ""
    only_helps: bool = False


def _shown(*keys: str, kinds: tuple[str, ...] = (), remedy: str = "") -> Evidence:
    return Evidence(keys=keys, kinds=kinds, remedy=remedy)


_HELD_OUT = ("cross", "later", "external", "sets")
_VALIDATE = "Cross-validate the map (Validate page, or sp.cross_validate)."
_DIVIDE = "Divide the study into derivation and test sets (Validate page, or sp.divide and sp.validate_sets)."
_STABILITY = "Test the stability of the forks (Validate page, or sp.fork_stability)."

DATES = Evidence(COHORT, remedy="The visits have no dates.")
_COHORT, _MAP, _CODE = Evidence(COHORT), Evidence(MAP), Evidence(REPRODUCTION)
_VALIDATION = Evidence(CHECKS, kinds=_HELD_OUT, remedy=_VALIDATE)
_FLOW, _BASELINE = _shown("flow-diagram", "exclusions", "patient-flow", "sets-flow"), _shown("cohort-baseline")
_GAPS, _FOLLOW_UP = Evidence(keys=("gaps",), may_be_empty=True), _shown("follow-up", "follow-up-bounds")
_MODEL, _NODES = _shown("map", "points-card", kinds=("map",)), _shown("nodes")
_BY_SET = _shown("sets-baseline", remedy=_DIVIDE)
_OUTCOME_BY_SET = _shown("sets-curves", remedy=_DIVIDE)
_SCORES = _shown("scores", "sets-scores", "sets-staging", kinds=_HELD_OUT, remedy=_VALIDATE)
_SIZES = _shown("slice-scores", "sets-sizes", kinds=_HELD_OUT, remedy=_VALIDATE)
_CALIBRATION = _shown("smooth-calibration", "calibration-measures", "calibration", kinds=_HELD_OUT, remedy=_VALIDATE)
_BENEFIT = _shown("decision-curves", kinds=_HELD_OUT, remedy=_VALIDATE)
_SUBGROUPS = _shown("subgroups", kinds=_HELD_OUT, remedy=_VALIDATE)
CENTRES = _shown("sets-staging", remedy="With several centres, make each a test set (Validate page).")
_COX = _shown("cox-table", remedy="Add the Cox table (sp.CoxQuestion).")
FORKS = _shown("forks", kinds=("stability",), remedy=_STABILITY)
SENSITIVITY = _shown("sensitivity", remedy="Vary the handling of the data (sp.fork_sensitivity).")
_WRITE = "Write this."

REQUIREMENTS = (
    Requirement("1", "A title that names the kind of study, the patients and the outcome", authors="Retitle it."),
    Requirement("2", "An abstract, which has a checklist of its own", authors=_WRITE),
    Requirement("3a", "The clinical problem, earlier models, and why another is needed", authors=_WRITE),
    Requirement("3b", "For whom the model is meant, who will use it, and when in their care", authors=_WRITE),
    Requirement("3c", "What is known of unequal health among social or demographic groups", authors=_WRITE),
    Requirement("4", "The aims: to build a model, to test one, or both", authors=_WRITE),
    Requirement("5a", "Where each data set came from", (_COHORT,), "Give the design, and whom the data stand for."),
    Requirement("5b", "When patients entered, and when follow-up closed", (DATES,), "Give the protocol's own dates."),
    Requirement("6a", "The level of care, and the centres and their places", authors=_WRITE),
    Requirement("6b", "Who could take part", (_FLOW,), "Give the criteria that were applied before the data file."),
    Requirement("6c", "Treatments, and their part in the model", (_COHORT, _MAP), "Describe the treatments."),
    Requirement("7", "Cleaning and checking of the data", (_MAP,), "Say how the data were checked, in all groups."),
    Requirement("8a", "The outcome and its horizon", (_COHORT,), "Say why this one, and how it was ascertained."),
    Requirement("8b", "Who judged the outcome, if it took judgement", authors=_WRITE),
    Requirement("8c", "Whether the outcome was judged blind", authors=_WRITE),
    Requirement("9a", "How the candidate predictors were picked", (_COHORT,), "Say why these."),
    Requirement("9b", "What each predictor is, and its timing", (_COHORT, _MAP), "Say how each was measured."),
    Requirement("9c", "Who judged the predictors, if they took judgement", authors=_WRITE),
    Requirement("10", "Why this many patients, and whether they suffice", authors=_WRITE),
    Requirement("11", "What was done about gaps", (_MAP, _GAPS, SENSITIVITY), "Say why any data were left out."),
    Requirement("12a", "Which patients built the model and which tested it", (_VALIDATION,)),
    Requirement("12b", "The form in which predictors entered", (_MAP,)),
    Requirement("12c", "The model, its building and internal validation", (_MAP, _VALIDATION), "Say why this model."),
    Requirement("12d", "How differences among centres were dealt with", authors="Write this, or say there was one."),
    Requirement("12e", "The measures and plots of performance", (_VALIDATION,), "Say why these."),
    Requirement("12f", "How the model was revised after testing", moot="survpath revises no model on test patients."),
    Requirement("12g", "How the tested predictions were worked out", (_VALIDATION, _CODE)),
    Requirement("13", "Any rebalancing of the outcome's classes", moot="survpath does none."),
    Requirement("14", "What was done to make the model fair", (_SUBGROUPS,), _WRITE, only_helps=True),
    Requirement("15", "What the model gives, and how its groups were formed", (_MAP, _NODES)),
    Requirement(
        "16", "How the test data differ from those that built it", (_BY_SET,), "Compare settings and criteria."
    ),
    Requirement("17", "Ethical approval and consent", authors=_WRITE),
    Requirement("18a", "Who paid, and what part they took", authors=_WRITE),
    Requirement("18b", "The authors' competing interests", authors=_WRITE),
    Requirement("18c", "Where the protocol is, if there is one", authors=_WRITE),
    Requirement("18d", "Whether and where the study was registered", authors=_WRITE),
    Requirement("18e", "How others can get the data", authors=_WRITE),
    Requirement("18f", "How others can get the code", (_CODE,), "Say where it will be kept."),
    Requirement("19", "Any part that patients or the public took", authors=_WRITE),
    Requirement(
        "20a",
        "The flow of patients, with their events and follow-up",
        (_FLOW, _FOLLOW_UP),
        with_tests="Add the test patients' follow-up.",
    ),
    Requirement("20b", "What the patients were like", (_BASELINE, _GAPS), "Note differences among demographic groups."),
    Requirement("20c", "The test patients beside those who built the model", (_BY_SET, _OUTCOME_BY_SET)),
    Requirement("21", "Patients and events in each analysis", (_NODES, _SIZES, _COX)),
    Requirement("22", "The whole model, for others to use", (_MODEL, _NODES), "Attach the saved map, with its terms."),
    Requirement(
        "23a", "Performance with intervals, overall and in subgroups", (_SCORES, _CALIBRATION, _BENEFIT, _SUBGROUPS)
    ),
    Requirement("23b", "How performance varied among centres", (CENTRES,), "Say whether the sets are centres."),
    Requirement("24", "The revised model and its performance", moot="survpath revises no model on test patients."),
    Requirement("25", "What the results mean, for fairness too, beside earlier work", authors=_WRITE),
    Requirement("26", "The limits of the study, and their effect", (FORKS, SENSITIVITY), _WRITE, only_helps=True),
    Requirement("27a", "What users should do about poor or absent values", authors=_WRITE),
    Requirement("27b", "What users must do and know", authors=_WRITE),
    Requirement("27c", "What research should come next", authors=_WRITE),
)
