import numpy as np
import pandas as pd
from survpath.cohort.cohort import Cohort
from survpath.stats.times import DAYS_PER, merge_close_times


def build_cohort(table, o):
    t = table.cells.copy()
    t[o.id] = t[o.id].astype(str).str.removesuffix(".0")
    when = t[o.visit] if o.visit else pd.Series(0.0, t.index)
    if when.dtype.kind in "OM":
        when = (pd.to_datetime(when) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    order = pd.DataFrame({"a": t[o.id], "b": when}).sort_values(["a", "b"], kind="stable").index
    t, when = t.loc[order].reset_index(drop=True), when[order].reset_index(drop=True)
    day = (when - when.groupby(t[o.id]).transform("first")).to_numpy(float)
    time = t[o.time].to_numpy(float) * DAYS_PER[o.unit or "days"]
    if o.time_from == "first_visit" or (o.time_from is None and t.groupby(o.id)[o.time].nunique().max() == 1):
        time = time - day
    event = t[o.event].isin([float(v) for v in o.event_value or (1,)]).to_numpy(bool)
    cause = np.where(
        event,
        "death",
        t[o.event].map(dict(o.competing)).astype(object).fillna("censored") if o.competing else "censored",
    )
    visits = pd.DataFrame(
        {
            "id": t[o.id],
            "day": merge_close_times(day),
            "time": merge_close_times(time),
            "event": event,
            "cause": pd.Categorical(cause),
        }
    )
    treatments = list(o.treatments or ())
    rest = [c for c in t if c not in o.roles.values() and c not in treatments]
    variables = rest if o.variables is None else list(o.variables)

    def typed(names):
        return pd.DataFrame(
            {c: t[c].astype("category" if t[c].dtype.kind == "O" else float) for c in names}, index=t.index
        )

    return Cohort(
        visits, typed(variables), typed(treatments), typed([c for c in rest if c not in variables]), labels=o.labels
    )
