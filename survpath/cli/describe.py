"""`survpath describe` and `survpath cox`: the tables that a paper gives beside its map."""

from pathlib import Path
from typing import Annotated

from typer import Option

from survpath.cli.compare import print_answers, save_answers, wanted_formats
from survpath.cli.figures import page_options
from survpath.cli.number_options import number_option
from survpath.cli.numbers import about, numbers
from survpath.cli.options import AsJson, Source, comma_list, fit_map, supplied_by
from survpath.cli.output import show, show_json, waiting
from survpath.compare.follow_up import follow_up
from survpath.paths.base import Map
from survpath.report.document.answers import Answer, answer_of
from survpath.report.exhibits.cohort import cohort_exhibits
from survpath.report.exhibits.patient_flow import map_stages
from survpath.report.export import FigureOptions
from survpath.report.questions import CoxQuestion

_Folder = Annotated[Path | None, Option("--output", "-o", help="Save the figures and tables in this folder.")]
_Formats = Annotated[list[str] | None, Option(help="The files' formats, as for compare. Default: pdf,csv.")]
_Columns = list[str] | None


@supplied_by(fit_map, "model")
@supplied_by(page_options, "options")
def describe(
    model: Map,
    options: FigureOptions,
    source: Source,
    as_json: AsJson = False,
    output: _Folder = None,
    format: _Formats = None,
) -> None:
    """Account for a map's patients: their flow, their gaps, and how completely they were followed."""
    wanted = wanted_formats(format)
    answer = Answer("Patients", follow_up(model).finding, model.phrases.cautions, cohort_exhibits(model))
    if output:
        save_answers([answer], output, wanted, options, source)
    stages = map_stages(model)
    if as_json:
        tables = {key: table for key, table in model.tables.items() if key in answer.exhibits}
        show_json({**about(model), "finding": answer.finding, "flow": stages, "tables": tables})
        return
    for stage in stages:
        for lines, indent in ((stage.leaving_lines, "  − "), (stage.joining_lines, "  + "), (stage.lines, "")):
            if lines:
                show(f"{indent}{'; '.join(lines)}")
    show("")
    print_answers([answer])


@supplied_by(fit_map, "model")
@supplied_by(page_options, "options")
def cox(
    model: Map,
    options: FigureOptions,
    source: Source,
    as_json: AsJson = False,
    at_slice: Annotated[int | None, number_option(help="The slice to model. Default: 1.", whole=True, min=1)] = None,
    columns: Annotated[_Columns, Option(help="The columns to model, treatments too. Default: the variables.")] = None,
    cut: Annotated[bool, Option("--cut", help="Enter the variables as the map cuts them.")] = False,
    per_doubling: Annotated[_Columns, Option(help="Skewed amounts to enter by their logarithm.")] = None,
    complete_cases: Annotated[bool, Option("--complete-cases", help="Leave out patients with any gap.")] = False,
    output: _Folder = None,
    format: _Formats = None,
) -> None:
    """Fit univariable and multivariable Cox models at one slice, and check proportional hazards."""
    wanted = wanted_formats(format)
    question = CoxQuestion.checked(
        slice=at_slice or 1,
        variables=comma_list(columns) or (),
        cut=cut,
        per_doubling=comma_list(per_doubling) or (),
        complete_cases=complete_cases,
    )
    with waiting("Fitting the Cox models"):
        result = question.answer(model)
    answers = [answer_of(result, model)]
    if output:
        save_answers(answers, output, wanted, options, source)
    if as_json:
        show_json({**about(model), "results": [numbers(result)]})
    else:
        print_answers(answers)
