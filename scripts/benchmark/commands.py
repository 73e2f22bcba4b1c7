"""Whole commands, from start to exit."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmark.subject import SKILLSHELF, Subject

_PEERS = ("claude-skills-doctor==0.7.0", "skill-tax-cli==0.1.0", "lockkeeper==1.4.0")
_PINS = 10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at its peak


def install_peers(folder: Path) -> Path:
    if not all((folder / "bin" / program).exists() for program in ("skilldoctor", "lockkeeper")):
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *_PEERS], check=True)
    return folder / "bin"


def measure_commands(subject: Subject, peers: Path, runs: int) -> Iterator[tuple[str, str]]:
    def figure(command: Sequence[str | Path], empty_index: bool = False) -> str:
        cost = median_cost(subject, command, runs, empty_index)
        return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"

    yield "`skilldoctor --json`", figure([peers / "skilldoctor", "--json"])
    yield "`skill-tax-cli gate`", figure([peers / "skill-tax-cli", "gate", "--window", "200000", "--json"])
    yield "First `check`, empty index", figure([SKILLSHELF, "check", "--json"], empty_index=True)
    yield "`catalog`, warm index", figure([SKILLSHELF, "catalog", "--json"])
    yield "`--help`", figure([SKILLSHELF, "--help"])
    paths = _paths_to_pin(subject)
    # The last in the list is the likeliest to be cut, so that fixes are searched for.
    yield "First `why`, empty index", figure([SKILLSHELF, "why", paths[-1], "--json"], empty_index=True)
    keep = []
    for path in paths:
        keep += ["--keep", path]
    yield f"`fit`, {_PINS} pins, 200k", figure([SKILLSHELF, "fit", *keep, "--window", "200k", "--json"])


def median_cost(subject: Subject, command: Sequence[str | Path], runs: int, empty_index: bool = False) -> Cost:
    costs = []
    for _ in range(runs):
        if empty_index:
            shutil.rmtree(subject.data, ignore_errors=True)
        costs.append(_run(subject, command))
    return Cost(
        seconds=statistics.median(cost.seconds for cost in costs),
        cpu_seconds=statistics.median(cost.cpu_seconds for cost in costs),
        megabytes=statistics.median(cost.megabytes for cost in costs),
    )


def _paths_to_pin(subject: Subject) -> list[str]:
    """Returns the files of some listed skills, spread evenly over the list."""
    command = [SKILLSHELF, "list", "--json"]
    listing = subprocess.check_output(command, cwd=subject.project, env=subject.environment)
    paths = [skill["path"] for skill in json.loads(listing)["skills"] if skill["cost"]]
    step = max(1, len(paths) // _PINS)
    return paths[::step][:_PINS]


def _run(subject: Subject, command: Sequence[str | Path]) -> Cost:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=subject.project, env=subject.environment, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        # Findings exit 1 too, so a run counts only if it printed its result.
        if process.returncode not in (0, 1) or not output.tell():
            raise SystemExit(f"{command[:2]} failed")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
