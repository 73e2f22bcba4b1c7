"""A skill's Markdown as HTML that can do nothing."""

from functools import lru_cache

from markupsafe import Markup

from skillshelf.analysis.invisible import reveal

RENDER_LIMIT = 150_000  # characters
_HEADINGS_ABOVE = 2  # the page's own h1 and h2


@lru_cache(maxsize=16)  # an open page renders again on every revision
def render_markdown(text: str) -> Markup:
    from markdown_it import MarkdownIt  # slow to import, and only the skill page needs it

    # This preset escapes HTML. An image would be fetched, and a reference definition is not shown at all.
    parser = MarkdownIt("js-default").disable(["image", "reference"])
    # Any other link stays as written: a relative one would lead into the dashboard.
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://"))  # type: ignore[method-assign]
    tokens = parser.parse(reveal(text[:RENDER_LIMIT]))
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
