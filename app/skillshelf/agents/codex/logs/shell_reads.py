"""Which skill files a shell command has read. The client itself tells that only for the simplest commands."""

import itertools
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.logs import text_of

_READERS = frozenset({"cat", "sed", "head", "tail", "nl", "bat", "less", "more", "awk", "type", "get-content", "gc"})
_SCRIPT_FLAGS = ("-c", "-lc", "-Command")
_SEPARATORS = ";&|()\n"
_LEADING = frozenset({"then", "else", "do", "{"})
_HOME = re.compile(r"\A\$(?:HOME|\{HOME\})(?=/|\Z)")
_FRONTMATTER = re.compile(r"^[\s\d]{0,12}description:", re.MULTILINE)
_SCRIPT_LIMIT = 20_000  # characters


def skills_read(item: dict[str, Any]) -> Iterator[str]:
    """The exit code is only that of the last command, so the output has a say too."""
    output = text_of(item.get("aggregated_output"))
    if item.get("exit_code") != 0 and not _FRONTMATTER.search(output):
        return
    slashed = output.replace(os.sep, "/")
    for part in item["parsed_cmd"]:
        match part:
            case {"type": "read", "path": str(path)}:
                paths = [path]
            case {"type": "unknown", "cmd": str(script)} if SKILL_FILE in script and len(script) <= _SCRIPT_LIMIT:
                paths = list(files_read(script))
            case _:
                continue
        for path in paths:
            complaint = f"{os.path.basename(os.path.dirname(path))}/{SKILL_FILE}: "
            failed = any(complaint + cause in slashed for cause in ("No such file", "Permission denied"))
            if os.path.basename(path) == SKILL_FILE and not failed:
                yield path


def files_read(script: str) -> Iterator[str]:
    """Also inside `bash -lc '…'`. A path is relative to where the script starts."""
    folder = ""
    for program, *words in _commands(script):
        is_reader = os.path.basename(program).lower() in _READERS
        for flag, inner in itertools.pairwise(words) if not is_reader else ():
            yield from files_read(inner) if flag in _SCRIPT_FLAGS else ()
        words = [_HOME.sub("~", word) for word in words]
        paths = [word if word.startswith("~") else os.path.join(folder, word) for word in words]
        if program == "cd" and paths:
            folder = paths[-1]
        elif is_reader and not any(w.startswith(("-i", "--in-place")) for w in words):
            for before, path in zip([program, *words], paths, strict=False):
                if ">" not in before and not set(path) & set("$*?`"):
                    yield path


def _commands(script: str) -> Iterator[list[str]]:
    """Up to a here-document, whose lines are not commands, or a quote that is never closed."""
    words = shlex.shlex(script.replace("\\\n", " "), posix=True, punctuation_chars=_SEPARATORS + "<>")
    words.whitespace, words.whitespace_split = " \t\r", True
    words.escape = "" if os.name == "nt" else "\\"
    command: list[str] = []
    try:
        for word in words:
            if word.startswith("<<"):
                break
            if word and not word.strip(_SEPARATORS):
                yield from filter(None, [command])
                command = []
            elif command or word not in _LEADING:
                command.append(word)
    except ValueError:
        return
    yield from filter(None, [command])
