from types import SimpleNamespace

import pytest

from survpath.cli import main


@pytest.fixture
def survpath(capsys):
    """Run the command; the result has its status, out and err."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return SimpleNamespace(status=stop.value.code, **dict(zip(["out", "err"], capsys.readouterr(), strict=True)))

    return run
