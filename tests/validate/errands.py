"""Tasks for the tests of where work runs. Other processes import them from here."""

import os
import time
from pathlib import Path

import survpath as sp


class Cargo:
    """Stands for a cohort, and leaves a mark each time that a process unpacks it."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def __setstate__(self, state):
        self.__dict__.update(state)
        with (self.folder / "unpacked").open("a") as marks:
            print(os.getpid(), file=marks)

    @property
    def holders(self):
        marks = self.folder / "unpacked"
        return list(map(int, marks.read_text().split())) if marks.exists() else []


def errand(cargo, number, home, abroad="answer"):
    """In the process `home`, it idles until another has taken a task."""
    taken = cargo.folder / "taken"
    if os.getpid() == home:
        time.sleep(0.001 if taken.exists() else 0.25)
    else:
        taken.touch()
        if abroad == "hang":
            time.sleep(600)
        elif abroad == "crash":
            os._exit(9)
        elif abroad == "raise":
            raise KeyError("Mrs Li")
    return number, os.getpid()


def refuse():
    raise sp.DataError("Mrs Li has no visit.")
