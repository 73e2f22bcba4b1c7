"""Runs a trial in the background, and only one at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.trials import Arm, Request, Trial
from skillshelf.trials.processes import StoppedError
from skillshelf.trials.runs import Finished, Runner

PARALLEL_RUNS = 2
_SIGN_IN_REFUSED = "The provider refused the sign-in, so the other runs were stopped."


class Job:
    """A job makes the runs of one trial, and hands the trial to `keep` after each."""

    def __init__(self, key: SkillKey, trial: Trial, runner: Runner, keep: Callable[[Trial], None]) -> None:
        self.key = key
        self.name = runner.driver.skill.name
        self.trial = trial
        self.problem = ""  # why the results could not be kept
        self._runner = runner
        self._keep = keep
        self._stop = threading.Event()
        self._done = threading.Event()
        self._keeping = threading.Lock()
        self._client_is_set_up = threading.Event()

    @property
    def is_running(self) -> bool:
        return not self._done.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        """Waits for the job to end, and returns whether it has."""
        return self._done.wait(seconds)

    def stop(self) -> None:
        """Stops the job, and returns when the child processes have ended."""
        self._stop.set()
        self.wait()

    def work(self, then: Callable[[], None]) -> None:
        """Makes every run, and calls `then` however that ends."""
        first, *others = _order_of_runs(self.trial)
        at_once = 1 if self._runner.driver.runs_alone else PARALLEL_RUNS
        try:
            with ThreadPoolExecutor(at_once, "trial") as pool:
                first_run = pool.submit(self._run, *first)
                first_run.add_done_callback(lambda _: self._client_is_set_up.set())
                # A new or updated client unpacks its own skills as it starts, and two at once leave some of them out.
                self._client_is_set_up.wait()
                other_runs = [pool.submit(self._run, request, arm) for request, arm in others]
                for run in (first_run, *other_runs):
                    run.result()
        finally:
            self._done.set()
            then()

    def _run(self, request: Request, arm: Arm) -> None:
        if self._stop.is_set():
            return
        try:
            finished = self._runner.run(request, arm, self._stop, on_output=self._client_is_set_up.set)
        except StoppedError:
            return
        self._add(finished)

    def _add(self, finished: Finished) -> None:
        """Keeps a run, and stops the job if more runs would be wasted."""
        with self._keeping:
            self.trial = self.trial._replace(runs=(*self.trial.runs, finished.run))
            if finished.sign_in_refused:
                self.trial = self.trial._replace(stopped_because=_SIGN_IN_REFUSED)
                self._stop.set()
            try:
                self._keep(self.trial)
            except RefusalError as refusal:
                self.problem = str(refusal)
                self._stop.set()


def _order_of_runs(trial: Trial) -> list[tuple[Request, Arm]]:
    """Returns the runs round by round, so that a stopped trial has tried every request and arm about equally."""
    one_round: list[tuple[Request, Arm]] = []
    for request in trial.requests:
        one_round.extend((request, arm) for arm in trial.arms)
    return one_round * trial.repeats
