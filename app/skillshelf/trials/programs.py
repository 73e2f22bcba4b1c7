"""Finds an agent's program, and the command that starts it without a shell."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from skillshelf.model.errors import RefusalError

_BATCH_ENDINGS = (".cmd", ".bat")
_WINDOWS_ENDINGS = (".exe", *_BATCH_ENDINGS)
_SCRIPT_ENDINGS = (".js", ".cjs", ".mjs")
# The line of npm's batch file that passes the arguments on: "%dp0%\node_modules\PACKAGE\cli.js" %*
_SHIM_TARGET = re.compile(r'"%~?dp0%?\\([^"%]+)"\s+%\*')


def find_program(name: str, environment: Mapping[str, str], other_folders: Sequence[str] = ()) -> str | None:
    """Returns the program's path on PATH or else in the other folders.

    It never looks in the working directory, which can be a stranger's repository.
    """
    on_path = environment.get("PATH", "").split(os.pathsep)
    endings = _WINDOWS_ENDINGS if sys.platform == "win32" else ("",)
    for folder in (*on_path, *other_folders):
        if not os.path.isabs(folder):
            continue
        for ending in endings:
            path = os.path.join(folder, name + ending)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


def command_for(program: str, environment: Mapping[str, str]) -> list[str]:
    """Returns the words that start the program.

    Windows hands a batch file's arguments to cmd.exe, which would parse their quotes, & and % again. So the program
    that npm's batch file stands for is started in its place.
    """
    if not program.lower().endswith(_BATCH_ENDINGS):
        return [program]
    target = _shim_target(program)
    if target.lower().endswith(".exe"):
        return [target]
    if target.lower().endswith(_SCRIPT_ENDINGS):
        node = find_program("node", {}, [os.path.dirname(program)]) or find_program("node", environment)
        if node and not node.lower().endswith(_BATCH_ENDINGS):
            return [node, target]
    raise RefusalError(
        f"{program} is a batch file, which would garble the settings that make a trial safe. "
        "Put the folder of the agent's own .exe first on PATH."
    )


def _shim_target(batch_file: str) -> str:
    """Returns the file to which a batch file of npm's passes its arguments, or nothing for any other."""
    try:
        text = Path(batch_file).read_text("utf-8", "replace")
    except OSError:
        return ""
    found = _SHIM_TARGET.search(text)
    if not found:
        return ""
    return os.path.join(os.path.dirname(batch_file), *found[1].split("\\"))
