"""Fills the HTML templates in this folder. Every value is escaped, so users' text stays text."""

from collections.abc import Iterable, Iterator
from typing import Any

import jinja2

from clar_allennlp.files import StrPath, atomic_output

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("clar_allennlp", "reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fill_page(template: str, **values: Any) -> Iterator[str]:
    """Yields a template's text piece by piece, so `values` may hold iterators of any length."""
    return _TEMPLATES.get_template(template).generate(**values)


def write_page(
    template: str, path: StrPath, inputs: Iterable[StrPath | None] = (), **values: Any
) -> None:
    """Fills a template into the file `path`, whole or not at all. It spares its `inputs`."""
    with atomic_output(path, inputs=inputs) as file:
        file.writelines(fill_page(template, **values))
