"""A check on unseen patients as a section of a report: its exhibits, and the Python that repeats it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from survpath.cohort.chances import with_all_causes
from survpath.cohort.cohort import Cohort
from survpath.cohort.endpoint import Endpoint
from survpath.prognosis.calibration import Calibration
from survpath.prognosis.study import USUAL, RegressorStudy
from survpath.report.document.answers import Answer
from survpath.report.document.python_lines import Code, call
from survpath.report.document.sets_answers import sets_call
from survpath.report.exhibits.prognosis import calibration_answer, study_answer
from survpath.report.exhibits.sensitivity import sensitivity_exhibits
from survpath.report.exhibits.sets import sets_exhibits
from survpath.report.exhibits.similar_ranking import ranking_exhibits
from survpath.report.exhibits.validation import stability_exhibits, validation_exhibits
from survpath.similar.ranking import Ranking
from survpath.validate.results import Validation
from survpath.validate.sensitivity import Sensitivity
from survpath.validate.sets_results import SetsValidation
from survpath.validate.stability import Stability

Check = Validation | SetsValidation | Stability | Sensitivity | Ranking | Calibration | RegressorStudy
CHECK_TITLES = {
    "cross": "Cross-validation",
    "sets": "Derivation and test sets",
    "later": "Validation on later years",
    "external": "Validation on another cohort",
    "stability": "Stability of the forks",
    "sensitivity": "Sensitivity of the forks",
    "measures": "Check of similar patients",
    "ranges": "Check of length of survival",
    "regressors_random": "Regressors for length of survival, from a random visit",
    "regressors_last": "Regressors for length of survival, from the last visit",
}
_FUNCTIONS = {"cross": "sp.cross_validate", "later": "sp.validate_later", "external": "sp.validate_external"}
_MODEL, _COHORT = Code("model"), Code("cohort")


def check_title(kind: str, endpoint: Endpoint) -> str:
    """One of `CHECK_TITLES`, in the endpoint's words."""
    return CHECK_TITLES[kind].replace("length of survival", f"length of {with_all_causes(endpoint).survival}")


def check_kind(result: Check) -> str:
    """A key of `CHECK_TITLES`."""
    match result:
        case Validation():
            return result.kind
        case SetsValidation():
            return "sets"
        case Stability():
            return "stability"
        case Sensitivity():
            return "sensitivity"
        case Ranking():
            return "measures"
        case Calibration():
            return "ranges"
        case RegressorStudy():
            return f"regressors_{result.plan.reference}"


def check_answer(result: Check, cohort: Cohort) -> Answer:
    title = check_title(check_kind(result), cohort.endpoint)
    match result:
        case Validation():
            # Of the calibration charts only the subject's: the table has the other models'.
            others = {f"calibration-{rank}" for rank in range(1, len(result.models))}
            exhibits = {key: build for key, build in validation_exhibits(result).items() if key not in others}
            return Answer(title, f"{result.finding} {result.design}", list(result.cautions), exhibits)
        case SetsValidation():
            return Answer(title, f"{result.finding} {result.design}", list(result.cautions), sets_exhibits(result))
        case Stability():
            return Answer(title, result.finding, list(result.cautions), stability_exhibits(result))
        case Sensitivity():
            verdicts = {"sensitivity": sensitivity_exhibits(result)["sensitivity"]}
            return Answer(title, result.finding, list(result.cautions), verdicts)
        case Ranking():
            return Answer(title, f"{result.finding} {result.design}", list(result.cautions), ranking_exhibits(result))
    own = calibration_answer(result, cohort) if isinstance(result, Calibration) else study_answer(result, cohort)
    return Answer(title, own.finding, own.cautions, own.exhibits)


def check_lines(results: Sequence[Check]) -> str:
    """What follows the recipe of `cohort` and `model`."""
    lines = []
    seen: Counter[str] = Counter()
    for result in results:
        kind = check_kind(result)
        seen[kind] += 1
        name = kind if seen[kind] == 1 else f"{kind}_{seen[kind]}"
        lines.append(f"{name} = {_repeated(result)}")
        match result:
            case Calibration():
                lines.append(f"print({name}.overall)")
            case RegressorStudy():
                lines.append(f"print({name}.best)")
            case _:
                lines.append(f"print({name}.table)")
    return "".join(f"\n{line}" for line in lines)


def _repeated(result: Check) -> str:
    if isinstance(result, Calibration):
        options = {"horizon": result.horizon, "seed": result.seed, "representation": result.representation}
        return call("sp.check_calibration", _COHORT, **options)
    if isinstance(result, SetsValidation):
        return sets_call(result)
    plan: dict[str, Any] = result.plan.model_dump(mode="json")
    match result:
        case Stability():
            return call("sp.fork_stability", _MODEL, **plan)
        case Sensitivity():
            return call("sp.fork_sensitivity", _MODEL, periods=plan["periods"])
        case Ranking():
            search = Code(f"{call('sp.SimilarPatients', **result.settings)}.fit(cohort)")
            return call(
                "sp.rank_measures",
                search,
                **result.plan.model_dump(exclude={"forest", "staging", "subgroups", "in_full"}),
            )
        case RegressorStudy():
            tried = list(dict.fromkeys(each.representation for each in result.errors))
            if set(tried) != set(USUAL):
                plan["representations"] = tried
            return call("sp.regressor_study", _COHORT, **plan)
    if result.kind != "external":
        return call(_FUNCTIONS[result.kind], _MODEL, **plan)
    plan = {name: value for name, value in plan.items() if value or name not in ("staging", "columns")}
    prognosis = Code(f"{call('sp.LengthOfSurvival', result.horizon)}.fit(cohort)")
    if "prognosis" in result.models and result.subject != "prognosis":
        plan["prognosis"] = prognosis
    subject = prognosis if result.subject == "prognosis" else _MODEL
    return call(_FUNCTIONS[result.kind], subject, Code(result.source or "sp.load(...)"), **plan)
