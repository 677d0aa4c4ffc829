"""`survpath validate`."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from survpath.cli.compare import print_answers
from survpath.cli.number_options import number_option
from survpath.cli.numbers import about, about_cohort, counted_as
from survpath.cli.options import (
    AsJson,
    Request,
    Scheduler,
    Source,
    Workers,
    comma_list,
    fit_map,
    loading_line,
    request_for,
    supplied_by,
)
from survpath.cli.other_cohorts import read_matches, read_other
from survpath.cli.output import ending, show_json, waiting, with_bar, write_file
from survpath.cli.questions import typed_days
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.frozen import load_map
from survpath.prognosis.model import LengthOfSurvival, load_prognosis
from survpath.report.document.check_answers import check_answer
from survpath.report.document.reports import REPORT_FORMATS, contents_of, written
from survpath.stats.kaplan_meier import Estimate
from survpath.validate.cross import cross_validate
from survpath.validate.external import validate_external
from survpath.validate.later import validate_later
from survpath.validate.results import Validation
from survpath.validate.sensitivity import Sensitivity, fork_sensitivity
from survpath.validate.sets import validate_sets
from survpath.validate.sets_results import SetsValidation
from survpath.validate.stability import Stability, fork_stability

_Check = Validation | SetsValidation | Stability | Sensitivity


@supplied_by(fit_map, "fitted", later=True)
def validate(
    fitted: Callable[[], Map],
    context: Context,
    source: Source,
    as_json: AsJson = False,
    folds: Annotated[int | None, number_option(help="Folds of patients. Default: 5.", whole=True)] = None,
    repeats: Annotated[int | None, number_option(help="How often to deal the folds. Default: 2.", whole=True)] = None,
    seed: Annotated[
        int | None, number_option(help="The seed for the folds and the resampling. Default: 0.", whole=True)
    ] = None,
    forest: Annotated[bool, Option("--forest", help="Add a random survival forest, which is slow.")] = False,
    staging: Annotated[list[str] | None, Option(help="A staging column to score beside the maps; up to three.")] = None,
    subgroups: Annotated[
        list[str] | None, Option(help="Also score within this column's groups; up to six. Default: sex and age.")
    ] = None,
    in_full: Annotated[
        bool, Option("--in-full", help="Test every patient of a large cohort, in every repeat.")
    ] = False,
    later: Annotated[bool, Option("--later", help="Also fit on the earlier years and test on the later.")] = False,
    split: Annotated[str | None, Option(help="The date on which the later years start, such as 2017-01-01.")] = None,
    stability: Annotated[bool, Option("--stability", help="Also test the forks and cutoffs by bootstrap.")] = False,
    refits: Annotated[
        int | None, number_option(help="Bootstrap samples for --stability. Default: 200.", whole=True)
    ] = None,
    sensitivity: Annotated[
        bool, Option("--sensitivity", help="Also try the forks with other periods and handlings of gaps.")
    ] = False,
    other_periods: Annotated[
        list[str] | None, Option(help="The periods for --sensitivity: days, or such as '2 months, 6 months'.")
    ] = None,
    saved_map: Annotated[Path | None, Option("--map", help="Test this saved map on the data, and fit none.")] = None,
    saved_prognosis: Annotated[
        Path | None, Option("--prognosis", help="Test this saved prognosis on the data, alone or beside --map.")
    ] = None,
    save_prognosis: Annotated[
        Path | None, Option(help="Also save the prognosis of all the patients as JSON, which holds none of them.")
    ] = None,
    test_on: Annotated[
        list[str] | None,
        Option(help="A further test cohort: a study, an example, or a file that takes the same options."),
    ] = None,
    match: Annotated[
        list[str] | None,
        Option(help="A column's name in every test cohort, such as 'Size=size_cm*10'; 'AFP=' if it has none."),
    ] = None,
    match_level: Annotated[
        list[str] | None, Option(help="What a test cohort's level means, such as Sex:F=Female.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write a report: .html or .docx.")] = None,
) -> None:
    """Measure how well the maps and the prognosis predict patients that they have not seen.

    It cross-validates, unless --map or --prognosis is given. With test sets or --test-on, it scores every set.
    """
    file_format = ending(output, "--output", REPORT_FORMATS) if output else ""
    if save_prognosis:
        ending(save_prognosis, "--save-prognosis", ("json",))
    results: list[_Check]
    where: dict[str, Any] = {"workers": workers, "scheduler": scheduler}
    stages, columns = comma_list(staging) or (), read_matches(match or (), match_level or ())
    within = comma_list(subgroups) or None
    if columns and not (test_on or saved_map or saved_prognosis):
        raise DataError("--match and --match-level need --test-on, --map or --prognosis.")
    if saved_map or saved_prognosis:
        _refuse_beside_saved(context, "map" if saved_map else "prognosis")
        prognosis = load_prognosis(saved_prognosis) if saved_prognosis else None
        saved = {"model": load_map(saved_map), "prognosis": prognosis} if saved_map else {"model": prognosis}
        cohort = Request.among(context.params).load()
        asked = {"cohort": cohort, "seed": seed, "staging": stages, "subgroups": within, "columns": columns}
        results = [with_bar("Scoring", partial(validate_external, **asked | where | saved))]
        head = about_cohort(cohort)
    else:
        model = fitted()
        cohort = model.cohort
        if save_prognosis:
            with waiting("Fitting the prognosis"):
                text = LengthOfSurvival(model.settings.horizon).fit(cohort).to_json()
            write_file(save_prognosis, text.encode(), source)
        options: dict[str, Any] = {"forest": forest, "staging": stages, "subgroups": within, **where}
        work: dict[str, Callable[..., _Check]] = {
            "Cross-validating": partial(cross_validate, model, folds, repeats, seed, in_full=in_full, **options)
        }
        if cohort.sets or test_on:
            if not (forest or in_full):  # the sets' result has the same cross-validation
                work.clear()
            others = {Path(given).stem: read_other(given, Request.among(context.params)) for given in test_on or ()}
            if len(others) < len(test_on or ()):
                raise DataError("Two of the cohorts of --test-on have the same name. Rename one.")
            work["Scoring every set"] = partial(
                validate_sets,
                model,
                staging=stages,
                subgroups=within,
                others={name: other for name, (other, _) in others.items()},
                sources={name: line for name, (_, line) in others.items()},
                columns=dict.fromkeys(others, columns),
                seed=seed,
                folds=folds,
                repeats=repeats,
                **where,
            )
        if later or split:
            work["Testing on later years"] = partial(validate_later, model, split, seed, **options)
        if stability or refits:
            work["Refitting"] = partial(fork_stability, model, refits, seed, **where)
        if sensitivity or other_periods:
            work["Trying other choices"] = partial(
                fork_sensitivity, model, typed_days(other_periods, "--other-periods")
            )
        # The quick ones first, so that a mistake in them costs no wait.
        finished = {title: with_bar(title, work[title]) for title in reversed(work)}
        results = [finished[title] for title in work]
        head = about(model)
        if output:
            with waiting("Making the report"):
                page = written(contents_of(model, [], results), file_format, loading_line(context.params))
            write_file(output, page, source)
    if as_json:
        show_json({**head, "results": [_numbers(result) for result in results]})
    else:
        print_answers([check_answer(result, cohort) for result in results])


def _refuse_beside_saved(context: Context, what: str) -> None:
    allowed = {*signature(request_for).parameters, "as_json", "seed", "workers", "scheduler"}
    allowed |= {"saved_map", "saved_prognosis", "subgroups", "staging", "match", "match_level"}
    for option in context.command.params:
        if option.name in allowed:
            continue
        # An option that is left out may be None, False or empty.
        if (context.params[option.name] or None) != (option.default or None):
            raise DataError(
                f"--{what} tests a saved {what} as it is, so {option.opts[0]} does not apply. Leave one out."
            )


def _numbers(result: _Check) -> dict[str, Any]:
    words = {"finding": result.finding, "cautions": result.cautions, "plan": result.plan}
    if isinstance(result, SetsValidation):
        scores = {name: _numbers(each) for name, each in result.scores.items()}
        found = {"design": result.design, "shared": result.shared, "problems": result.problems, "sets": scores}
        return {"kind": "sets", **words, **found, "differences": result.difference_table}
    if isinstance(result, Sensitivity):
        return {"kind": "sensitivity", **words, "variants": result.variants, "trials": result.table}
    if isinstance(result, Stability):
        forks = [{**fork.model_dump(), "grade": fork.grade} for fork in result.forks]
        cutoffs = {name: each.cutoff._asdict() for name, each in result.cutoffs.items()}
        return {"kind": "stability", **words, "refits": result.refits, "forks": forks, "cutoffs": cutoffs}
    return {
        **result.model_dump(include={"kind", "design", "models", "subject"}),
        "sizes": [counted_as(size, result.endpoint) for size in result.sizes],
        **words,
        "scores": result.table,
        "leads": _by_model(result.leads),
        "differences": result.difference_table,
        "calibration": result.calibration,
        "calibration_measures": result.calibration_measures,
        "smooth_calibration": result.smooth_calibration,
        "decision_curves": result.decision_curves,
        "subgroups": [
            counted_as(group, result.endpoint) | {"c": _by_model(group.c), "ratio": _by_model(group.ratio)}
            for group in result.subgroups
        ],
        "horizon_scores": [each.model_dump(exclude={"auc"}) | each.auc._asdict() for each in result.horizon_scores],
    }


def _by_model(estimates: dict[str, Estimate]) -> dict[str, dict[str, float]]:
    return {model: estimate._asdict() for model, estimate in estimates.items()}
