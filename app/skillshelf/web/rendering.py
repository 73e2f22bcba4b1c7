import zlib
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillshelf.actions.edits import with_safe_repair
from skillshelf.analysis.budget import budget_verdict, fullness, losses, split
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.model import wording
from skillshelf.model.placement import State
from skillshelf.resources import STATIC, TEMPLATES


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
    templates.globals |= {
        "State": State,
        "fullness": fullness,
        "losses": losses,
        "budget_verdict": budget_verdict,
        "split": split,
        "static": _static,
    }
    templates.globals["with_safe_repair"] = with_safe_repair
    return templates


@cache
def _static(name: str) -> str:
    """The address changes with the file, so a browser can keep it without asking."""
    return f"/static/{name}?v={zlib.crc32((STATIC / name).read_bytes()):x}"


def compile_templates() -> None:
    for name in environment().list_templates():
        environment().get_template(name)
