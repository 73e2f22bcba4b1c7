"""A skill's Markdown as HTML that can do nothing."""

from collections.abc import Iterator
from functools import lru_cache

from markupsafe import Markup

from skillshelf.actions.looking import reveal

RENDER_LIMIT = 150_000  # characters
_BRACKET_LIMIT = 3000
_CELL_LIMIT = 20_000
_NESTING_LIMIT = 20
_HEADINGS_ABOVE = 2  # the page's own h1 and h2


@lru_cache(maxsize=16)  # an open page renders again on every revision
def render_markdown(text: str) -> Markup:
    from markdown_it import MarkdownIt  # slow to import, and only the skill page needs it

    text = reveal(text[:RENDER_LIMIT].replace("\r", "\n"))
    # This preset escapes HTML. An image would be fetched, and a reference definition is not shown at all.
    parser = MarkdownIt("js-default", {"maxNesting": _NESTING_LIMIT}).disable(["image", "reference", *_too_dear(text)])
    # Any other link stays as written: a relative one would lead into the dashboard.
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://"))  # type: ignore[method-assign]
    tokens = parser.parse(text)
    if any(token.level >= _NESTING_LIMIT - 1 for token in tokens):
        return Markup("<pre>{}</pre>").format(text)  # the parser leaves out what lies deeper
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment, which the content security policy refuses
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + _HEADINGS_ABOVE, 6)}"
        if token.type == "fence":
            token.info = ""  # it would become a class
        for child in token.children or ():
            if child.type == "link_open":
                child.attrSet("rel", "noreferrer")
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _too_dear(text: str) -> Iterator[str]:
    """The rules that would take seconds on this text. Without them, links or tables stay as written."""
    if text.count("[") > _BRACKET_LIMIT:
        yield "link"
    # Every row is padded to its table's width, so a short text can make millions of cells.
    blocks = (block.split("\n") for block in text.split("\n\n"))
    if sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks) > _CELL_LIMIT:
        yield "table"
