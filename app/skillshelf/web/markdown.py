"""Renders a skill's Markdown as HTML that can do nothing, and that hides nothing which the model reads."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

from skillshelf.analysis.contents.invisible import reveal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

RENDER_LIMIT = 150_000  # characters
_BRACKET_LIMIT = 3000
_CELL_LIMIT = 20_000
_NESTING_LIMIT = 20
_HEADINGS_ABOVE = 2  # the page's own h1 and h2
_ROW_START = re.compile(r"^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)*\|?")  # the marks of quotes and lists, and the first bar
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")


@lru_cache(maxsize=16)  # an open page renders again on every revision
def render_markdown(text: str) -> Markup:
    """Returns the HTML of the text's first RENDER_LIMIT characters, with the invisible ones shown."""
    text = reveal(text[:RENDER_LIMIT].replace("\r", "\n"))
    parser = _parser_for(text)
    tokens = parser.parse(text)
    is_too_deep = any(token.level >= _NESTING_LIMIT - 1 for token in tokens)
    if is_too_deep:
        return Markup("<pre>{}</pre>").format(text)  # the parser leaves out what lies deeper
    _keep_surplus_cells(tokens, text.split("\n"))
    for token in tokens:
        _adapt_to_page(token)
        if token.children:
            token.children = list(_with_addresses(token.children))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _parser_for(text: str) -> "MarkdownIt":
    """Returns a parser that escapes HTML, without the rules that would fetch or hide something."""
    from markdown_it import MarkdownIt  # slow to import, and only the skill page needs it

    parser = MarkdownIt("js-default", {"maxNesting": _NESTING_LIMIT})
    # An image would be fetched, a reference definition is not shown, and an entity can spell an invisible character.
    parser.disable(["image", "reference", "entity"])
    parser.disable(_slow_rules(text))
    parser.validateLink = _is_web_address  # type: ignore[method-assign]
    return parser


def _is_web_address(url: str) -> bool:
    """Returns whether the URL may become a link. A relative one would lead into the dashboard."""
    return url.lower().startswith(("https://", "http://"))


def _slow_rules(text: str) -> list[str]:
    """Returns the rules that would take seconds on this text. Without them, links or tables stay as written."""
    rules = []
    if text.count("[") > _BRACKET_LIMIT:
        rules.append("link")
    if _most_cells(text) > _CELL_LIMIT:
        rules.append("table")
    return rules


def _most_cells(text: str) -> int:
    """Returns about how many table cells the text can make, given that every row is padded to its table's width."""
    cells = 0
    for block in text.split("\n\n"):
        lines = block.split("\n")
        width = max(line.count("|") for line in lines)
        cells += len(lines) * width
    return cells


def _adapt_to_page(token: "Token") -> None:
    """Changes a block's token so that it fits into the skill's page, and shows all that was written."""
    token.attrs.pop("style", None)  # a table's alignment, which the content security policy refuses
    if token.type in ("heading_open", "heading_close"):
        level = int(token.tag.removeprefix("h")) + _HEADINGS_ABOVE
        token.tag = f"h{min(level, 6)}"
    elif token.type == "table_open":
        token.attrSet("tabindex", 0)  # a wide one scrolls, by the keyboard too
    elif token.type == "list_item_open" and token.info:
        token.attrSet("value", int(token.info))  # a browser would count for itself
    elif token.type == "fence" and token.info.strip():
        # The words after the opening fence would become a class, and so be hidden.
        token.content = f"{token.markup}{token.info}\n{token.content}"
        token.info = ""


def _with_addresses(tokens: list["Token"]) -> Iterator["Token"]:
    """Yields the tokens, and after each link its address and its title as text."""
    address = ""
    for token in tokens:
        yield token
        if token.type == "link_open":
            token.attrSet("rel", "noreferrer")
            address = unquote(str(token.attrs["href"]))
            title = token.attrs.pop("title", "")
            if title:
                address += f" “{title}”"
        elif token.type == "link_close" and token.markup != "autolink":
            yield _text_token(f" ({reveal(address)})")


def _keep_surplus_cells(tokens: list["Token"], lines: list[str]) -> None:
    """Adds to each table row's last cell the text of those that the parser drops, as the heading has fewer."""
    cells: list[Token] = []
    source_line = ""
    for token in tokens:
        if token.type == "tr_open" and token.map:
            cells = []
            source_line = lines[token.map[0]]
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close":
            surplus = _text_after_cells(source_line, len(cells))
            if surplus:
                last = cells[-1]
                last.children = [*(last.children or []), _text_token(f" | {surplus}")]


def _text_after_cells(row: str, cells: int) -> str:
    written_cells = _UNESCAPED_BAR.split(_ROW_START.sub("", row))
    return "|".join(written_cells[cells:]).strip("| \t")


def _text_token(content: str) -> "Token":
    from markdown_it.token import Token

    return Token(type="text", tag="", nesting=0, content=content)
