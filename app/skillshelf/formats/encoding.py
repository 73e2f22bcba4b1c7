"""Decodes bytes into the text that their author saved. Windows PowerShell and Notepad can write UTF-16."""

import codecs

# Without a byte-order mark, the first two dashes of the frontmatter still show the encoding.
_ENCODING_BY_DASHES = {b"-\0-\0": "utf-16-le", b"\0-\0-": "utf-16-be"}


def wide_encoding(content: bytes) -> str:
    """Returns the name of the encoding if it is a form of UTF-16, and else nothing."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return _ENCODING_BY_DASHES.get(content[:4], "")


def is_text(content: bytes) -> bool:
    """Returns whether the bytes are text, which holds no NUL unless it is UTF-16."""
    return b"\0" not in content or bool(wide_encoding(content))


def decoded(content: bytes) -> str:
    """Returns the text as a person would see it. An agent may read it otherwise, as each has its own rule."""
    encoding = wide_encoding(content) or "utf-8-sig"
    return content.decode(encoding, "replace")


def with_unix_line_ends(text: str) -> str:
    """Returns the text with LF for each CRLF. One character is far quicker to rule out than two."""
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n")
