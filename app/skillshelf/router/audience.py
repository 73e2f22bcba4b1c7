"""Tells a conversation that a person watches from one that a script runs."""

import contextlib
import os

_LOG_START_BYTES = 8192


def is_unattended(agent: str, log: str) -> bool:
    """Returns whether nobody would see a message in the conversation that has this log."""
    from skillshelf.agents import known_agents  # slow to import, and needed only when there is news

    hooks = known_agents()[agent].hooks
    return hooks is not None and hooks.is_unattended(os.environ, _start_of(log))


def _start_of(log: str) -> bytes:
    if os.path.isfile(log):
        with contextlib.suppress(OSError), open(log, "rb") as file:
            return file.read(_LOG_START_BYTES)
    return b""
