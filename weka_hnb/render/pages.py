"""HTML pages from the templates. Every value is escaped unless a template marks it ``safe``."""

from functools import cache
from typing import Any

import jinja2

from weka_hnb._version import __version__


@cache
def environment() -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("weka_hnb.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.globals["version"] = __version__
    return pages


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)
