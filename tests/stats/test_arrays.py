import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest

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
