"""Sets up Jinja. Templates get filters that format a value, and no function that works one out."""

import zlib
from functools import cache

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillshelf.analysis.contents.invisible import reveal
from skillshelf.model import wording
from skillshelf.resources import STATIC, TEMPLATES
from skillshelf.web.parts.lists import clip, excerpt
from skillshelf.web.parts.windows import percent
from skillshelf.web.typesetting import breakable, sentence


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "number": "{:,}".format,
        "count": wording.count,
        "ago": wording.ago,
        "reveal": reveal,
        "breakable": breakable,
        "sentence": sentence,
        "clip": clip,
        "excerpt": excerpt,
        "percent_of": percent,
    }
    templates.globals["static"] = _static_url
    return templates


@cache
def _static_url(name: str) -> str:
    """Returns an address that changes with the file, so that a browser can keep it without asking."""
    checksum = zlib.crc32((STATIC / name).read_bytes())
    return f"/static/{name}?v={checksum:x}"


def compile_templates() -> None:
    """Compiles every template, so that no page has to wait for that."""
    for name in environment().list_templates():
        environment().get_template(name)


def html_response(html: str, status: int = 200) -> HTMLResponse:
    """Returns the response for a page, which may show a file name that is not valid Unicode."""
    return HTMLResponse(html.encode("utf-8", "replace"), status)
