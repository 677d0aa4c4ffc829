"""Run independent tasks on this computer's cores or on a cluster, with progress.

On this computer they run in joblib's threads, which start at once and share the data, so nothing is copied, written to
a file or left running. The kernels release the GIL; docs/validating.md says how far threads help.
"""

import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import islice, takewhile
from typing import Any, TypeVar

from survpath.cohort.cohort import Cohort
from survpath.errors import DataError
from survpath.resampling import cluster
from survpath.resampling.tasks import Task, one_blas_thread

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")

# Told the steps done and their total. It may raise, which stops the work, or wait, which pauses it.
Progress = Callable[[int, int], None]

# About twice the measured peak of a map's fit.
_BYTES_A_VISIT = 600
_BYTES_A_VALUE = 60


def check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise DataError(f"The number of workers cannot be {workers}: it should be 1 or more.")


class Runner:
    """Tasks can be pickled and carry their own seeds, so their results do not depend on where they run.

    `workers` is the number of cores, by default all; `scheduler` is the address of a Dask cluster to use instead.
    Fewer cores are used if the free memory would not hold a fit of the `cohort` for each.
    """

    def __init__(
        self,
        total: int,
        workers: int | None,
        progress: Progress | None,
        scheduler: str | None = None,
        cohort: Cohort | None = None,
    ) -> None:
        check_workers(workers)
        if scheduler is not None:
            if workers is not None:
                raise DataError("A scheduler uses all the workers of its cluster. Leave out the number of workers.")
            cluster.check(scheduler)
        self._done = 0
        self._total = total
        self._progress = progress
        self._workers = workers
        self._scheduler = scheduler
        self._cohort = cohort
        self.advance(0)

    def advance(self, steps: int) -> None:
        """Count some steps as done, and report the progress."""
        self._done += steps
        if self._progress:
            self._progress(self._done, self._total)

    def run(self, tasks: Sequence[Callable[[], _Result]], steps: Sequence[int] | None = None) -> list[_Result]:
        """The results, in order. `steps` says about how long each task is; by default one step."""
        finished = cluster.run(tasks, self._scheduler) if self._scheduler else _on_cores(tasks, self._cores())
        results = {}
        with one_blas_thread(), closing(finished):
            for index, result in finished:
                results[index] = result
                self.advance(steps[index] if steps else 1)
        return [results[index] for index in range(len(tasks))]

    def run_groups(
        self, groups: Mapping[_Key, Sequence[Callable[[], _Result]]], steps: Mapping[_Key, int] | None = None
    ) -> dict[_Key, list[_Result]]:
        """As `run`, for tasks in groups, such as each model's folds. `steps` is for one task of each group."""
        tasks = [task for group in groups.values() for task in group]
        lengths = [steps[key] if steps else 1 for key, group in groups.items() for _ in group]
        results = iter(self.run(tasks, lengths))
        return {key: list(islice(results, len(group))) for key, group in groups.items()}

    def _cores(self) -> int:
        import psutil
        from joblib import cpu_count

        visits, variables = self._cohort.variables.shape if self._cohort else (0, 0)
        bytes_a_fit = visits * (_BYTES_A_VISIT + _BYTES_A_VALUE * variables)
        fits_in_memory = psutil.virtual_memory().available // max(bytes_a_fit, 1)
        return int(min(self._workers or cpu_count(), fits_in_memory))


def _on_cores(tasks: Sequence[Task], cores: int) -> Generator[tuple[int, Any]]:
    """Each task's position and result, as they come. Once it is closed, nothing is left running."""
    from joblib import Parallel, delayed

    stopped = threading.Event()
    unpaused = threading.Event()  # joblib would go on with the tasks while the caller holds a result
    unpaused.set()

    def attempt(index: int) -> tuple[int, Any]:
        unpaused.wait()
        return index, None if stopped.is_set() else tasks[index]()

    threads = max(min(cores, len(tasks)), 1)
    wanted = takewhile(lambda _: not stopped.is_set(), range(len(tasks)))
    finished = Parallel(threads, "threading", return_as="generator_unordered")(map(delayed(attempt), wanted))
    try:
        for index, result in finished:
            unpaused.clear()
            yield index, result
            unpaused.set()
    finally:
        stopped.set()
        unpaused.set()
        with suppress(Exception):
            list(finished)  # waits for the tasks in hand
