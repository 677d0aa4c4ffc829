import pandas as pd
from survpath.cohort.table import from_frame


def read_file(path, encoding, expected):
    return from_frame(pd.read_csv(path, encoding=encoding))
