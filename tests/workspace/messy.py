"""An invented hospital export with the usual troubles, and names that must show as typed."""

from datetime import date, timedelta

import numpy as np
import openpyxl

MARKER = "<b>AFP</b> 甲胎蛋白 v1.2"
STAGE = "=SUM(A1).stage"
STAGES = ["<img src=x onerror=alert(1)>", "=1+1 晚期"]
TREATMENT = "治疗.<i>line</i>"
TREATMENTS = ["None", '<a href="//x">TACE</a> $a^2$']
PATIENTS = 160


def write_workbook(path):
    """Patient 003's time is negative, 999 has no visits, the status is 1 or 2, and time counts from the first visit."""
    random, book = np.random.default_rng(4), openpyxl.Workbook()
    patients, visits = book.active, book.create_sheet("Visits")
    patients.title = "Patients"
    for row in (["Liver unit export"], [], ["Patient ID", "Age", STAGE, "OS days", "Status"]):
        patients.append(row)
    visits.append(["Patient ID", "Visit date", MARKER, TREATMENT])
    for number in range(1, PATIENTS + 1):
        name, is_late, is_high = f"{number:03}", number % 2, number % 5 < 2
        death, censoring = 30 + random.exponential(2600 / 6**is_late / 2.5**is_high), random.uniform(700, 1500)
        days = int(min(death, censoring))
        status = 2 if death < censoring else 1
        patients.append([name, 40 + number % 37, STAGES[is_late], -5 if number == 3 else days, status])
        first = date(2019, 1, 1) + timedelta(5 * number)
        for day in [0, *(180 * k + int(random.integers(-25, 25)) for k in range(1, 6))]:
            if day < days:
                marker = round(float(random.lognormal(6.5 if is_high else 2.5, 0.8)), 1)
                given = TREATMENTS[random.integers(2)]
                visits.append([name, first + timedelta(day), marker if marker >= 5 else "<5", given])
        if number == 80:
            visits.append([])
    patients.append(["999", 50, STAGES[0], 100, 1])
    for row in patients.iter_rows():
        for cell in row:
            if cell.data_type == "f":
                cell.data_type = "s"
    book.save(path)
    return path
