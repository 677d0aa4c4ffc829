import errno
import io
import os
import signal
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import survpath as sp
from survpath.workspace import archive, drafts, edits, store
from survpath.workspace.studies import fault_of, open_study, opening_study

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX permissions")


def in_child(work):
    """The exit code of a process that does the work, or minus the signal that killed it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about threads, which the child does not use
        child = os.fork()
    if not child:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.name != ".lock"}


@posix
def test_a_process_killed_at_any_step_of_a_save_loses_no_study(key, pbc):
    def save_and_die(step):
        steps = count()

        def mortal(real):
            return lambda *given: os.kill(os.getpid(), signal.SIGKILL) if next(steps) == step else real(*given)

        os.fsync, os.replace = mortal(os.fsync), mortal(os.replace)
        edits.rename(open_study(key), f"Step {step}")
        edits.duplicate(open_study(key))

    seen = set()
    for step in count():
        before = open_study(key).record.name
        code = in_child(lambda step=step: save_and_die(step))
        assert open_study(key).record.name in (before, f"Step {step}")
        seen.add(open_study(key).record.name == before)
        assert {open_study(entry.key).cohort.digest for entry in store.entries()} == {pbc.digest}
        edits.rename(open_study(key), "The lock is free")
        if code == 0:
            break
        assert code == -signal.SIGKILL
    assert step >= 9 and seen == {True, False}


@posix
def test_a_disk_that_fills_in_the_middle_of_a_write_loses_no_study(key, home):
    import resource

    exported, before = io.BytesIO(), files(home)
    archive.export_study(key, exported)

    def save_on_a_full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))  # the kernel cuts every write short
        for save in (
            lambda: edits.rename(open_study(key), "Other"),
            lambda: edits.duplicate(open_study(key)),
            lambda: archive.import_study(exported),
            lambda: drafts.receive(io.BytesIO(b"1" * 100_000), "visits.csv"),
        ):
            with pytest.raises(sp.DataError, match="too large"):
                save()

    assert in_child(save_on_a_full_disk) == 0
    assert files(home) == before


def test_a_disk_that_is_found_full_only_on_flushing_loses_no_study(key, home, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = files(home)
    monkeypatch.setattr(os, "fsync", full)
    for study in (open_study(key), open_study("pbc")):
        with pytest.raises(sp.DataError, match="No space left on device"):
            edits.rename(study, "Other")
    assert files(home) == before


def test_saves_at_the_same_moment_all_stay(key):
    stale = open_study(key)
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda n: edits.save_group(stale, f"Group {n}", sp.NodeGroup(node="root")), range(16)))
        list(tabs.map(lambda name: edits.set_label(stale, name, unit="u"), stale.cohort.variables))
    study = open_study(key)
    assert len(study.record.groups) == 16
    assert {study.cohort.label(name).unit for name in study.cohort.variables} == {"u"}


DAMAGES = {
    "record cut short": ("study.json", lambda content: content[:200]),
    "record of another shape": ("study.json", lambda _: b"[]"),
    "record gone": ("study.json", None),
    "columns emptied": ("columns.json", lambda _: b""),
    "cells cut short": ("cells.bin", lambda content: content[:-8]),
    "cells gone": ("cells.bin", None),
    "one cell changed": ("cells.bin", lambda content: content[:-8] + b"\1" * 8),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_study_says_so_and_stops_no_other(key, home, damage):
    broken, (name, spoil) = store.duplicate(key), DAMAGES[damage]
    path = home / "studies" / broken / name
    path.write_bytes(spoil(path.read_bytes())) if spoil else path.unlink()
    with pytest.raises(sp.DataError, match="This study is damaged"):
        open_study(broken)
    assert {entry.key: "damaged" in fault_of(entry) for entry in store.entries()} == {key: False, broken: True}
    assert opening_study() == key and open_study(key).cohort.n_patients == 312
    store.delete(broken)
    assert [entry.key for entry in store.entries()] == [key]


@posix
def test_only_the_owner_can_read_anything(key, home):
    before = os.umask(0)
    try:
        edits.rename(open_study(key), "Other")
        store.delete(store.duplicate(key))
        drafts.receive(io.BytesIO(b"id\n1\n"), "visits.csv")
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in [home, *home.rglob("*")]} == {0o600, 0o700}
