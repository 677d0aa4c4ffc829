"""A million visits, and ten million lab rows with scans and patients, against pandas. Each has a process of its own."""

import sys
import tempfile
from operator import attrgetter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks import _cohorts
from benchmarks._timing import in_words, process

ROWS = 10_000_000
_TESTS = ("AFP", "Albumin", "Bilirubin", "ALT", "AST", "Platelets", "INR", "Creatinine", "Sodium", "Neutrophils")
_UNITS = ("ng/mL", "g/L", "umol/L", "U/L", "U/L", "10^9/L", "ratio", "umol/L", "mmol/L", "10^9/L")
_seconds = attrgetter("seconds")
_VISITS = 10  # a patient
_IMPORTS = "import sys, pandas as pd\nfrom survpath.cohort.intake import DataFile\n"
_OURS = """
file = DataFile(sys.argv[1])
print(len(file.load(file.propose()).cohort.visits))
"""
# It checks nothing, and loses every result such as "<5".
_PANDAS = """
labs = pd.read_csv(f"{sys.argv[1]}/labs.csv", parse_dates=["date"])
labs["value"] = pd.to_numeric(labs["value"], errors="coerce")
scans = pd.read_csv(f"{sys.argv[1]}/scans.csv", parse_dates=["date"]).sort_values("date")
patients = pd.read_csv(f"{sys.argv[1]}/patients.csv", parse_dates=["date of death", "last contact"])
visits = labs.pivot_table("value", ["patient", "date"], "test", "last").reset_index().sort_values("date")
visits = pd.merge_asof(visits, scans, on="date", by="patient", tolerance=pd.Timedelta(14, "D"))
print(len(visits.merge(patients, on="patient").sort_values(["patient", "date"])))
"""


def write_export(folder: Path, rows: int) -> None:
    """Ten tests at each of ten visits, and a scan just before every other. One result in a hundred is "<5"."""
    random = np.random.default_rng(0)
    n_visits = rows // len(_TESTS)
    n = n_visits // _VISITS
    ids = pa.array([f"P{number:07}" for number in range(n)])
    calendar = pa.array(np.datetime_as_string(np.datetime64("2008-01-01") + np.arange(6000)))
    days = random.integers(10, 3000, (n, 1)) + random.integers(60, 120, (n, _VISITS)).cumsum(axis=1)
    patient, tests = np.arange(n_visits) // _VISITS, np.arange(rows) % len(_TESTS)
    values = pa.array(random.lognormal(4, 1.5, rows).round(2)).cast(pa.string())
    ends, died = calendar.take(days[:, -1] + random.integers(5, 900, n)), random.random(n) < 0.6
    tables = {
        "labs": {
            "patient": ids.take(patient.repeat(len(_TESTS))),
            "date": calendar.take(days.repeat(len(_TESTS))),
            "test": pa.array(_TESTS).take(tests),
            "value": pc.if_else(random.random(rows) < 0.01, "<5", values),
            "unit": pa.array(_UNITS).take(tests),
        },
        "scans": {
            "patient": ids.take(patient[::2]),
            "date": calendar.take(days.ravel()[::2] - random.integers(0, 6, n_visits // 2)),
            "size": random.integers(5, 150, n_visits // 2),
        },
        "patients": {
            "patient": ids,
            "age": random.integers(30, 90, n),
            "date of death": pc.if_else(died, ends, None),
            "last contact": ends,
        },
    }
    for name, columns in tables.items():
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv", pyarrow.csv.WriteOptions(quoting_style="none"))


def time_visits(name: str) -> None:
    """One table with a row for each visit, against pandas' reading of it alone."""
    visits, arguments = _cohorts.table(name)
    arguments.pop("labels")
    rounded = visits.round(dict.fromkeys(arguments["variables"], 1) | {arguments["time"]: 0})
    as_typed = {"index": False, "float_format": "%g", "lineterminator": "\r\n"}
    print(f"{len(visits):,} visits. The best of three, without the imports' time and memory.")
    time_file("As a program writes them", visits, {"index": False}, arguments)
    time_file("Rounded, with Windows' line ends", rounded, as_typed, arguments)
    time_file("The same, in no order", rounded.sample(frac=1, random_state=0), as_typed, arguments)


def time_file(title: str, visits, saving: dict, arguments: dict) -> None:
    start = f"{_IMPORTS}import survpath as sp\narguments = {arguments!r}\nsp.load(sys.argv[2], **arguments)\n"
    with tempfile.TemporaryDirectory() as folder:
        file, small = Path(folder, "visits.csv"), Path(folder, "small.csv")
        visits.to_csv(file, **saving)
        visits.sort_index()[:1000].to_csv(small, **saving)
        idle, theirs, ours = (
            min((process([sys.executable, "-c", start + line, str(file), str(small)]) for _ in range(3)), key=_seconds)
            for line in ("", "pd.read_csv(sys.argv[1])", "sp.load(sys.argv[1], **arguments)")
        )
        size = file.stat().st_size / 2**20
    print(f"{title}, {size:.0f} MB of CSV")
    for reader, run in (("pandas.read_csv", theirs), ("survpath.load", ours)):
        seconds, memory = run.seconds - idle.seconds, run.megabytes - idle.megabytes
        print(f"  {reader}: {in_words(seconds)}, {memory:,.0f} MB, {memory / size:.1f} times the file")
    print(f"  {(ours.seconds - idle.seconds) / (theirs.seconds - idle.seconds):.2f} times as long as pandas")


def main() -> None:
    time_visits("100x")
    idle = process([sys.executable, "-c", _IMPORTS])
    for rows in (ROWS // 1000, ROWS // 10, ROWS):  # the first run compiles
        with tempfile.TemporaryDirectory() as folder:
            write_export(Path(folder), rows)
            theirs, ours = (process([sys.executable, "-c", _IMPORTS + lines, folder]) for lines in (_PANDAS, _OURS))
            size = Path(folder, "labs.csv").stat().st_size / 2**20
        if rows >= ROWS // 10:
            print(f"{rows:,} rows, {size:.0f} MB of CSV. Times leave out the imports.")
            for title, run in (("pandas", theirs), ("survpath", ours)):
                print(f"  {title}: {in_words(run.seconds - idle.seconds)}, peak {run.megabytes:,.0f} MB")
            print(f"  {(theirs.seconds - idle.seconds) / (ours.seconds - idle.seconds):.1f} times as fast")
