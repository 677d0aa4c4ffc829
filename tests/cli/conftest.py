from types import SimpleNamespace

import pytest

from survpath.cli import main
from survpath.cli.output import COMPILING


@pytest.fixture
def survpath(capsys):
    """Run the command; the result has its status, out and err, and how often it said that it was compiling."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        # Which test is the first to need a kernel is a matter of chance.
        rest = err.replace(COMPILING + "\n", "")
        return SimpleNamespace(status=stop.value.code, out=out, err=rest, compiling=err.count(COMPILING))

    return run
