"""Authoring advice on a skill's text."""

import re

from skillshelf.analysis.contents import estimated_tokens

_LINE_LIMIT = 500
_TOKEN_LIMIT = 5000

# Generous on purpose: a hint that is wrongly withheld costs less than one that is wrongly given.
_WHEN = re.compile(
    r"\b(?:when(?:ever)?|if|before|after|during|while|trigger\w*|activat\w+|invoked?|proactively|must use|any ?time"
    r"|use[ds]? (?:\w+ ){0,2}(?:for|to|on|in|at|as|with|only)|(?:ideal|useful|best|suitable|good|great|perfect) for"
    r"|appl(?:y|ies) to|for (?:\w+ing|any|tasks|requests|questions)|users? (?:asks?|wants?|needs?|says?|mentions?)"
    r"|cuando|quando|quand|lorsque|wenn|wanneer|ketika|saat"
    r"|когда|если|при|перед|после|для|использу\w+|применя\w+|вызыва\w+|коли|якщо)\b"
    r"|[当當时時]|[适適]用|用[于於]|触发|觸發|如果|需要|[之以][前后後]|[前后後]的|在[^，。]{1,20}[前后後]",
)
# Letters of a language whose ways of saying "when" are not listed above.
_OTHER_LANGUAGE = re.compile(r"[^\W\d_a-zа-яё\u4e00-\u9fff]")


def says_when(description: str) -> bool:
    """True also where it cannot be told."""
    text = description.lower()
    return bool(_WHEN.search(text) or _OTHER_LANGUAGE.search(text))


def long_body(body: str) -> str:
    """A sentence with its size if it is too long, else empty."""
    body = body.strip()
    lines, tokens = body.count("\n") + 1, estimated_tokens(len(body.encode()))
    if lines <= _LINE_LIMIT and tokens <= _TOKEN_LIMIT:
        return ""
    return f"It has {lines:,} lines, and an estimated {round(tokens, -2):,} tokens."
