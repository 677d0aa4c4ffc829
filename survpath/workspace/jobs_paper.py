"""The whole paper as a job. Its checks are jobs of their own, and are kept; the file only waits in memory."""

import secrets
import threading
from collections.abc import Callable, Sequence

from cachetools import LRUCache
from pydantic import BaseModel

from survpath.report.document.completing import Step, run_steps
from survpath.resampling.runner import Progress
from survpath.workspace.jobs import Job

_FILES: LRUCache[str, bytes] = LRUCache(8)
_ONE_AT_A_TIME = threading.Lock()


class Written(BaseModel):
    """All that is kept on disk: that the job has ended."""


def start_paper(steps: Sequence[Step], study: str) -> str:
    """The last step gives the file. Returns the ticket that the job and its file are asked for by."""
    ticket = secrets.token_hex(16)
    paper_job(ticket, steps, study).start()
    return ticket


def paper_job(ticket: str, steps: Sequence[Step] = (), study: str = "") -> Job[Written]:
    """The ticket alone is enough to follow or cancel it."""

    def work(progress: Progress) -> Written:
        file = run_steps(steps, progress)[-1]
        with _ONE_AT_A_TIME:
            _FILES[ticket] = file
        return Written()

    return Job(["paper", ticket], Written, work, title="The paper in Word", studies=(study,))


def paper_file(ticket: str, steps: Callable[[], Sequence[Step]]) -> bytes:
    """If another server wrote it, it is written again from the finished checks."""
    with _ONE_AT_A_TIME:
        file = _FILES.get(ticket)
    return file or bytes(run_steps(steps(), None)[-1])
