"""What the command says on standard error while it works."""

import io
import sys
import time

import pytest

from survpath.cli import options as shared
from survpath.cli import output
from survpath.stats.arrays import kernel


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_long_work_shows_a_bar_in_a_terminal_and_short_work_none(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(output, "_NOTICED", 600)
    with output.waiting("Fitting"):
        pass
    assert screen.getvalue() == ""
    monkeypatch.setattr(output, "_NOTICED", 0)
    with output.waiting("Fitting"):
        for _ in range(600):
            if "Fitting" not in screen.getvalue():
                time.sleep(0.05)
        assert "Fitting" in screen.getvalue()


@pytest.mark.parametrize("asked", ["fit", "compare --node 1A --rest", "profiles", "similar --patient 1"])
def test_compiling_is_announced_once_and_only_when_it_happens(survpath, monkeypatch, tmp_path, asked):
    (path := tmp_path / "fresh.py").write_text(source := "def one(): return 1\ndef two(): return 2")
    exec(compile(source, path, "exec"), functions := {"__name__": __name__})
    fresh, load = [kernel(functions[name]) for name in ("one", "two")], shared.load

    def load_and_compile(*given, **options):
        assert [each() for each in fresh] == [1, 2]
        return load(*given, **options)

    monkeypatch.setattr(shared, "load", load_and_compile)
    first, second = (survpath(*asked.split(), "colon") for _ in range(2))
    assert (first.status, first.compiling, second.compiling, first.err) == (0, 1, 0, "")
    assert first.out == second.out
