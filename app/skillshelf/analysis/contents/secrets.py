"""Decides what of a skill's or a plugin's files may be printed or copied.

Markdown and scripts are what a review is for, and their author must not be able to hide them by a name. So only
their permissions withhold them. Any other file is withheld at the first sign that it is private.
"""

import json
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from skillshelf.analysis.contents.attachments import is_script
from skillshelf.disk.permissions import is_owner_only
from skillshelf.formats.jsonc import COMMENT, TRAILING_COMMA, blank
from skillshelf.model.disk import Disk, Kind, Reader, is_within
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import is_workflow

MASK = "<withheld>"

_SECRET_NAME = re.compile(
    r"""
    ^\.env | \.env$
    | (?<![a-z]) (?: tokens? | secrets? | credentials? | creds | passwords? | passwd | cookies? | o?auth
                   | api[_-]?keys? | private[_-]?key | service[_-]?account ) (?![a-z])
    | \.(?: pem | key | ppk | p8 | p12 | pfx | jks | keystore | tfvars )$
    | ^id_(?: rsa | dsa | ecdsa | ed25519 )
    | ^[._](?: netrc | npmrc | pypirc | pgpass | htpasswd )$
    | \.local\.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_FOLDER = re.compile(r"(?:^|/)(?:\.?secrets?|\.?credentials?|\.ssh)/", re.IGNORECASE)
_SECRET_WORD = r"(?:token|secret|passw(?:or)?d|passphrase|[_-]pass|(?:api|access|private|secret)[_-]?key|authorization)"
_SECRET_FIELD = re.compile(rf"{_SECRET_WORD}$", re.IGNORECASE)
_SECRET_TABLES = ("env", "headers", "http_headers")  # of a server, in which any value can be a key
# One word with a digit in it, or a long one in quotes. Neither has room for a command.
_LITERAL = r"""(?:(?=[\w.+/~-]*\d)[\w.+/~-]{8,}|(?<=["'])[\w.+/~-]{8,}(?=["']))=*+(?![\w.+/~(\[-])"""
_ASSIGNED = re.compile(
    rf"""((?:{_SECRET_WORD}|_key)["']?(?:[ \t]*[:=][ \t]*| )["']?(?:(?:Bearer|Basic) )?){_LITERAL}""", re.IGNORECASE
)
_JSON_ENDINGS = (".json", ".jsonc")
_SETTINGS_ENDINGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties")
# A whole value, as a password can hold any character. One that names a variable, or opens a block, is no secret.
_SETTING = re.compile(
    rf"""^([ \t"'\w.-]*{_SECRET_WORD}["']?[ \t]*[:=][ \t]*+)(?!["']?\$\{{|[|>\[{{])\S.*""", re.IGNORECASE | re.MULTILINE
)
_ISSUED_KEY = re.compile(r"\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|AIza)[\w-]{16,}")
_IN_ADDRESS = re.compile(r"(://[\w.%+-]+:)[\w.%+~!-]+(?=@)")
_PRIVATE_KEY = re.compile(r"(PRIVATE KEY-----)(?:\r?\n[A-Za-z0-9+/=]+(?=\r?\n))+")
_HINTS = ("token", "secret", "pass", "key", "authorization")


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".mdx", ".mdc", ".markdown"))


def why_own_file_is_withheld(file: str) -> str:
    """Returns nothing for a skill's own file, which goes to the model, unless a link makes it some other file."""
    if ".md" in os.path.basename(file).lower() or is_workflow(file):
        return ""
    return "it is a link to a file that is not Markdown"


class _Rules(NamedTuple):
    lines: Sequence[str]


def _ignore_rules(content: bytes) -> _Rules:
    lines = [line.strip() for line in content.decode("utf-8-sig", "replace").splitlines()]
    return _Rules([line for line in lines if line and not line.startswith("#")])


_IGNORE_RULES = Reader("ignore rules", _Rules, _ignore_rules, 20_000)


class Privacy(NamedTuple):
    """Judges the files of one skill or plugin."""

    disk: Disk
    folder: str  # real

    def why_withheld(self, name: str, path: str, is_program: bool = False) -> str:
        """Returns why the file with this relative name and real path is neither shown nor copied, or nothing."""
        if self.is_closed(path):
            return "only its owner may read it"
        if is_program or is_markdown(path) or is_script(path):
            return ""
        if not is_within(path, self.folder):
            return "it is a link to a file outside the folder"
        if _SECRET_NAME.search(os.path.basename(name)) or _SECRET_NAME.search(os.path.basename(path)):
            return "a file of that name can hold secrets"
        if _SECRET_FOLDER.search(name):
            return "a folder of that name can hold secrets"
        if self._is_ignored(name):
            return "a .gitignore in the folder names it"
        return ""

    def is_closed(self, path: str) -> bool:
        """Returns whether the file was made readable by its owner alone."""
        # Under a strict umask the folder is closed too, and a file's permissions say nothing.
        return is_owner_only(path) and not is_owner_only(self.folder)

    def _is_ignored(self, name: str) -> bool:
        """Returns whether a rule matches the file or a folder above it. Most skills are in no repository to ask."""
        parts = name.split("/")
        for depth in reversed(range(len(parts))):  # the nearest .gitignore comes first
            below = "/".join(parts[depth:])
            for rule in reversed(self._ignore_rules(parts[:depth])):  # the last one that matches decides
                pattern = rule.removeprefix("!").removeprefix("**/").strip("/")
                if fnmatchcase(f"/{below}/", f"*/{pattern}/*"):
                    return not rule.startswith("!")
        return False

    def _ignore_rules(self, subfolders: Sequence[str]) -> Sequence[str]:
        file = os.path.join(self.folder, *subfolders, ".gitignore")
        if self.disk.kind(file) is not Kind.FILE:
            return ()
        try:
            return self.disk.read(file, _IGNORE_RULES).lines
        except UnreadableError:
            return ()


def masked_file(name: str, text: str) -> str:
    """Returns a file's text without the values that look like secrets. Markdown is for the model, and stays whole."""
    if is_markdown(name):
        return text
    if is_script(name):  # the values of a package.json or a Taskfile.yml are commands
        return masked(text)
    if name.lower().endswith(_JSON_ENDINGS):
        text = _masked_json(text)
    elif name.lower().endswith(_SETTINGS_ENDINGS):
        text = _SETTING.sub(rf"\1{MASK}", text)
    return masked(text)


def masked(text: str) -> str:
    """Returns the text without keys of well-known forms, passwords in addresses, and values such as `API_KEY`'s."""
    text = _ISSUED_KEY.sub(MASK, text)
    if "@" in text:
        text = _IN_ADDRESS.sub(rf"\1{MASK}", text)
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):  # many times quicker than the patterns
        return text
    text = _PRIVATE_KEY.sub(rf"\1\n{MASK}", text)
    return _ASSIGNED.sub(rf"\1{MASK}", text)


def _masked_json(text: str) -> str:
    """Returns the text as it is, unless it has values to mask. Then it is laid out afresh, without comments."""
    try:
        value = _parsed(text)
        safe = _masked_value(value, is_secret=False)
    except (ValueError, RecursionError):
        return text
    if safe == value:
        return text
    laid_out = json.dumps(safe, indent=2, ensure_ascii=False)
    return laid_out.encode("utf-8", "replace").decode()  # JSON can spell half a character


def _parsed(text: str) -> Any:
    """Returns the value of JSON that may have comments and trailing commas."""
    try:
        return json.loads(text)
    except ValueError:
        return json.loads(blank(TRAILING_COMMA, blank(COMMENT, text)))


def _masked_value(value: Any, is_secret: bool) -> Any:
    if isinstance(value, list):
        return _masked_list(value, is_secret)
    if not isinstance(value, dict):
        return MASK if is_secret and isinstance(value, str) else value
    safe = {}
    for key, item in value.items():
        if key in _SECRET_TABLES and isinstance(item, dict):
            safe[key] = dict.fromkeys(item, MASK)
        else:
            safe[key] = _masked_value(item, is_secret=bool(_SECRET_FIELD.search(key)))
    return safe


def _masked_list(items: list[Any], is_secret: bool) -> list[Any]:
    """Also masks the argument after an option such as `--api-key`."""
    safe = []
    follows_option = False
    for item in items:
        safe.append(_masked_value(item, is_secret or follows_option))
        follows_option = isinstance(item, str) and item.startswith("-") and bool(_SECRET_FIELD.search(item))
    return safe
