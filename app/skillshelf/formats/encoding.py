"""Bytes as the text that their author saved. Windows PowerShell and Notepad can write UTF-16."""

import codecs

_FRONTMATTER_WITH_NO_MARK = {b"-\0-\0": "utf-16-le", b"\0-\0-": "utf-16-be"}


def wide_encoding(content: bytes) -> str:
    """Empty unless it is UTF-16."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return _FRONTMATTER_WITH_NO_MARK.get(content[:4], "")


def is_text(content: bytes) -> bool:
    return b"\0" not in content or bool(wide_encoding(content))


def decoded(content: bytes) -> str:
    """Not for what an agent makes of a file, as each has its own rule."""
    return content.decode(wide_encoding(content) or "utf-8-sig", "replace")
