"""The options that divide a cohort into a derivation set and test sets."""

import csv
from typing import Annotated

from typer import Option

from survpath.cli.number_options import number_option
from survpath.cohort.division import Division
from survpath.errors import DataError
from survpath.typed import NumberRule


def division_for(
    test_share: Annotated[
        list[str] | None, Option(help="Hold out this percentage of the patients at random, as a test set.")
    ] = None,
    test_from: Annotated[list[str] | None, Option(help="Hold out those first seen from this date.")] = None,
    test_by: Annotated[str | None, Option(help="Hold out by this column, such as the hospital.")] = None,
    test_levels: Annotated[list[str] | None, Option(help="The levels of one test set, such as B,C.")] = None,
    derivation_levels: Annotated[
        str | None, Option(help="The levels of the derivation set. Default: the rest.")
    ] = None,
    test_name: Annotated[list[str] | None, Option(help="The name of each test set in turn.")] = None,
    test_seed: Annotated[int | None, number_option(help="The seed for --test-share. Default: 0.", whole=True)] = None,
    whole_follow_up: Annotated[
        bool, Option("--whole-follow-up", help="Keep the derivation set's follow-up after --test-from.")
    ] = False,
) -> Division | None:
    ways = [way for way in (test_share, test_from, test_by) if way]
    needs = {
        "--test-levels needs --test-by": test_levels and not test_by,
        "--test-by needs --test-levels": test_by and not test_levels,
        "--derivation-levels needs --test-by": derivation_levels and not test_by,
        "--test-seed needs --test-share": test_seed is not None and not test_share,
        "--whole-follow-up needs --test-from": whole_follow_up and not test_from,
        "--test-name needs --test-share, --test-from or --test-by": test_name and not ways,
        "Give only one of --test-share, --test-from and --test-by": len(ways) > 1,
    }
    if lacking := [words for words, is_lacking in needs.items() if is_lacking]:
        raise DataError(f"{lacking[0]}.")
    if not ways:
        return None
    return Division.checked(
        shares=test_share and [_share(typed) for typed in test_share],
        seed=test_seed,
        dates=test_from,
        follow_up="whole" if whole_follow_up else "cut",
        column=test_by,
        tests=test_levels and [_levels(typed) for typed in test_levels],
        derivation=derivation_levels and _levels(derivation_levels),
        names=test_name,
    )


def _share(typed: str) -> float:
    try:
        return round(NumberRule(min=1, max=99, unit="%").read(typed) / 100, 12)
    except DataError as error:
        raise DataError(f"--test-share takes a percentage, such as 30. {error}") from None


def _levels(typed: str) -> list[str]:
    return [level.strip() for level in next(csv.reader([typed], skipinitialspace=True))]
