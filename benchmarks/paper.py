"""The whole paper in Word, against one fit of the plain implementation. Run `python -m benchmarks.paper`."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import survpath as sp
from benchmarks._timing import COMMAND, compile_sources, in_words, process, seconds
from survpath.report.document.completing import missing_steps, usual_checks
from survpath.report.document.reports import contents_of, writing_step
from survpath.report.export import export
from survpath.report.files.word_tables import WORD_CELLS, WORD_ROWS
from tests.plain import PlainPath


def main() -> None:
    """Everything runs on one core, as the baseline does."""
    hcc = sp.load("hcc")
    compile_sources()
    baseline = seconds(partial(PlainPath().fit, hcc), 1)
    print(f"{'One fit of the baseline':<36}{in_words(baseline):>10}")
    with tempfile.TemporaryDirectory() as folder:
        command = [*COMMAND, "report", "hcc", "--workers", "1", "-o", Path(folder) / "paper.docx"]
        for title, options in (("The command, start to exit", []), ("With two test sets", ["--test-share=20"] * 2)):
            whole = process([*command, *options], 3).seconds
            print(f"{title:<36}{in_words(whole):>10}{whole / baseline:>7.2f} of the baseline; the target is under 1")
    print()

    contents = contents_of(sp.SurvivalPath().fit(hcc), [])
    for step in [*missing_steps(contents, usual_checks(contents.model, 1)), writing_step(contents, "docx", "")]:
        print(f"{step.title:<36}{in_words(seconds(partial(step.run, progress=None), 1)):>10}")

    largest = pd.DataFrame(np.random.default_rng(0).random((WORD_ROWS, WORD_CELLS // WORD_ROWS)).round(2))
    taken = seconds(partial(export, sp.Exhibit("Largest", largest), "docx"), 3)
    print(f"\nA table of {WORD_CELLS:,} cells as DOCX: {in_words(taken)}")


if __name__ == "__main__":
    main()
