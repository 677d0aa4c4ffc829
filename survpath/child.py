"""A second Python that answers pickled requests through pipes. It is no fork, and writes to no file or log."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

# The package's __init__ imports the whole library, which takes a second. The child imports only what it uses.
_BARE_PACKAGE = """
import sys
from importlib.util import find_spec, module_from_spec
sys.modules["survpath"] = module_from_spec(find_spec("survpath"))
"""


def start(module: str, **settings: str) -> "subprocess.Popen[bytes]":
    """Run a module's `serve()`, with these environment variables."""
    usual = {
        "PYTHONPATH": os.pathsep.join(filter(None, [*sys.path, str(Path(__file__).parents[1])])),
        "PYTHONWARNINGS": "ignore",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"{_BARE_PACKAGE}from {module} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | usual | settings,
    )


def ask(process: "subprocess.Popen[bytes]", request: object) -> Any:
    """Its answer, or None if it has ended."""
    assert process.stdin and process.stdout
    with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):  # ValueError: another thread closed the pipe
        pickle.dump(request, process.stdin, pickle.HIGHEST_PROTOCOL)
        process.stdin.flush()
        return pickle.load(process.stdout)
    return None


def end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
    process.wait()  # which a broken pipe has skipped


def open_answers() -> Callable[[object], None]:
    """In the child: the function that sends an answer."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the answers

    def answer(found: object) -> None:
        pickle.dump(found, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    return answer
