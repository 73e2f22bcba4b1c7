"""Times the installed hooks as Claude Code runs them, beside a peer's prompt hook."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmark.subject import SKILLSHELF, Subject

_START = "SessionStart"
_PROMPT = "UserPromptSubmit"
_REQUESTS = (
    "Review this pull request for security problems before I merge it",
    "Write end-to-end tests for the checkout page, and run them in CI",
    "The orders query takes ten seconds in Postgres. Find out why and add an index",
    "Turn these meeting notes into a slide deck for the board",
    "Set up a Kubernetes deployment with a Helm chart for this service",
)
_POLL_SECONDS = 0.1


class _Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # without a refresh that outlives its hook
    answer: str


def measure_router(subject: Subject, peers: Path, scratch: Path, runs: int) -> Iterator[tuple[str, str]]:
    """Yields each row's label and figure. The hooks go into copies of the home, which is itself left alone."""
    ours = _copy_of(subject, scratch / "ours")
    theirs = _copy_of(subject, scratch / "theirs")
    for purpose in ("router", "alerts"):
        _run(ours, SKILLSHELF, purpose, "on", "--agent", "claude-code")
    for step in ("init", "rebuild", "hooks install claude"):
        _run(theirs, str(peers / "lockkeeper"), *step.split())

    our_prompts = []
    their_prompts = []
    for request in _REQUESTS * runs:  # in turns, so that both meet the same load
        our_prompts.append(_prompt(ours, request))
        their_prompts.append(_prompt(theirs, request))
    yield "A prompt, lockkeeper's hook", _figure(_answered(their_prompts))
    yield "A prompt, the router", _figure(_answered(our_prompts))

    starts = [_event(ours, _START, source="startup") for _ in range(runs)]
    yield "A start with nothing changed, router and alerts", _figure(starts)

    holds, ready = zip(*(_cold_start(ours) for _ in range(runs)), strict=True)
    yield "A start and its first prompt, empty index", f"{statistics.median(holds):.2f} s, at most {max(holds):.2f} s"
    yield "Until that index is built, in the background", f"{statistics.median(ready):.1f} s"
    shutil.rmtree(scratch)


def _copy_of(subject: Subject, folder: Path) -> Subject:
    """Returns a copy of the home with no hooks. Its links and its records of plugins lead into the copy."""
    home = folder / "home"
    shutil.copytree(subject.home, home, symlinks=True)
    for path in home.rglob("*"):
        if path.is_symlink() and path.readlink().is_relative_to(subject.home):
            target = home / path.readlink().relative_to(subject.home)
            path.unlink()
            path.symlink_to(target)
    for record in (home / ".claude.json", *home.glob(".claude/plugins/*.json")):
        if record.exists():
            _replace(record, record.read_text("utf-8").replace(str(subject.home), str(home)))

    copy = Subject(home, home / subject.project.relative_to(subject.home), folder / "data")
    file = _settings_file(copy)
    if not file.parent.resolve().is_relative_to(home):
        raise SystemExit(f"{file.parent} leads out of the copy, so no hook is installed there.")
    settings = json.loads(file.read_bytes()) if file.exists() else {}
    settings.pop("hooks", None)
    _replace(file, json.dumps(settings))
    return copy


def _replace(file: Path, text: str) -> None:
    """Writes a new file, and never through a link that may lead out of the copy."""
    file.unlink(missing_ok=True)
    file.write_text(text, "utf-8")


def _settings_file(subject: Subject) -> Path:
    return subject.home / ".claude/settings.json"


def _environment(subject: Subject) -> Mapping[str, str]:
    return {**subject.environment, "CLAUDE_PROJECT_DIR": str(subject.project), "DO_NOT_TRACK": "1"}


def _run(subject: Subject, *command: str, given: str = "") -> str:
    return subprocess.check_output(command, input=given, cwd=subject.project, env=_environment(subject), text=True)


def _event(subject: Subject, event: str, session: str = "", **fields: str) -> _Run:
    """Runs the event's hooks side by side, as the client does."""
    given = {"session_id": session or str(uuid.uuid4()), "hook_event_name": event, "cwd": str(subject.project)}
    groups = json.loads(_settings_file(subject).read_bytes())["hooks"].get(event, [])
    commands = [hook["command"] for group in groups for hook in group["hooks"]]

    def run(command: str) -> str:
        return _run(subject, "sh", "-c", command, given=json.dumps(given | fields))

    cpu_before = _cpu_of_children()
    started = time.perf_counter()
    with ThreadPoolExecutor() as pool:
        answer = "".join(pool.map(run, commands))
    return _Run(time.perf_counter() - started, _cpu_of_children() - cpu_before, answer)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _prompt(subject: Subject, request: str) -> _Run:
    """Times the first prompt of a conversation that has started."""
    session = str(uuid.uuid4())
    _event(subject, _START, session, source="startup")
    return _event(subject, _PROMPT, session, prompt=request)


def _answered(prompts: Sequence[_Run]) -> Sequence[_Run]:
    """Returns the runs that gave a note. A hook that is broken is silent and quick, which must not count."""
    answered = [run for run in prompts if run.answer]
    if not answered:
        raise SystemExit("A prompt hook gave no note for any request.")
    return answered


def _cold_start(subject: Subject) -> tuple[float, float]:
    """Returns how long a start and a prompt right after it wait, and how long the index takes to be built."""
    for file in subject.data.glob("skillshelf/index.sqlite3*"):
        file.unlink()
    session = str(uuid.uuid4())
    started = time.perf_counter()
    _event(subject, _START, session, source="startup")
    _event(subject, _PROMPT, session, prompt=_REQUESTS[0])
    held = time.perf_counter() - started
    while _is_refreshing(subject):
        time.sleep(_POLL_SECONDS)
    return held, time.perf_counter() - started


def _is_refreshing(subject: Subject) -> bool:
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            command = file.read_bytes()
        except OSError:
            continue  # it has ended
        if b"skillshelf.refresh" in command and os.fsencode(subject.data) in command:
            return True
    return False


def _figure(runs: Sequence[_Run]) -> str:
    seconds = statistics.median(run.seconds for run in runs)
    cpu_seconds = statistics.median(run.cpu_seconds for run in runs)
    return f"{seconds * 1000:.0f} ms, {cpu_seconds * 1000:.0f} ms of CPU"
