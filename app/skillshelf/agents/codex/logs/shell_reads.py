"""Tells which skill files a shell command has read. The client itself tells that only for the simplest commands."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.shell import Pipeline, Redirection, parse_shell, split_redirections, without_keywords
from skillshelf.model.logs import text_of

_READERS = frozenset({"cat", "sed", "head", "tail", "nl", "bat", "less", "more", "awk", "type", "get-content", "gc"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})
_SCRIPT_FLAGS = ("-c", "-lc", "-Command")
_IN_PLACE_FLAGS = ("-i", "--in-place")
_EXPANDED = frozenset("$*?`")  # only the shell knew what a path with one of these meant
_HOME = re.compile(r"\A\$(?:HOME|\{HOME\})(?=/|\Z)")
_FRONTMATTER = re.compile(r"^[\s\d]{0,12}description:", re.MULTILINE)
_SCRIPT_LIMIT = 20_000  # characters
_NESTING_LIMIT = 5  # of scripts given to another shell


def skills_read(item: dict[str, Any]) -> Iterator[str]:
    """Yields the skill files that a logged command has read with success."""
    output = text_of(item.get("aggregated_output"))
    # The exit code is only that of the last command, so the output has a say too.
    if item.get("exit_code") != 0 and not _FRONTMATTER.search(output):
        return
    slashed_output = output.replace(os.sep, "/")
    for part in item["parsed_cmd"]:
        for path in _paths_in(part):
            if os.path.basename(path) == SKILL_FILE and not _complains_of(slashed_output, path):
                yield path


def files_read(script: str) -> Iterator[str]:
    """Yields the words that a script gives to programs that print files, also inside `bash -lc '…'`.

    Each comes as a path, relative to where the script starts.
    """
    return _read_by_text(script, folder="", nesting=0)


def _paths_in(part: Any) -> list[str]:
    """Returns the files read by one part of a command, as the client has parsed it."""
    match part:
        case {"type": "read", "path": str(path)}:
            return [path]
        case {"type": "unknown", "cmd": str(script)} if SKILL_FILE in script and len(script) <= _SCRIPT_LIMIT:
            return list(files_read(script))
    return []


def _complains_of(output: str, path: str) -> bool:
    folder_name = os.path.basename(os.path.dirname(path))
    complaint = f"{folder_name}/{SKILL_FILE}: "
    return any(complaint + cause in output for cause in ("No such file", "Permission denied"))


def _read_by_text(text: str, folder: str, nesting: int) -> Iterator[str]:
    if nesting <= _NESTING_LIMIT:
        script = parse_shell(text, backslash_escapes=os.name != "nt")
        yield from _read_by_script(script, folder, nesting)


def _read_by_script(script: list[Pipeline], folder: str, nesting: int) -> Iterator[str]:
    """Follows `cd` from the given folder. One in a subshell or a substitution holds only there."""
    for pipeline in script:
        for command in pipeline:
            for word in command.words:
                yield from _read_by_script(word.inner, folder, nesting)
            words, redirections = split_redirections(without_keywords(command.words))
            if not words:
                continue
            program = os.path.basename(words[0].text).lower()
            arguments = [word.text for word in words[1:]]
            if program == "cd" and arguments:
                folder = _path_from(folder, arguments[-1])
            elif program in _READERS:
                yield from _given_to_reader(arguments, redirections, folder)
            else:
                for inner in _inner_scripts(program, arguments, command.heredoc):
                    yield from _read_by_text(inner, folder, nesting + 1)


def _given_to_reader(arguments: Sequence[str], redirections: Sequence[Redirection], folder: str) -> Iterator[str]:
    if any(argument.startswith(_IN_PLACE_FLAGS) for argument in arguments):
        return  # it edits the files, and prints nothing
    inputs = [redirection.target for redirection in redirections if redirection.operator == "<"]
    for name in (*arguments, *inputs):
        path = _path_from(folder, name)
        if _EXPANDED.isdisjoint(path):
            yield path


def _inner_scripts(program: str, arguments: Sequence[str], heredoc: str) -> list[str]:
    """Returns the scripts that a command hands to another shell."""
    scripts = [script for flag, script in pairwise(arguments) if flag in _SCRIPT_FLAGS]
    runs_its_input = program in _SHELLS and all(argument.startswith("-") for argument in arguments)
    if runs_its_input:
        scripts.append(heredoc)
    return scripts


def _path_from(folder: str, name: str) -> str:
    name = _HOME.sub("~", name)
    if name.startswith("~"):
        return name
    return os.path.join(folder, name)
