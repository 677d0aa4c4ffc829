import gc
import os
import subprocess
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
from filelock import FileLock

from survpath.stats.arrays import is_compiling, on_compiling

KERNELS = """
from survpath.stats.arrays import kernel

@kernel
def inner(x):
    return x + 1

@kernel
def outer(x):
    return 2 * inner(x)
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Defines the kernels again, as a new process would; their cache on disk lasts for the test."""
    (path := tmp_path / "kernels.py").write_text(KERNELS)

    def define():
        module = types.ModuleType("kernels")
        monkeypatch.setitem(sys.modules, "kernels", module)
        exec(compile(KERNELS, path, "exec"), module.__dict__)
        return module.outer

    return define


CALLER = """
from scratch import callee, constants
from survpath.stats.arrays import kernel

@kernel
def outer(x):
    return constants.FACTOR * callee.inner(x)
"""
CALLEE = """
from scratch.constants import STEPS
from survpath.stats.arrays import kernel

@kernel
def inner(x):
    return x + STEPS[0]
"""


def test_a_cached_kernel_follows_its_callees_and_constants_in_other_files(tmp_path):
    (package := tmp_path / "scratch").mkdir()
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE)
    (package / "constants.py").write_text("import numpy as np\nFACTOR, STEPS, UNUSED = 2, np.array([1]), 5\n")
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def after(file="", old="", new=""):
        """The result in a new process, and whether it came from the cache."""
        if file:
            (package / file).write_text((package / file).read_text().replace(old, new))
        script = "from scratch.caller import outer; print(outer(10), len(outer.stats.cache_hits))"
        printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, env=variables)
        return tuple(map(int, printed.split()))

    assert after() == (22, False)
    assert after("constants.py", "5", "6") == (22, True)
    assert after("callee.py", "x + STEPS", "x - STEPS") == (18, False)
    assert after("constants.py", "[1]", "[3]") == (14, False)
    assert after("constants.py", "= 2", "= 4") == (28, False)
    (package / "caller.py").write_text("\n\n" + CALLER.replace("inner", "renamed"))
    assert after("callee.py", "inner", "renamed") == (28, False)
    kept = sorted(file.name.partition("-")[0] for file in (package / "__pycache__").glob("*.nb?"))
    assert kept == ["callee.renamed"] * 2 + ["caller.outer"] * 2  # an index and the code, of today's kernels only


def test_compiling_is_told_once_and_seen_from_other_threads_but_a_cached_kernel_is_not(fresh):
    seen = []
    with ThreadPoolExecutor(1) as other:
        for _ in range(2):
            with on_compiling(lambda: seen.append(other.submit(is_compiling).result())):
                assert fresh()(1) == 4
    assert seen == [True] and not is_compiling()


def test_a_failed_compilation_ends_and_other_programs_functions_do_not_count(fresh):
    with pytest.raises(numba.TypingError):
        fresh()("text")
    assert not is_compiling()
    with on_compiling(pytest.fail):
        assert numba.njit(lambda x: x)(1) == 1


def test_a_kernel_that_another_process_compiles_is_waited_for(fresh):
    outer, told = fresh(), threading.Event()
    with ThreadPoolExecutor(1) as thread, on_compiling(told.set):
        with FileLock(outer._cache.lock_file):
            answer = thread.submit(outer, 1)
            assert told.wait(60)
            assert is_compiling() and not answer.done() and not outer.signatures
        assert answer.result() == 4
    assert not is_compiling()


@pytest.mark.parametrize("switch", [gc.enable, gc.disable])
def test_the_garbage_collector_rests_while_compiling_and_is_left_as_it_was(fresh, switch):
    during = []
    try:
        switch()
        before = gc.isenabled()
        with on_compiling(lambda: during.append(gc.isenabled())):
            fresh()(1)
        assert during == [False] and gc.isenabled() == before
    finally:
        gc.enable()


def test_it_is_the_first_run_until_a_kernel_is_cached(tmp_path):
    script = (
        "import numpy as np; from survpath.stats import arrays, cholesky; before = arrays.is_first_run(); "
        "cholesky.factorise(np.eye(1), np.zeros(1)); print(before, arrays.is_first_run())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    )
    assert printed.split() == [b"True", b"False"]
