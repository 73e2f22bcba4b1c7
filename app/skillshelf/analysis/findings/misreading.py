"""Tells whether an agent reads the description that the author wrote.

No agent's parser is described here. The file shows what could go wrong, and the placement shows what the agent got.
"""

import html
import re
from typing import NamedTuple

from skillshelf.analysis.findings.facts import FACTS, Facts
from skillshelf.analysis.findings.texts import FAULT_TEXTS, quoted
from skillshelf.disk.walk import is_skill_file
from skillshelf.model.checks import Fault
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.placement import ENABLED, Placement, is_workflow

UNPREDICTABLE = "What {} reads cannot be predicted."
_NOT_A_LETTER = re.compile(r"\\u[0-9a-fA-F]{4}|\\[nt]|[\W_]")
# The faults that can make an agent misread a description, in the order in which a reader meets them.
_HAZARDS = (
    Fault.LINK_AS_FILE,
    Fault.PAST_LIMIT,
    Fault.NO_FRONTMATTER,
    Fault.DASHES,
    Fault.INVALID_YAML,
    Fault.YAML_SYNTAX_IN_TEXT,
    Fault.NO_DESCRIPTION,
)


class Misreading(NamedTuple):
    """Says how one agent misreads one description."""

    fault: Fault
    cause: str  # what is wrong in the file
    effect: str  # what the agent reads
    fix: str
    written: str  # the description as its author meant it; empty if there is none


def misreading(inventory: Inventory, placement: Placement) -> Misreading | None:
    """Returns how the agent misreads the description, or None if it reads it as meant or does not load the file."""
    if placement.state not in ENABLED or not placement.path or is_workflow(placement.path):
        return None
    try:
        facts = inventory.disk.read(placement.file, FACTS)
    except UnreadableError:
        return None
    if not facts.faults:
        return None

    fault = _fault_that_misleads(facts, placement)
    if fault is None or not _reading_is_known(inventory, placement.agent):
        return None
    return Misreading(
        fault=fault,
        cause=facts.faults[fault],
        effect=_effect(fault, placement, inventory.agents[placement.agent].title),
        fix=FAULT_TEXTS[fault].fix,
        written=facts.description,
    )


def _reading_is_known(inventory: Inventory, agent: str) -> bool:
    """Where an agent's catalog is not known, neither is how it reads a file."""
    default_window = inventory.setup(agent).window()
    return inventory.catalog(agent, default_window).known


def _effect(fault: Fault, placement: Placement, title: str) -> str:
    if fault is Fault.PAST_LIMIT:
        return UNPREDICTABLE.format(title)
    if placement.description:
        return f"{title} reads the description as {quoted(placement.description)}."
    return f"{title} gets no description."


def _fault_that_misleads(facts: Facts, placement: Placement) -> Fault | None:
    """Returns the fault in the file that keeps the author's words from the agent, if one does."""
    if Fault.ENCODING in facts.faults and _is_garbled(placement.description):
        return Fault.ENCODING

    hazards = [fault for fault in _HAZARDS if fault in facts.faults]
    if not hazards:
        return None
    hazard = hazards[0]

    # A command needs no description. Past a limit, it cannot be told whether it has one.
    expects_description = facts.attempts_description or is_skill_file(placement.path)
    if not expects_description and hazard is not Fault.PAST_LIMIT:
        return None

    arrives_whole = facts.description and _letters(facts.description) in _letters(placement.description)
    if arrives_whole:
        return None
    return hazard


def _is_garbled(description: str) -> bool:
    return "\N{REPLACEMENT CHARACTER}" in description or not _letters(description)


def _letters(text: str) -> str:
    """Returns only the letters and digits, as agents differ in spacing, quoting and escaping without harm."""
    return _NOT_A_LETTER.sub("", html.unescape(text))
