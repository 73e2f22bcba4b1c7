"""A running server, and what it costs the machine."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmark.subject import SKILLSHELF, Subject


class Server(NamedTuple):
    pid: int
    address: str  # without a slash at its end

    @property
    def cpu_seconds(self) -> float:
        _, _, after_name = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")
        user, system = after_name.split()[11:13]  # utime and stime, in clock ticks
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    @property
    def peak_megabytes(self) -> float:
        return self._status("VmHWM") / 1024

    @property
    def threads(self) -> int:
        return self._status("Threads")

    def wait_until_quiet(self) -> None:
        """Waits for the work that goes on after a page has loaded."""
        spent = 0.0
        while self.cpu_seconds - spent > 0.1:
            spent = self.cpu_seconds
            time.sleep(2)

    def _status(self, field: str) -> int:
        _, _, after_field = Path(f"/proc/{self.pid}/status").read_text().partition(f"{field}:")
        return int(after_field.split()[0])


@contextmanager
def serving(subject: Subject) -> Iterator[Server]:
    command = [SKILLSHELF, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, cwd=subject.project, env=subject.environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            link = next(line.strip() for line in process.stdout or () if line.startswith("http"))
            yield Server(process.pid, link.removesuffix("/"))
        finally:
            process.terminate()
            process.wait()
