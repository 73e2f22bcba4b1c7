"""Findings and duplicates."""

import os
import time

from skillshelf.actions.session import Session
from skillshelf.agents import known_agents
from skillshelf.analysis.findings.pack import PackCheck, check_pack
from skillshelf.analysis.review.installing import Impact, impact_of
from skillshelf.disk.snapshot import Readings, Snapshot
from skillshelf.model.choices import Choice


def check_path(path: str, choice: Choice) -> PackCheck:
    """It needs no session, so neither the home nor the data folder is touched."""
    return check_pack(Snapshot(Readings()), os.path.abspath(path), known_agents(), choice, time.time())


def check_against_home(session: Session, path: str) -> Impact:
    """On a snapshot of its own, so that the pack is not watched afterwards."""
    view = session.view
    return impact_of(view.on(view.inventory.on(Snapshot(session.shelf.readings))), os.path.abspath(path))
