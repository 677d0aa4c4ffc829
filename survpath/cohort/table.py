from dataclasses import dataclass
import pandas as pd


@dataclass
class Table:
    cells: pd.DataFrame

    def find(self, name: str, option: str) -> str:
        return name


def from_frame(frame: pd.DataFrame) -> Table:
    return Table(frame.reset_index(drop=True))
