"""Fill the templates of the HTML files that are written."""

from pathlib import Path
from typing import Any


def rendered(template: Path, /, **values: Any) -> str:
    """Every value is escaped, and a name that is not given is an error."""
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return pages.get_template(template.name).render(**values)
