"""Whether an agent reads the description that the author wrote.

No agent's parser is described here. The file shows what could go wrong, and the placement shows what the agent got.
"""

import html
import re
from typing import NamedTuple

from skillshelf.analysis.findings.facts import FACTS, Facts, is_skill_file
from skillshelf.analysis.findings.texts import FAULT_TEXTS, quoted
from skillshelf.model.checks import Fault
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.placement import ENABLED, Placement, is_workflow

UNPREDICTABLE = "What {} reads cannot be predicted."
_NOT_A_LETTER = re.compile(r"\\u[0-9a-fA-F]{4}|\\[nt]|[\W_]")
# In the order in which a reader meets them.
_HAZARDS = (
    Fault.PAST_LIMIT,
    Fault.NO_FRONTMATTER,
    Fault.DASHES,
    Fault.INVALID_YAML,
    Fault.YAML_SYNTAX_IN_TEXT,
    Fault.NO_DESCRIPTION,
)


class Misreading(NamedTuple):
    fault: Fault
    cause: str  # what is wrong in the file
    effect: str  # what the agent reads
    fix: str
    written: str  # the description as its author meant it; empty if there is none


def misreading(inventory: Inventory, placement: Placement) -> Misreading | None:
    """None if the agent reads the description as it was meant, or does not load the file."""
    if placement.state not in ENABLED or not placement.path or is_workflow(placement.path):
        return None
    try:
        facts = inventory.disk.read(placement.file, FACTS)
    except UnreadableError:
        return None
    if not facts.faults or not (fault := _fault(facts, placement)):
        return None
    if not inventory.catalog(placement.agent, inventory.setup(placement.agent).window()).known:
        return None  # nor is it known how this agent reads a file
    title = inventory.agents[placement.agent].title
    if fault is Fault.PAST_LIMIT:
        effect = UNPREDICTABLE.format(title)
    elif placement.description:
        effect = f"{title} reads the description as {quoted(placement.description)}."
    else:
        effect = f"{title} gets no description."
    return Misreading(fault, facts.faults[fault], effect, FAULT_TEXTS[fault].fix, facts.description)


def _fault(facts: Facts, placement: Placement) -> Fault | None:
    if Fault.ENCODING in facts.faults and ("\ufffd" in placement.description or not _letters(placement.description)):
        return Fault.ENCODING
    hazard = next((fault for fault in _HAZARDS if fault in facts.faults), None)
    if not (facts.attempts_description or is_skill_file(placement.path) or hazard is Fault.PAST_LIMIT):
        return None  # a command needs no description
    if hazard and facts.description and _letters(facts.description) in _letters(placement.description):
        return None
    return hazard


def _letters(text: str) -> str:
    """Agents differ in spacing, quoting and escaping, none of which changes the meaning."""
    return _NOT_A_LETTER.sub("", html.unescape(text))
