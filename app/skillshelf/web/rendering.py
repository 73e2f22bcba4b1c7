from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillshelf.analysis import budget
from skillshelf.analysis.invisible import reveal
from skillshelf.resources import TEMPLATES
from skillshelf.skills import wording
from skillshelf.skills.placement import State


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
    templates.filters |= {"number": "{:,}".format, "count": wording.count, "ago": wording.ago, "reveal": reveal}
    templates.globals |= {"State": State, "budget": budget}
    return templates
