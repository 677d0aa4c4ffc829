"""Put the maps, their scripts and their styles into one HTML file that may make no request."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from survpath import formatting
from survpath.bounds import HAIR
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.patient_cells import GAP_WORDS
from survpath.disk import write_whole
from survpath.errors import DataError
from survpath.folders import bundle_folder
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import MapSettings
from survpath.report.charts.palette import GREY, SURVIVAL_STOPS
from survpath.report.document.methods import methods
from survpath.report.files.templates import rendered
from survpath.report.sharing.grid import Grid
from survpath.report.sharing.lookups import fields
from survpath.report.sharing.rare_levels import edits_without_rare_levels
from survpath.report.sharing.views import View, card_sections, view_of
from survpath.stats.times import SAME_TIME
from survpath.typed import DAYS_IN
from survpath.version import __version__

UNTITLED = "Study cohort"
_PAGE = Path(__file__).with_name("page")
_DASHBOARD_STYLES = ("base.css", "map.css", "map_cards.css", "risk.css", "curves.css", "steering.css")
_DASHBOARD_SCRIPTS = ("pan_zoom.js", "tree_overview.js", "tree_camera.js", "tree.js", "curves.js", "tips.js")
_OWN_STYLES = ("page.css", "calculator.css", "paper.css")
_OWN_SCRIPTS = ("reading.js", "changes.js", "walk.js", "panel.js", "patient_form.js", "answer.js", "main.js")
_COMMON_SETTINGS = set(MapSettings.model_fields)


def share(model: Map, path: str | PathLike[str], *, other: Map | bool = True, title: str | None = None) -> None:
    """Write a fitted map and its calculator as one HTML file, which opens offline and holds no id, row or event time.

    Parameters
    ----------
    other
        The file also holds the other kind of map: the risk map beside a survival path, or the reverse. By default it
        is fitted here, on the same slices. Give your own, or False for none.
    title
        What the file calls the cohort; by default, its name.
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise DataError(f"A shared map is an .html file, not {Path(path).name!r}.")
    write_whole(Path(path), shared_html(model, other=other, title=title).encode())


def shared_html(model: Map, *, other: Map | bool = True, title: str | None = None) -> str:
    """The text that `share` writes."""
    if not isinstance(model, Map):
        raise DataError(f"Expected a fitted SurvivalPath or RiskMap, not a {type(model).__name__}.")
    return SharedFile.of([model, *_beside(model, other)], title).html()


def _beside(model: Map, other: Map | bool) -> list[Map]:
    kind = SurvivalPath if isinstance(model, RiskMap) else RiskMap
    settings = model.settings.model_dump(include=_COMMON_SETTINGS)
    if other is False:
        return []
    if other is True:
        try:
            return [kind(**settings).fit(model.cohort, model.start)]
        except DataError:  # such as a horizon that nobody reaches, at which a path cannot learn its cutoffs
            return []
    if not isinstance(other, kind):
        raise DataError(f"`other` takes a fitted {kind.__name__}, True or False, not a {type(other).__name__}.")
    is_alike = other.settings.model_dump(include=_COMMON_SETTINGS) == settings and other.start == model.start
    if other.cohort.digest != model.cohort.digest or not is_alike:
        raise DataError("The two maps must have the same cohort, start, period, slices, horizon, window and gaps.")
    return [other]


@dataclass(frozen=True, eq=False)
class SharedFile:
    """It opens on the first of its `models`. It takes none of the cohort's `notes`, which name ids and files."""

    models: Sequence[Map]
    title: str
    grid: Grid
    views: Sequence[View]

    @classmethod
    def of(cls, models: Sequence[Map], title: str | None = None) -> "SharedFile":
        grid = Grid.of(models[0])
        name = (title or "").strip() or models[0].cohort.name
        return cls(models, name, grid, [view_of(model, grid) for model in models])

    def html(self) -> str:
        assets = bundle_folder() / "assets"
        style = _joined([*(assets / name for name in _DASHBOARD_STYLES), *(_PAGE / name for name in _OWN_STYLES)])
        scripts = [_PAGE / "host.js", *(assets / name for name in _DASHBOARD_SCRIPTS)]
        script = _joined([*scripts, *(_PAGE / name for name in _OWN_SCRIPTS)])
        policy = (
            f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
            "base-uri 'none'; form-action 'none'"
        )
        logo = f"data:image/svg+xml;base64,{base64.b64encode((assets / 'logo.svg').read_bytes()).decode()}"
        data = _as_script_data(self._data())
        return self._rendered("page.html", policy=policy, style=style, script=script, data=data, logo=logo)

    def node_table(self) -> str:
        """Of the first map, as HTML that needs no script."""
        return self._rendered("nodes.html", view=self.views[0])

    def _data(self) -> dict[str, Any]:
        return {
            "views": self.views,
            "fields": fields(self.models),
            "words": self._words(),
            "fewest": FEWEST_FOR_ESTIMATES,
            "key": {"stops": SURVIVAL_STOPS, "grey": GREY},
            "reading": {"gaps": sorted(GAP_WORDS), "daysIn": list(DAYS_IN.items()), "hair": HAIR},
            "sameTime": SAME_TIME,
        }

    def _words(self) -> dict[str, str]:
        phrases = self.models[0].phrases
        is_overall = phrases.cohort.endpoint.kind == "overall"
        return {
            "survival": phrases.survival_heading,
            "median": phrases.median_heading if is_overall else "Median",  # its neighbour names the endpoint
            "measure": formatting.lower_first(phrases.survival_heading),
            "step": self.grid.words,
            "start": phrases.moment(1),
            "horizon": phrases.horizon,
        }

    def _rendered(self, template: str, **more: Any) -> str:
        cohort = self.models[0].cohort
        size = formatting.count(cohort.n_patients, "patient")
        if cohort.n_patients >= FEWEST_FOR_ESTIMATES:
            size += f", with {cohort.endpoint.count(cohort.n_events)}"
            if cohort.endpoint.kind == "cause-specific":
                size += " of the cause studied"
        return rendered(
            _PAGE / template,
            title=self.title,
            cohort=cohort,
            size=size,
            maps=list(zip(self.models, self.views, strict=True)),
            words=self._words(),
            fewest=FEWEST_FOR_ESTIMATES,
            methods=methods,
            without_rare_levels=edits_without_rare_levels,
            card_sections=card_sections,
            version=__version__,
            **more,
        )


def _joined(paths: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _as_script_data(data: dict[str, Any]) -> str:
    """With no "<", so that no text can end the element that holds it."""
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
