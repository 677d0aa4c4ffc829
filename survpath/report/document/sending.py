"""What a colleague needs in order to run a report's Python lines. It is read off the lines, which are never run."""

import ast
from pathlib import PureWindowsPath

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.loading import is_example
from survpath.validate.subgroups import usual_subgroups
from survpath.version import __version__

_STUDY_SUFFIX = ".survpath"
_VALIDATIONS = ("cross_validate", "validate_later", "validate_sets")
_DOWNLOAD = "The real HCC cohort is downloaded on first use, so that run needs the internet."
_NO_TABLE = (
    "The lines do not know where the data came from. Send the data, and complete sp.load(...) with the file's name "
    "and the options that read it."
)
_NO_IDS = (
    "This report holds no patient's id, so a list of ids stands as [...]. The lines cannot run until it is filled "
    "in; send the ids separately, as patient data."
)
_RESTRICTED = "The cohort was restricted ({}). Repeat that with sp.restrict before the line that checks the data."


def needs_of(code: str, cohort: Cohort) -> list[str]:
    """Sentences."""
    found = [f"Install survpath {__version__}; another version may give other results."]
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):  # the author's own `source` is no Python
        return [*found, _NO_TABLE]
    calls = [node for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)]
    by_function = [(ast.unparse(call.func), call.args[0]) for call in calls if call.args]
    tables = [given for function, given in by_function if function == "sp.load"]
    studies = [name for function, given in by_function if function == "sp.load_study" for name in _texts(given)]
    for given in tables:
        found += _table_needs(given)
    named = {node.value for node in nodes if isinstance(node, ast.Constant)}
    if any(function.endswith(_VALIDATIONS) for function, _ in by_function):
        named.update(usual_subgroups(cohort))
    other_columns = [name for name in cohort.extras if name in named]
    # The first assignment loads the map's own cohort. Which columns another study keeps off its map is not known here.
    loading = [node for node in nodes if isinstance(node, ast.Assign)][:1]
    own = {part.value for node in loading for part in ast.walk(node) if isinstance(part, ast.Constant)}
    found += [_study_needs(name, other_columns if name in own else ["all that this map reads"]) for name in studies]
    if not tables and not studies:
        found.append("Send the data that the line “cohort = …” reads, with whatever defines the names in it.")
    if cohort.restricted_to and not studies and all(function != "sp.restrict" for function, _ in by_function):
        found.append(_RESTRICTED.format("; ".join(cohort.restricted_to)))
    if any(isinstance(node, ast.List) and ast.unparse(node) == "[...]" for node in nodes):
        found.append(_NO_IDS)
    if len(found) == 1:
        found.append("The data come with survpath, so nothing else need be sent.")
    return list(dict.fromkeys(found))


def _table_needs(given: ast.expr) -> list[str]:
    names = _texts(given)
    if not names:
        return [_NO_TABLE]
    if isinstance(given, ast.Constant) and is_example(names[0]):
        return [_DOWNLOAD] if names[0].casefold() == "hcc" else []
    place = "in the folder that holds the data"
    if any(PureWindowsPath(name).root for name in names):
        place = "after correcting the path"
    listed = formatting.listing([f"“{name}”" for name in names])
    return [f"Send {listed} with these lines, and run them {place}. That is patient data."]


def _study_needs(name: str, other_columns: list[str]) -> str:
    adding = ""
    if other_columns:
        adding = f", adding the other columns, since the lines use {formatting.listing(other_columns)}"
    export = f"Export the study on the Data page{adding}."
    if not name.endswith(_STUDY_SUFFIX):
        return f"“{name}” is a study on the author's computer. {export} Send its file, and give sp.load_study its name."
    return (
        f"{export} Send its file, “{name}”, with these lines, and run them in the folder that holds it. That is "
        "patient data. Export it before its variables or restriction change again, or the check of the data will fail."
    )


def _texts(given: ast.expr) -> list[str]:
    """A string, or those of a list."""
    values = given.elts if isinstance(given, ast.List | ast.Tuple) else [given]
    return [each.value for each in values if isinstance(each, ast.Constant) and isinstance(each.value, str)]
