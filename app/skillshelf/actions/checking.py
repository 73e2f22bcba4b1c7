"""Findings and duplicates."""

import os
import time

from skillshelf.agents import known_agents
from skillshelf.analysis.duplicates import Cluster, Kinship, find_duplicates
from skillshelf.analysis.findings.pack import PackCheck, check_pack, own_cost
from skillshelf.analysis.findings.report import Report, inventory_report, skill_report
from skillshelf.analysis.findings.texts import Severity
from skillshelf.disk.snapshot import Readings, Snapshot
from skillshelf.model.choices import Choice

__all__ = [
    "Cluster", "Kinship", "PackCheck", "Report", "Severity", "find_duplicates", "inventory_report", "own_cost",
    "skill_report",
]  # fmt: skip


def check_path(path: str, choice: Choice) -> PackCheck:
    """It needs no session, so neither the home nor the data folder is touched."""
    return check_pack(Snapshot(Readings()), os.path.abspath(path), known_agents(), choice, time.time())
