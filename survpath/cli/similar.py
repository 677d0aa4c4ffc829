"""`survpath similar`."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pandas as pd
from typer import Option

from survpath.cli.compare import print_answers
from survpath.cli.figures import ENDINGS, curve_options, figure_file
from survpath.cli.number_options import number_option
from survpath.cli.numbers import about_cohort
from survpath.cli.options import (
    AsJson,
    Horizon,
    MissedVisit,
    Period,
    Scheduler,
    Source,
    Window,
    Workers,
    comma_list,
    example_named,
    named_values,
    patient_with,
    read_cohort,
    supplied_by,
)
from survpath.cli.output import ending, show, show_json, show_table, waiting, with_bar, write_file
from survpath.cohort.chances import alive_curve, group_chances
from survpath.cohort.cohort import Cohort
from survpath.cohort.group import Group
from survpath.cohort.patient import cohort_patient, out_of_range, typed_patient
from survpath.cohort.reading.files import open_sheets
from survpath.errors import DataError
from survpath.report.document.answers import Answer
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.similar import similar_cautions, similar_exhibits, similar_finding
from survpath.report.exhibits.similar_ranking import ranking_exhibits
from survpath.report.exhibits.similar_weights import weight_exhibits
from survpath.report.export import FIGURE_FORMATS, TABLE_FORMATS, FigureOptions, export
from survpath.similar.model import SimilarPatients
from survpath.similar.neighbours import Neighbours
from survpath.similar.ranking import Ranking, rank_measures
from survpath.similar.settings import METHODS


class _Output(NamedTuple):
    """What to print, the same as numbers for --json, and what --output and --figure write."""

    answer: Answer | None
    numbers: dict[str, Any]
    table: Exhibit
    chart: Callable[[], Exhibit] | None


def search(
    source: Source,
    method: Annotated[str | None, Option(help=f"{', '.join(METHODS)}. Default: cox.")] = None,
    period: Period = None,
    slices: Annotated[
        int | None, number_option(help="The latest slice to search. Default: any that is well filled.", whole=True)
    ] = None,
    horizon: Horizon = None,
    window: Window = None,
    gaps: MissedVisit = None,
    weights: Annotated[list[str] | None, Option(help="Factors on the learned weights, such as AFP=2,Age=0.")] = None,
    skip_unknown: Annotated[bool, Option(help="Leave out what the patient lacks, or use the paper's rule.")] = True,
    until: Annotated[
        float | None, number_option(help="The day up to which kernel and stsm measure survival.", duration="days")
    ] = None,
    smoothing: Annotated[
        float | None, number_option(help="How strongly STSM's cutoffs are drawn to the median. Default: 2.")
    ] = None,
    survival_weights: Annotated[
        bool, Option("--survival-weights", help="Multiply the factors by the survival weights.")
    ] = False,
    min_weight: Annotated[
        float | None, number_option(help="Keep the variables of at least this survival weight.")
    ] = None,
    max_variables: Annotated[
        int | None, number_option(help="Keep this many variables, by survival weight.", whole=True)
    ] = None,
) -> SimilarPatients:
    given = {**locals(), "weights": named_values(comma_list(weights) or [], "--weights")}
    example = example_named(source)
    settings: dict[str, Any] = {key: example.settings[key] for key in ("period", "horizon")} if example else {}
    for name in signature(SimilarPatients).parameters:
        if given.get(name) is not None:
            settings[name] = given[name]
    return SimilarPatients(**settings)


@supplied_by(read_cohort, "cohort")
@supplied_by(search, "model")
@supplied_by(curve_options, "drawn_with")
def similar(
    drawn_with: FigureOptions,
    cohort: Cohort,
    model: SimilarPatients,
    source: Source,
    as_json: AsJson = False,
    patient: Annotated[str | None, Option(help="The id of a patient of the cohort.")] = None,
    visits: Annotated[
        int | None, number_option(help="With --patient, use their first so many visits. Default: all.", whole=True)
    ] = None,
    values: Annotated[list[str] | None, Option(help="A new patient, such as AFP=400,Age=61.")] = None,
    new: Annotated[Path | None, Option(help="A file of one new patient's visits.")] = None,
    queries: Annotated[Path | None, Option(help="A file of many patients: a row each, or visits with an id.")] = None,
    k: Annotated[
        int | None, number_option("--k", "-k", help="How many neighbours. Default: 100; with --rank, 50.", whole=True)
    ] = None,
    slice: Annotated[
        int | None, number_option(help="Search this slice. Default: the one of the latest visit.", whole=True)
    ] = None,
    identical: Annotated[bool, Option("--identical", help="List the identical cases instead.")] = False,
    identical_in: Annotated[list[str] | None, Option(help="List the cases identical in these variables.")] = None,
    area: Annotated[str | None, Option(help="With no patient: the variable whose STSM curves are shown.")] = None,
    rank: Annotated[bool, Option("--rank", help="Rank the five measures on held-out patients.")] = False,
    folds: Annotated[int | None, number_option(help="With --rank, folds of patients. Default: 5.", whole=True)] = None,
    repeats: Annotated[
        int | None, number_option(help="With --rank, how often to deal them. Default: 2.", whole=True)
    ] = None,
    seed: Annotated[
        int | None,
        number_option(help="With --rank, the seed for the folds and the resampling. Default: 0.", whole=True),
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the main table: .csv, .xlsx or .docx.")] = None,
    figure: Annotated[Path | None, Option(help=f"Draw the main figure: {ENDINGS}.")] = None,
) -> None:
    """Find the patients most like a given one.

    Give at most one of --patient, --values, --new, --queries and --rank. With none, it prints the weights.
    """
    one = [patient is not None, bool(values), new is not None]
    if sum(one) + (queries is not None) + rank > 1:
        raise DataError("Give only one of --patient, --values, --new, --queries and --rank.")
    needs = {
        "--visits needs --patient.": visits is not None and patient is None,
        "Identical cases need --patient, --values or --new.": (identical or identical_in) and not any(one),
        "--folds, --repeats and --seed need --rank.": (folds, repeats, seed) != (None, None, None) and not rank,
        "--workers and --scheduler need --rank.": (workers, scheduler) != (None, None) and not rank,
        "--area goes with the weights, so give no patient.": area and (any(one) or queries or rank),
        "--queries gives a table and no figure. Leave out --figure.": queries and figure,
    }
    if unmet := [message for message, applies in needs.items() if applies]:
        raise DataError(unmet[0])
    table_kind = ending(output, "--output", TABLE_FORMATS) if output else ""
    if figure:
        ending(figure, "--figure", FIGURE_FORMATS)

    asked = _patient(cohort, model, patient, visits, values, new)
    # A patient of the cohort is left out of the fit too, so that their own outcome shapes no weight.
    others = None
    if asked and patient:
        others = cohort.visits["id"].to_numpy()[cohort.first_row[:-1]] != asked.visits["id"][0]
    with waiting("Learning the weights"):
        model.fit(cohort, others)
    nearest = 100 if k is None else k
    if queries:
        with waiting("Searching"):
            found = _of_queries(model.query(_read(queries, cohort), nearest, slice=slice))
    elif asked:
        result = model.neighbours(asked, nearest, slice=slice, identical=comma_list(identical_in) or identical)
        found = _of_patient(result, asked)
    elif rank:
        work = partial(rank_measures, model, k, folds, repeats, seed, workers=workers, scheduler=scheduler)
        found = _of_ranking(with_bar("Ranking", work))
    else:
        found = _of_weights(model, 1 if slice is None else slice, area)

    files = {}
    if output:
        files[output] = export(found.table, table_kind)
    if figure and found.chart:
        files[figure] = figure_file(found.chart(), figure, "--figure", drawn_with)
    given = new or queries
    for path, content in files.items():
        if given and path.exists() and path.samefile(given):
            raise DataError(f"{path} is the file of patients. Choose another name for the output.")
        write_file(path, content, source)
    if as_json:
        words: dict[str, Any] = {"cautions": model.phrases.cautions}
        if found.answer:
            words = {"finding": found.answer.finding, "cautions": found.answer.cautions}
        show_json({**about_cohort(cohort), "settings": model.settings, **words, **found.numbers})
    elif found.answer:
        print_answers([found.answer])
    elif not output:
        show("".join(f"! {caution}\n" for caution in model.phrases.cautions))
        show_table(found.numbers["neighbours"].round({"distance": 4}))


def _of_queries(neighbours: pd.DataFrame) -> _Output:
    """A plain DataFrame, as it may have millions of rows, and a file keeps every digit of a distance."""
    return _Output(None, {"neighbours": neighbours}, Exhibit("Similar patients", neighbours), None)


def _of_patient(result: Neighbours, patient: Cohort) -> _Output:
    exhibits = similar_exhibits(result)
    cautions = [*similar_cautions(result), *patient.notes, *map(str, out_of_range(result.group.cohort, patient))]
    answer = Answer(result.group.name, similar_finding(result), cautions, exhibits)
    return _Output(answer, _numbers(result), exhibits["matches"](), exhibits["similar-curves"])


def _of_ranking(ranking: Ranking) -> _Output:
    exhibits = ranking_exhibits(ranking)
    answer = Answer("Measures of similarity", ranking.finding, [ranking.design, *ranking.cautions], exhibits)
    numbers = {"plan": ranking.plan, "scores": ranking.table}
    return _Output(answer, numbers, exhibits["measure-scores"](), exhibits["measures"])


def _of_weights(model: SimilarPatients, slice: int, variable: str | None) -> _Output:
    exhibits = weight_exhibits(model, slice, variable)
    area = exhibits["area"]()
    answer = Answer(METHODS[model.settings.method], f"{area.title}. {area.caption}", model.phrases.cautions, exhibits)
    numbers = {"weights": model.weights(slice).reset_index(), "notes": model.notes(slice)}
    if model.settings.method == "cox":
        numbers["coefficients"] = model.coefficients(slice)
    return _Output(answer, numbers, exhibits["weights"](), exhibits["area" if variable else "weight-shares"])


def _patient(
    cohort: Cohort,
    model: SimilarPatients,
    id: str | None,
    visits: int | None,
    values: list[str] | None,
    new: Path | None,
) -> Cohort | None:
    if id is not None:
        return cohort_patient(cohort, id, visits)
    if values:
        return patient_with(values, cohort)
    return typed_patient(cohort, _read(new, cohort), period=model.settings.period) if new else None


def _read(path: Path, cohort: Cohort) -> pd.DataFrame:
    """The first sheet, with its rows under the numbers that the file gives them."""
    names = {*cohort.variables, *(cohort.label(name).text for name in cohort.variables)}
    return next(iter(open_sheets(path, path.name)(None, frozenset(names)).values())).cells


def _numbers(result: Neighbours) -> dict[str, Any]:
    def outlook(group: Group) -> dict[str, Any]:
        curve, shown = alive_curve(group), not group.is_small
        survival = curve.estimate_at(result.settings.horizon)._asdict() if shown else None
        median = curve.median if shown else None
        figures = {"n": curve.n, "events": curve.n_events, "median": median, "survival": survival}
        if group.cohort.endpoint.competing:
            figures["by_cause"] = dict(group_chances(group, result.settings.horizon).by_cause) if shown else None
        return figures

    return {
        **{name: getattr(result, name) for name in ("slice", "reached", "remoteness", "is_far", "tied_out", "notes")},
        "similar": outlook(result.group),
        "everyone": outlook(result.everyone),
        "neighbours": result.table,
        "explanation": result.explanation,
        "treatments": result.treatments,
    }
