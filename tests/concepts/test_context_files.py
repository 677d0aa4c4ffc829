import pandas as pd
import pytest

import survpath as sp

MARKS = [[True, False], [False, False], [True, True]]
CXT = "B\n\n3\n2\n\n007\n7\nc\nâge\nb\nX.\n..\nXX\n"


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return sp.read_context(tmp_path / name)


@pytest.mark.parametrize("kind", ["csv", "cxt"])
def test_round_trip(tmp_path, kind):
    context = pd.DataFrame(MARKS, ["007", "1", "=x"], ['AFP > 1,804; "high"', "-年龄"])
    sp.write_context(context, tmp_path / f"context.{kind}")
    pd.testing.assert_frame_equal(sp.read_context(tmp_path / f"context.{kind}"), context)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.cxt", CXT),
        ("windows.cxt", ("\ufeff" + CXT).replace("\n", "\r\n")),
        ("named.cxt", CXT.replace("B\n\n", "B\nMy context\n").lower().replace("b\n", "B\n", 1)),
        ("tight.cxt", CXT.replace("\n\n", "\n").rstrip()),
        ("misnamed.txt", CXT),
        ("pandas.csv", ",âge,b\n007,True,False\n7,False,False\nc,True,True\n"),
        ("r.csv", '"âge","b"\n"007",TRUE,FALSE\n"7",FALSE,FALSE\n"c",TRUE,TRUE\n'),
        ("excel.csv", "\ufeffsep=;\r\nPatient;âge;b;\r\n007;X;;\r\n7;;;\r\nc;x;X;\r\n;;;\r\n"),
        ("unicode.txt", "Who\tâge\tb\n007\t1\t0\n7\t0\t0\nc\t1\t1\n".encode("utf-16")),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    pd.testing.assert_frame_equal(read(tmp_path, name, content), pd.DataFrame(MARKS, ["007", "7", "c"], ["âge", "b"]))


def test_rows_without_names_are_numbered(tmp_path):
    pd.testing.assert_frame_equal(
        read(tmp_path, "a.csv", "a,b\nX,\n,\nX,X\n"), pd.DataFrame(MARKS, list("123"), list("ab"))
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "a,b\n", "no rows"),
        ("a.csv", "1,0,1\n0,1,1\n", "has no header"),
        ("a.csv", "a,b\n1,0\n1,54\n", "Column 'b' of a.csv holds '54' in row 3"),
        ("a.csv", "a,b\n1,0\n1,1\n2,1\n", "Column 'a' of a.csv holds '2' in row 4"),
        ("a.csv", "a,b\n1,0\n0,NA\n", "holds 'NA' in row 3"),
        ("a.csv", "a,b\n1\n1,0\n", "Row 2 of a.csv has 1 cell,"),
        ("a.csv", "a,a\n1,0\n", "Several attributes are called 'a'"),
        ("a.csv", 'a,"b\n1,0\n', "quote that is not closed"),
        ("a.csv", b"PK\x03\x04", "is a workbook"),
        ("a.cxt", "a,b\n1,0\n", "does not start as a .cxt"),
        ("a.cxt", CXT[:-3], "declares 3 objects and 2 attributes"),
        ("a.cxt", CXT.replace("..", ".o"), "Line 12 of a.cxt should hold 2 marks"),
    ],
)
def test_bad_files(tmp_path, name, content, message):
    with pytest.raises(sp.DataError, match=message):
        read(tmp_path, name, content)
