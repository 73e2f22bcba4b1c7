"""All that the findings need from one skill file, so that a warm index reads none."""

import codecs
from typing import Any, NamedTuple

from skillshelf.analysis.findings.frontmatter import read_frontmatter
from skillshelf.skills.disk import Reader
from skillshelf.skills.faults import Fault

_KEPT = 2000  # characters of a name or description


class Facts(NamedTuple):
    faults: dict[str, str]  # a sentence for each `Fault` that the bytes alone show
    description: str  # as its author meant it


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def read_facts(content: bytes) -> Facts:
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    fields, _, faults = read_frontmatter(text)
    if detail := _not_utf8(content):
        faults = {Fault.ENCODING: detail} | (faults if fields is not None else {})
    elif content.startswith(codecs.BOM_UTF8):
        faults[Fault.BYTE_ORDER_MARK] = "Its first three bytes are a byte-order mark."
    description = _text((fields or {}).get("description"))
    if fields is not None and not description:
        faults[Fault.NO_DESCRIPTION] = "The frontmatter has no description."
    return Facts({str(fault): detail for fault, detail in faults.items()}, description[:_KEPT])


def _not_utf8(content: bytes) -> str:
    if b"\0" in content[:4]:
        return "It has zero bytes between its letters, as UTF-16 does."
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return f"Line {line} has the byte {content[error.start]:#04x}, which is not UTF-8."
    return ""


FACTS = Reader("findings facts", Facts, read_facts, limit=1_000_000)
