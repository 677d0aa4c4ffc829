"""Where the shipped files and the user's own files live."""

import os
from pathlib import Path

import platformdirs


def bundle_folder() -> Path:
    """The folder that holds app.py, pages, components, assets and data: inside a wheel, or the checkout's root."""
    package = Path(__file__).resolve().parent
    bundled = package / "_bundle"
    return bundled if bundled.is_dir() else package.parent


def home_folder() -> Path:
    """The folder for studies and downloads; `SURVPATH_HOME` moves it."""
    return Path(os.environ.get("SURVPATH_HOME") or platformdirs.user_data_dir("survpath")).expanduser()
