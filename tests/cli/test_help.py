import re

import pytest

from survpath.cli.examples import EXAMPLES_OF


@pytest.mark.parametrize("command", EXAMPLES_OF)
def test_help_names_no_python_type(survpath, command):
    result = survpath(command, "--help")
    assert result.status == 0 and "--help" in result.out
    assert re.findall(r"<[a-z]+[\[,>]|list\[", result.out) == []


def test_help_says_what_an_option_takes(survpath):
    shown = set(re.findall(r"^  (\S.*?)(?:  |$)", survpath("fit", "--help").out, re.MULTILINE))
    expected = {"source...", "--derive TEXT...", "--id TEXT", "--edits PATH", "--window NUMBER NUMBER", "--period TIME"}
    assert {*expected, "--risk"} <= shown
