"""One request, put to the agent once."""

import json
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from skillshelf.model.trials import Arm, Driver, FolderCopy, Heard, Request, Run
from skillshelf.trials import processes

ANSWER_LIMIT = 20_000  # characters that are kept
_ERROR_LIMIT = 1000
_NOT_COPIED = (".git", "node_modules")


def run_once(
    client: processes.Client,
    driver: Driver,
    request: Request,
    arm: Arm,
    stop: threading.Event,
    on_output: Callable[[], None],
) -> Run:
    """Raises `StoppedError`."""
    heard, began = Heard(), time.monotonic()

    def fired() -> bool:
        return any(not isinstance(one, str) and one.file == driver.skill.file for one in heard.chosen)

    def take(line: bytes) -> bool:
        on_output()
        with suppress(ValueError, RecursionError):
            if isinstance(event := json.loads(line), dict):
                driver.hear(event, arm, heard)
        return fired() and not driver.baseline  # the question is answered, and the rest would only cost tokens

    try:
        with tempfile.TemporaryDirectory(prefix="skillshelf-", ignore_cleanup_errors=True) as scratch:
            launch = driver.launch(arm, copy_path := os.path.join(scratch, "copy"))
            if launch.copy:
                _make(launch.copy, copy_path)
            began = time.monotonic()
            failure = client.run(launch.arguments, driver.prompt(request.text), take, stop, processes.RUN_SECONDS)
    except OSError as error:
        failure = f"Could not set the run up: {error}."
    if not failure and not heard.ended and (driver.baseline or not fired()):
        failure = "It ended without an answer."
    if not failure and arm == "without" and fired():
        failure = "The model reached the skill in the run without it."
    if failure and heard.trouble:
        failure += f" Its last error: {heard.trouble}"
    cause = (heard.error or failure)[:_ERROR_LIMIT] or None
    judged = driver.baseline and request.expect and not cause
    return Run(
        request=request.text,
        arm=arm,
        chosen=tuple(dict.fromkeys(one if isinstance(one, str) else one.name for one in heard.chosen)),
        fired=fired(),
        error=cause,
        passed=request.expect.casefold() in heard.answer.casefold() if judged else None,
        answer=heard.answer[:ANSWER_LIMIT] + "…" * (len(heard.answer) > ANSWER_LIMIT) if driver.baseline else "",
        tokens=heard.tokens,
        seconds=round(time.monotonic() - began, 2),
    )


def _make(copy: FolderCopy, destination: str) -> None:
    """Links are followed, so that nothing written to the copy can reach the user's files."""

    def ignored(folder: str, names: list[str]) -> list[str]:
        paths = ((name, os.path.join(folder, name)) for name in names)
        return [name for name, path in paths if name in _NOT_COPIED or not os.path.exists(path) or copy.omits(path)]

    shutil.copytree(copy.folder, destination, ignore=ignored, copy_function=shutil.copyfile)
    for name, text in copy.additions.items():
        path = Path(destination, name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
