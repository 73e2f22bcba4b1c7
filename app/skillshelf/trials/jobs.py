"""A trial in the background. One runs at a time."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.trials import Arm, Driver, Request, Run, Trial
from skillshelf.trials.processes import Client, StoppedError
from skillshelf.trials.runs import run_once

PARALLEL_RUNS = 2


class Job:
    def __init__(
        self, key: SkillKey, trial: Trial, client: Client, driver: Driver, keep: Callable[[Trial], None]
    ) -> None:
        self.key = key
        self.name = driver.skill.name
        self.trial = trial
        self.problem = ""  # why the results could not be kept
        self._client = client
        self._driver = driver
        self._keep = keep
        self._stop = threading.Event()
        self._done = threading.Event()
        self._keeping = threading.Lock()
        self._set_up = threading.Event()

    @property
    def is_running(self) -> bool:
        return not self._done.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        return self._done.wait(seconds)

    def stop(self) -> None:
        """Returns when the child processes have ended."""
        self._stop.set()
        self.wait()

    def work(self, then: Callable[[], None]) -> None:
        trial = self.trial
        # Round by round, so that a trial that is stopped has tried every request and arm about equally.
        order = [(request, arm) for _ in range(trial.repeats) for request in trial.requests for arm in trial.arms]
        try:
            with ThreadPoolExecutor(PARALLEL_RUNS, "trial") as pool:
                first = pool.submit(self._run, *order[0])
                first.add_done_callback(lambda _: self._set_up.set())
                # A new or updated client unpacks its own skills as it starts, and two at once leave some of them out.
                self._set_up.wait()
                for run in [first, *(pool.submit(self._run, *turn) for turn in order[1:])]:
                    run.result()
        finally:
            self._done.set()
            then()

    def _run(self, request: Request, arm: Arm) -> None:
        if not self._stop.is_set():
            with suppress(StoppedError):
                self._add(run_once(self._client, self._driver, request, arm, self._stop, self._set_up.set))

    def _add(self, run: Run) -> None:
        with self._keeping:
            self.trial = self.trial._replace(runs=(*self.trial.runs, run))
            try:
                self._keep(self.trial)
            except RefusalError as refusal:
                self.problem = str(refusal)
                self._stop.set()


class Jobs:
    def __init__(self) -> None:
        # What an agent is looked for and started with. Empty unless the user's own process supplies it.
        self.environment: Mapping[str, str] = {}
        self.latest: Job | None = None
        self._starting = threading.Lock()

    @property
    def running(self) -> Job | None:
        return job if (job := self.latest) and job.is_running else None

    def start(self, prepared: Callable[[], Job], then: Callable[[], None]) -> Job:
        with self._starting:
            if other := self.running:
                raise RefusalError(f"A trial of {other.name} is running. Wait for it, or stop it.")
            job = prepared()
            threading.Thread(target=job.work, args=(then,), name="trial").start()
            self.latest = job
            return job

    def stop(self) -> None:
        with self._starting:
            if job := self.running:
                job.stop()
