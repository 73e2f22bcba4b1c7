"""A skill's Markdown as HTML that can do nothing, and that hides nothing which the model reads."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

from skillshelf.analysis.contents.invisible import reveal

if TYPE_CHECKING:
    from markdown_it.token import Token

RENDER_LIMIT = 150_000  # characters
_BRACKET_LIMIT = 3000
_CELL_LIMIT = 20_000
_NESTING_LIMIT = 20
_HEADINGS_ABOVE = 2  # the page's own h1 and h2


@lru_cache(maxsize=16)  # an open page renders again on every revision
def render_markdown(text: str) -> Markup:
    from markdown_it import MarkdownIt  # slow to import, and only the skill page needs it

    text = reveal(text[:RENDER_LIMIT].replace("\r", "\n"))
    # This preset escapes HTML. An image would be fetched, a reference definition is not shown at all, and an entity
    # can spell an invisible character.
    parser = MarkdownIt("js-default", {"maxNesting": _NESTING_LIMIT})
    parser.disable(["image", "reference", "entity", *_too_dear(text)])
    # Any other link stays as written: a relative one would lead into the dashboard.
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://"))  # type: ignore[method-assign]
    tokens = parser.parse(text)
    if any(token.level >= _NESTING_LIMIT - 1 for token in tokens):
        return Markup("<pre>{}</pre>").format(text)  # the parser leaves out what lies deeper
    _keep_surplus_cells(tokens, text.split("\n"))
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment, which the content security policy refuses
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + _HEADINGS_ABOVE, 6)}"
        if token.type == "table_open":
            token.attrSet("tabindex", 0)  # a wide one scrolls, by the keyboard too
        if token.type == "list_item_open" and token.info:
            token.attrSet("value", int(token.info))  # a browser would count for itself
        if token.type == "fence" and token.info.strip():
            token.content, token.info = f"{token.markup}{token.info}\n{token.content}", ""  # it would become a class
        if token.children:
            token.children = list(_with_addresses(token.children))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _text(content: str) -> "Token":
    from markdown_it.token import Token

    return Token("text", "", 0, content=content)


def _with_addresses(tokens: list["Token"]) -> Iterator["Token"]:
    """Each link is followed by its address and its title."""
    hidden = ""
    for token in tokens:
        yield token
        if token.type == "link_open":
            token.attrSet("rel", "noreferrer")
            title = token.attrs.pop("title", "")
            hidden = reveal(unquote(str(token.attrs["href"])) + (f" “{title}”" if title else ""))
        elif token.type == "link_close" and token.markup != "autolink":
            yield _text(f" ({hidden})")


def _keep_surplus_cells(tokens: list["Token"], lines: list[str]) -> None:
    """The parser drops the cells past the heading's, so they join the last one."""
    row: list[Token] = []
    line = ""
    for token in tokens:
        if token.type == "tr_open" and token.map:
            row, line = [], lines[token.map[0]]
        elif token.type == "inline":
            row.append(token)
        elif token.type == "tr_close":
            cells = re.split(r"(?<!\\)\|", re.sub(r"^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)*\|?", "", line))
            if surplus := "|".join(cells[len(row) :]).strip("| \t"):
                row[-1].children = [*(row[-1].children or ()), _text(f" | {surplus}")]


def _too_dear(text: str) -> Iterator[str]:
    """The rules that would take seconds on this text. Without them, links or tables stay as written."""
    if text.count("[") > _BRACKET_LIMIT:
        yield "link"
    # Every row is padded to its table's width, so a short text can make millions of cells.
    blocks = (block.split("\n") for block in text.split("\n\n"))
    if sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks) > _CELL_LIMIT:
        yield "table"
