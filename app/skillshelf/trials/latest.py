"""Keeps the latest trial's job. Every command has this, and only a trial imports what runs one."""

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from skillshelf.model.errors import RefusalError

if TYPE_CHECKING:
    from skillshelf.trials.jobs import Job


class Jobs:
    """Holds the latest job, and lets no other start while it runs."""

    def __init__(self) -> None:
        # What an agent is looked for and started with. Empty unless the user's own process supplies it.
        self.environment: Mapping[str, str] = {}
        self.latest: Job | None = None
        self._starting = threading.Lock()

    @property
    def running(self) -> "Job | None":
        job = self.latest
        return job if job and job.is_running else None

    def start(self, prepared: Callable[[], "Job"], then: Callable[[], None]) -> "Job":
        """Starts the job that `prepared` returns, and calls `then` when it has ended."""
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
