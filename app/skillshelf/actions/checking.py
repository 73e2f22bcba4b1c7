"""Checks a pack before it is installed."""

import os
import time

from skillshelf.actions.session import Session
from skillshelf.agents import known_agents
from skillshelf.analysis.findings.pack import PackCheck, check_pack
from skillshelf.analysis.review.installing import Impact, impact_of
from skillshelf.disk.readings import Readings
from skillshelf.disk.snapshot import Snapshot
from skillshelf.model.choices import Choice


def check_path(path: str, choice: Choice) -> PackCheck:
    """Returns the check of the pack alone. It needs no session, so it touches neither the home nor the data folder."""
    return check_pack(Snapshot(Readings()), os.path.abspath(path), known_agents(), choice, time.time())


def check_against_home(session: Session, path: str) -> Impact:
    """Returns what installing the pack would do to the user's skills."""
    snapshot = Snapshot(session.shelf.readings)  # one of its own, so that the pack is not watched afterwards
    view = session.view.on(session.view.inventory.on(snapshot))
    return impact_of(view, os.path.abspath(path))
