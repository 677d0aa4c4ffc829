"""The report as a page, as a Word file, or as its checklist alone. None holds a patient's row or id."""

from collections.abc import Sequence
from functools import partial

from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.document.check_answers import Check
from survpath.report.document.completing import Step, missing_steps, run_steps, usual_checks
from survpath.report.document.composing import composed
from survpath.report.document.contents import Contents
from survpath.report.document.html import to_html
from survpath.report.document.word import to_word
from survpath.report.exhibits.base import Exhibit
from survpath.report.questions import Question, with_usual_cox
from survpath.resampling.runner import Progress

REPORT_FORMATS = ("html", "htm", "docx")


def html_report(
    model: Map,
    questions: Sequence[Question] = (),
    *,
    checks: Sequence[Check] = (),
    source: str = "",
    cox: bool = True,
    complete: bool = False,
    progress: Progress | None = None,
) -> str:
    """A map and the answers to some questions, with their methods, a checklist and the Python that reproduces them.

    Parameters
    ----------
    checks
        Results that get a section each: this map's validations, stability and sensitivity, and those of
        `rank_measures`, `check_calibration` and `regressor_study` on its cohort.
    source
        The Python expression that loads the cohort, such as 'sp.load("hcc")'. It is printed, never run.
    cox
        Unless a question is a `CoxQuestion`, add the Cox table of the first slice.
    complete
        Also work out the checks that a paper needs and that were not given: cross-validation, the stability and
        sensitivity of the forks, and any test sets.
    progress
        Called with the steps done and their total.
    """
    return _report("html", contents_of(model, questions, checks, cox=cox), source, complete, progress).decode()


def word_report(
    model: Map,
    questions: Sequence[Question] = (),
    *,
    checks: Sequence[Check] = (),
    source: str = "",
    cox: bool = True,
    complete: bool = False,
    progress: Progress | None = None,
) -> bytes:
    """The report of `html_report`, with the same arguments, as the bytes of a Word manuscript (.docx)."""
    return _report("docx", contents_of(model, questions, checks, cox=cox), source, complete, progress)


def tripod_checklist(
    model: Map,
    questions: Sequence[Question] = (),
    *,
    checks: Sequence[Check] = (),
    cox: bool = True,
    complete: bool = False,
) -> Exhibit:
    """A table of the TRIPOD+AI items, and where the report with the same arguments meets each."""
    contents = contents_of(model, questions, checks, cox=cox)
    if complete:
        run_steps(missing_steps(contents, usual_checks(model)), None)
    return composed(contents).checklist.exhibit


def contents_of(
    model: Map, questions: Sequence[Question], checks: Sequence[Check] = (), *, cox: bool = True
) -> Contents:
    questions = [questions] if isinstance(questions, Question) else list(questions)
    if not all(isinstance(question, Question) for question in questions):
        raise DataError("A report takes a list of questions, such as [CompareQuestion(groups=['1A', '1B'])].")
    if not isinstance(checks, Sequence) or not all(isinstance(check, Check) for check in checks):
        raise DataError("`checks` takes a list of results, such as [cross_validate(model), fork_stability(model)].")
    contents = Contents(model)
    for question in with_usual_cox(questions) if cox else questions:
        contents.add_question(question)
    for check in checks:
        contents.add_check(check)
    return contents


def written(contents: Contents, file_format: str, source: str, progress: Progress | None = None) -> bytes:
    """In one of `REPORT_FORMATS`."""
    document = composed(contents, source)
    return to_word(document, progress) if file_format == "docx" else to_html(document, progress).encode()


def writing_step(contents: Contents, file_format: str, source: str) -> Step:
    """The last step, whose result is the file."""
    return Step("Writing the report", partial(written, contents, file_format, source))


def _report(file_format: str, contents: Contents, source: str, complete: bool, progress: Progress | None) -> bytes:
    steps = missing_steps(contents, usual_checks(contents.model)) if complete else []
    file: bytes = run_steps([*steps, writing_step(contents, file_format, source)], progress)[-1]
    return file
