"""What a page offers the shell."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from components.address import Params
from survpath.report.exhibits import Exhibits
from survpath.report.questions import Question
from survpath.workspace.studies import Study


@dataclass(frozen=True)
class Page:
    """For an address, `exhibits` gives what can be downloaded, and `questions` what a report made here covers."""

    path: str
    title: str
    layout: Callable[[Study], Any]
    exhibits: Callable[[Params], Exhibits] = lambda _params: {}
    questions: Callable[[Params], list[Question]] = lambda _params: []
    shows_the_map: bool = True  # or one of its own, to which the address's guards and start do not apply
