"""Puts one request to the agent once, and works out what came of it."""

import json
import os
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.placement import Placement, State
from skillshelf.model.trials import TURN_LIMIT, Arm, Driver, FolderCopy, Heard, Request, Run
from skillshelf.trials import processes
from skillshelf.trials.leaks import reached_skill
from skillshelf.trials.lines import line_of

ANSWER_LIMIT = 20_000  # characters that are kept
_ERROR_LIMIT = 1000
_NOT_COPIED = (".git", "node_modules")


class Finished(NamedTuple):
    """Holds a run, and whether every further one would fail as it did."""

    run: Run
    sign_in_refused: bool


class Runner(NamedTuple):
    """A runner makes the runs of one trial."""

    client: processes.Client
    driver: Driver
    current_view: Callable[[], View]  # reads the disk afresh, for the folder in which the runs start

    def run(self, request: Request, arm: Arm, stop: threading.Event, on_output: Callable[[], None]) -> Finished:
        """Makes one run. Raises `StoppedError`."""
        driver = self.driver
        heard = Heard()
        view_before = self.current_view() if arm == "with" else None
        failure, seconds = self._launch(request, arm, self._listener(arm, heard, on_output), stop)

        cause = self._why_it_does_not_count(arm, heard, failure)
        passed = None
        if driver.baseline and request.expect and not cause:
            passed = request.expect.casefold() in heard.answer.casefold()
        clients_model = heard.model if driver.leaves_model_to_client else ""
        router_text = driver.router_text(request.text, arm)
        run = Run(
            request=request.text,
            arm=arm,
            chosen=_chosen_names(heard),
            fired=heard.has_chosen(driver.skill),
            error=cause[:_ERROR_LIMIT] or None,
            passed=passed,
            answer=_shortened(heard.answer) if driver.baseline else "",
            tokens=heard.tokens,
            seconds=round(seconds, 2),
            state=self._state_in(view_before, clients_model) if view_before else None,
            model=clients_model,
            router_text=bool(router_text.text),
            router_described=router_text.describes(driver.skill),
        )
        return Finished(run, heard.sign_in_refused)

    def _launch(
        self, request: Request, arm: Arm, listener: processes.Listener, stop: threading.Event
    ) -> tuple[str, float]:
        """Runs the client in a scratch folder. Returns why it failed, if it did, and how many seconds it took."""
        began = time.monotonic()
        try:
            with processes.scratch_folder() as scratch:
                copy_path = str(scratch / "copy")
                launch = self.driver.launch(request.text, arm, copy_path)
                if launch.copy:
                    _make_copy(launch.copy, copy_path)
                began = time.monotonic()  # the copying is no part of the run
                failure = self.client.run(launch, scratch, listener, stop, processes.RUN_SECONDS)
        except OSError as error:
            failure = f"Could not set the run up: {error}."
        return failure, time.monotonic() - began

    def _listener(self, arm: Arm, heard: Heard, on_output: Callable[[], None]) -> processes.Listener:
        """Returns a listener that has the driver fill in `heard`."""

        def hear_output(line: str) -> None:
            on_output()
            try:
                event = json.loads(line)
            except (ValueError, RecursionError):
                return
            if isinstance(event, dict):
                self.driver.hear(event, arm, heard)

        return processes.Listener(
            output=hear_output,
            log=lambda line: self.driver.hear_log(line, heard),
            has_enough=lambda: self._is_answered(heard) or _is_out_of_turns(heard),
        )

    def _is_answered(self, heard: Heard) -> bool:
        """Tells whether the skill has fired, if that is all that the trial asks. The rest would only cost tokens."""
        return not self.driver.baseline and heard.has_chosen(self.driver.skill)

    def _why_it_does_not_count(self, arm: Arm, heard: Heard, failure: str) -> str:
        """Returns a sentence, or nothing for a run that counts. `failure` is that of the process."""
        if heard.error:
            return heard.error
        if _is_out_of_turns(heard) and not self._is_answered(heard):
            return f"It was ended at the limit of {TURN_LIMIT} turns."
        if not failure and not heard.ended and not self._is_answered(heard):
            failure = "It ended without an answer."
        if failure and heard.trouble:
            return f"{failure} Its last error: {heard.trouble}"
        if failure:
            return failure

        driver = self.driver
        fired = heard.has_chosen(driver.skill)
        if arm == "without" and (fired or reached_skill(heard, driver.skill, driver.skill_text)):
            return "The model reached the skill in the run without it."
        return "" if fired else driver.blind_spot(heard)

    def _state_in(self, view: View, clients_model: str) -> State:
        """Returns how the catalog of a run that started from this view listed the skill."""
        if self.driver.holds_line:
            return self.driver.state
        catalog = view.catalog
        if clients_model:
            catalog = view.catalog_at(view.setup.window(clients_model))
        return line_of(view, self.driver.skill.file, catalog).state


def _is_out_of_turns(heard: Heard) -> bool:
    return heard.out_of_turns or len(heard.turns) > TURN_LIMIT


def _chosen_names(heard: Heard) -> tuple[str, ...]:
    """Returns the name of each chosen skill once, in order."""
    names = (chosen.name if isinstance(chosen, Placement) else chosen for chosen in heard.chosen)
    return tuple(dict.fromkeys(names))


def _shortened(answer: str) -> str:
    if len(answer) <= ANSWER_LIMIT:
        return answer
    return answer[:ANSWER_LIMIT] + "…"


def _make_copy(copy: FolderCopy, destination: str) -> None:
    """Copies the folder. Links are followed, so that nothing written to the copy can reach the user's files."""

    def is_left_out(folder: str, name: str) -> bool:
        path = os.path.join(folder, name)
        return name in _NOT_COPIED or not os.path.exists(path) or copy.omits(path)

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_left_out(folder, name)]

    shutil.copytree(copy.folder, destination, ignore=left_out, copy_function=shutil.copyfile)
    for name, text in copy.additions.items():
        path = Path(destination, name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
