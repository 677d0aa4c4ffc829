"""The invented spreadsheet that the walk-throughs follow. `make screenshots` writes it again."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

PATIENTS = 400
OPENED, CLOSED = date(2018, 1, 8), date(2024, 6, 30)
MOST_VISITS = 5


def liver_unit(seed: int = 0) -> pd.DataFrame:
    """A row for each visit. The status is 1 or 2, so that the Data page has something to ask."""
    random = np.random.default_rng(seed)
    return pd.DataFrame([row for number in range(1, PATIENTS + 1) for row in _patient(f"LU-{number:03}", random)])


def _patient(id: str, random: np.random.Generator) -> list[dict[str, object]]:
    day = OPENED + timedelta(days=int(random.integers(1800)))
    age, sex = int(random.normal(64, 9)), random.choice(["Male", "Female"], p=[0.7, 0.3])
    size, afp, invasion = random.lognormal(3.85, 0.5), random.lognormal(4.6, 1.6), random.random() < 0.2
    stage = "III" if invasion else "II" if size * random.lognormal(0, 0.3) > 50 else "I"
    visits: list[dict[str, object]] = []
    while True:
        treatment = "None" if visits else "Resection" if random.random() < 20 / (size + 10) else "TACE"
        visits.append(
            {
                "Visit date": day,
                "Age": age,
                "Sex": sex,
                "Stage": stage,
                "Tumour size (mm)": round(size),
                "AFP (ng/mL)": round(afp) + 1,
                "Vascular invasion": "Yes" if invasion else "No",
                "Treatment": treatment,
            }
        )
        daily_hazard = (size / 50) ** 1.4 * (afp / 100) ** 0.3 * (3 if invasion else 1) / 1500
        lived, wait = 1 + int(random.exponential(1 / daily_hazard)), int(random.normal(91, 5))
        if lived <= wait or len(visits) == MOST_VISITS:
            break
        day += timedelta(days=wait)
        size = min(size * random.lognormal(-0.4 if treatment == "Resection" else 0, 0.2), 200)
        afp *= random.lognormal(0, 0.6)
        invasion = invasion or random.random() < 0.06
    lived = min(lived, (CLOSED - day).days + 1)
    end = day + timedelta(days=lived)
    outcome = {"Last contact": min(end, CLOSED), "Status": 1 if end > CLOSED else 2}
    return [{"Patient ID": id, **visit, **outcome} for visit in visits]
