"""Sets paths and sentences as HTML. The text is always escaped, and the only tags are those written here."""

import re

from markupsafe import Markup

from skillshelf.analysis.contents.invisible import reveal

_BREAK = Markup("<wbr>")
_AFTER_FOLDER = r"(?<=[\w.][/\\])(?=[\w.])"
_AFTER_PLUGIN = r"(?<=\w:)(?=[a-zA-Z])"
_PLACE_TO_BREAK = re.compile(f"{_AFTER_FOLDER}|{_AFTER_PLUGIN}")

# The words of a skill or a setting keep their backticks. They can hold any mark, so these reach to the last one.
_QUOTATION = r"“.*”"
_SUBSTITUTION = r"!`.*`"
_PERMISSION_RULE = r"\w\(.*\)"
_COMMAND = r"(?<!\S)`(?P<command>[^`]+)`"
_QUOTATION_OR_COMMAND = re.compile(f"{_QUOTATION}|{_SUBSTITUTION}|{_PERMISSION_RULE}|{_COMMAND}", re.DOTALL)


def breakable(text: str) -> Markup:
    """Returns the text with its invisible characters shown, and a place to wrap after each folder or plugin.

    A browser takes a path for one word, and would cut it wherever the line ends.
    """
    return _BREAK.join(_PLACE_TO_BREAK.split(reveal(text)))


def sentence(text: str) -> Markup:
    """Returns one of skillshelf's sentences like `breakable`, with each command that it has in backticks as code."""
    parts = []
    position = 0
    for found in _QUOTATION_OR_COMMAND.finditer(text):
        if not found["command"]:
            continue
        parts.append(breakable(text[position : found.start()]))
        parts.append(Markup("<code>{}</code>").format(breakable(found["command"])))
        position = found.end()
    parts.append(breakable(text[position:]))
    return Markup().join(parts)
