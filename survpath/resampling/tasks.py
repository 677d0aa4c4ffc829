"""What lets a task give the same result in any thread, and on any computer."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

Task = Callable[[], Any]

_LOCK = threading.Lock()
_LIMIT = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On several threads BLAS rounds differently, and on a busy computer its small jobs take many times as long.

    The limit is the whole process's, so the last to leave lifts it.
    """
    global _users
    with _LOCK:
        if not _users:
            _LIMIT.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _LIMIT.close()


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  # it has a BLAS of its own, and only those that are loaded are found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
