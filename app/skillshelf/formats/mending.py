"""Rewrites a skill's file so that agents read what its author meant. Where that is open to doubt, it refuses."""

import re
from collections.abc import Collection
from typing import Any

from skillshelf.formats.encoding import wide_encoding
from skillshelf.formats.frontmatter import is_null, is_text
from skillshelf.formats.frontmatter_text import Field, block_range, fields_by_line, quoted
from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, YamlLimitError, parse_yaml
from skillshelf.model.errors import RefusalError

_BLANK_START = re.compile(r"\A\s+(?=---[ \t]*\r?\n)")
_TRUE_COMMENT = re.compile(r"  +# [^\n]*\Z")  # two spaces before the mark and one after it
_STRAY_KEY = re.compile(r"\n\s*[a-z_-]+:(?:\s|$)")
_OWN_LINE_COMMENT = re.compile(r"\n\s*#")
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# Western text has few accented letters in a row, and they are inside words. Any other alphabet is all such bytes.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{3}|[\xc2-\xdf][\x80-\xbf]|[\x00\x81\x8d\x8f\x90\x9d]")
_ODD_IN_A_WORD = re.compile(rb"[A-Za-z][\xa1-\xac\xaf-\xb3\xb5-\xbf][A-Za-z]")


class Mended:
    """`prose` names the fields in which “ #”, “&” and “!” are text, and `texts` those that must be read as text."""

    def __init__(self, content: bytes, prose: Collection[str], texts: Collection[str]) -> None:
        self.done: list[str] = []  # a phrase for each repair
        self.guess = ""  # a sentence, if the encoding had to be assumed
        self._prose, self._texts = prose, texts
        text = self._from_line_one(self._decoded(content))
        if found := block_range(text):
            text = text[: found[0]] + self._block(text[found[0] : found[1]]) + text[found[1] :]
        self.text = text

    def _decoded(self, content: bytes) -> str:
        encoding = wide_encoding(content) or "utf-8"
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError as error:
            if encoding != "utf-8" or _NOT_WESTERN.search(content) or _ODD_IN_A_WORD.search(content):
                raise RefusalError("Its bytes do not tell its encoding. Save it as UTF-8 in your editor.") from error
            encoding, text = "Windows-1252", content.decode("cp1252")
            letters = " ".join(dict.fromkeys(letter for letter in text if not letter.isascii()))
            self.guess = f"is taken for Windows-1252, which gives {letters}. Check that in the diff."
        if encoding != "utf-8":
            self.done.append(f"save it as UTF-8 in place of {encoding.upper() if encoding[0] == 'u' else encoding}")
        return text

    def _from_line_one(self, text: str) -> str:
        if text.startswith("\ufeff"):
            self.done.append("remove the byte-order mark")
            text = text.lstrip("\ufeff")
        if text.lstrip().startswith("---\r") and "\n" not in text:
            self.done.append("end its lines in LF in place of CR")
            text = text.replace("\r", "\n")
        if _BLANK_START.match(text):
            self.done.append("remove the blank space before the frontmatter")
            text = text.lstrip()
        return text

    def _block(self, block: str, nested: bool = False) -> str:
        for field in reversed(fields_by_line(block)):
            block = block[: field.start] + self._value(block, field, nested) + block[field.end :]
        return block

    def _value(self, block: str, field: Field, nested: bool) -> str:
        written = block[field.start : field.end]
        prose, text = (not nested and field.key in keys for keys in (self._prose, self._texts))
        value, valid = _read(block[field.line : field.end] + "\n", field.key)
        if written[:1] in ("\r", "\n") and not (prose and not isinstance(value, list)):
            if not isinstance(value, str | list) and (not valid or "---" in written):
                return self._block(written, nested=True)
            return written
        comment = found[0] if (found := _TRUE_COMMENT.search(written)) else ""
        bare = written.removesuffix(comment).strip()
        if not bare or bare.startswith("# ") or (bare.startswith("*") and len(bare.split()) == 1):
            return written  # nothing, or an alias
        if isinstance(value, str) and bare[0] in "\"'|>" and valid:
            if "---" not in value:
                return written
            meant = value
            comment = found[0] if (found := re.search(r"""(?<=["'])[ \t]+#[^\n"']*\Z""", written)) else ""
        elif not valid or "---" in bare or (prose and _is_cut(bare)) or (text and _is_no_text(value)):
            meant = value if isinstance(value, str) and bare[0] in "\"'" else _as_text(field.key, bare, prose)
        else:
            return written
        self.done.append(f"put the {field.key} in quotes")
        lead = written[: len(written) - len(written.lstrip())]
        return (" " if lead.endswith("\n") else lead) + quoted(meant) + comment


def _read(field: str, key: str) -> tuple[Any, bool]:
    try:
        tree = parse_yaml(field)
    except YamlLimitError as error:
        raise RefusalError(f"Its frontmatter is past skillshelf's limits: {error}.") from error
    except InvalidYamlError:
        return None, False
    return tree.value.get(key) if isinstance(tree.value, dict) else None, not tree.flush_line


def _is_cut(bare: str) -> bool:
    if bare[0] in "&!":
        return not re.match(r"""!!str |&\S+\s+["'|>]""", bare)
    return bool(re.search(r"(?:^|[ \t])#", bare)) and not _OWN_LINE_COMMENT.search(bare)


def _is_no_text(value: Any) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, Plain) and not is_text(value) and not is_null(value))


def _as_text(key: str, bare: str, prose: bool) -> str:
    """What stands there, as a person reads it."""
    doubt = RefusalError(f"It is not clear what its {key} is meant to be, so that needs an editor.")
    if ("\n" in bare and not prose) or _STRAY_KEY.search(bare) or _OWN_LINE_COMMENT.search(bare):
        raise doubt
    if _UNSEEN.search(bare) or re.match(r"[|>][-+0-9]*\s*\n", bare):
        raise doubt
    text = re.sub(r"[ \t]*\r?\n\s*", " ", bare)
    if (mark := text[0]) not in "\"'":
        return text
    if text.count(mark) == 1:
        raise doubt
    # In "Say "hi" twice" the outer marks wrap the text, and in "Hi" or "bye" they belong to it.
    closes_early = re.match(rf"{mark}[^{mark}]*[^\s{mark}]{mark}\W", text)
    return text[1:-1] if text.endswith(mark) and not closes_early else text
