"""Run independent tasks through joblib, with progress."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from survpath.errors import DataError

_Result = TypeVar("_Result")

# Told the steps done and their total. It may raise, which stops the work.
Progress = Callable[[int, int], None]


class Runner:
    """Tasks carry their own seeds, so results do not depend on `workers` (by default one for each core)."""

    def __init__(self, total: int, workers: int | None, progress: Progress | None) -> None:
        if workers is not None and workers < 1:
            raise DataError(f"The number of workers cannot be {workers}: it should be 1 or more.")
        self._done, self._total, self._workers, self._progress = 0, total, workers or -1, progress
        self.advance(0)

    def advance(self, steps: int) -> None:
        self._done += steps
        if self._progress:
            self._progress(self._done, self._total)

    def run(self, tasks: Sequence[Callable[[], _Result]], steps_each: int = 1) -> list[_Result]:
        from joblib import Parallel, delayed, effective_n_jobs

        results: list[_Result] = []
        # A round at a time, so that nothing is left running when the work is stopped.
        with Parallel(self._workers, prefer="threads") as parallel:
            size = effective_n_jobs(self._workers)
            for first in range(0, len(tasks), size):
                batch = tasks[first : first + size]
                results += parallel(delayed(task)() for task in batch)
                self.advance(steps_each * len(batch))
        return results
