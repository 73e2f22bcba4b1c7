"""What a staged set would do: the plan that Apply carries out, and the catalogs with the tried descriptions too."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.disk.planned import PlannedDisk
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.choices import Staged
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Plan
from skillshelf.plans.edits.descriptions import redescribed
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import Budget, SwitchRequest

_GONE = "It is no longer on disk."


class WhatIf(NamedTuple):
    plan: Plan
    after: Inventory  # after the plan, and with the tried descriptions
    left_out: Mapping[str, str]  # why, by the id of the skill or plugin
    refusal: str  # why there is no plan


class ChangedLine(NamedTuple):
    name: str
    windows: Sequence[tuple[Entry | None, Entry | None]]  # before and after; None where it is not in the catalog


def plan_staged(inventory: Inventory, staged: Staged) -> Plan:
    """It holds no description: each is saved by itself, with its own diff."""
    known, budget = {switch: inventory.subject(switch.key) for switch in staged.switches}, None
    requests = [SwitchRequest(subject, s.target, s.agent or None, s.here) for s, subject in known.items() if subject]
    if not {item.agent for item in (*staged.switches, staged.budget) if item} <= {"", *inventory.agents}:
        raise RefusalError("Something is staged for an unknown agent. Remove it.")
    if staged.budget:
        agent, model, tokens, amount, describe = staged.budget
        budget = Budget(agent, inventory.setup(agent).window(model or None, tokens), amount, describe)
    return plan_switches(inventory, requests, budget) if requests or budget else Plan("")


def simulate_set(inventory: Inventory, staged: Staged) -> WhatIf:
    writes, refusal = {}, ""
    keys = [switch.key for switch in staged.switches] + [tried.key for tried in staged.descriptions]
    left_out = {key.id: _GONE for key in keys if not inventory.subject(key)}
    for tried in staged.descriptions:
        if skill := inventory.by_id.get(tried.key.id):
            try:
                writes[skill.file] = redescribed(inventory.disk, skill, tried.text)
            except RefusalError as cause:
                left_out[tried.key.id] = str(cause)
    try:
        plan = plan_staged(inventory, staged)
    except RefusalError as cause:
        plan, refusal = Plan(""), str(cause)
    if writes:
        inventory = inventory.on(PlannedDisk(inventory.disk, (), writes))
    return WhatIf(plan, inventory.after(plan), left_out, refusal)


def changed_lines(before: View, after: View) -> Sequence[ChangedLine]:
    """Those that come, go or are rewritten stand before those that only gain or lose room."""
    sides = [(_entries(old), _entries(new)) for old, new in zip(before.catalogs, after.catalogs, strict=True)]
    keys = dict.fromkeys(key for pair in sides for side in pair for key in side)
    lines = [ChangedLine(key[0], [(old.get(key), new.get(key)) for old, new in sides]) for key in keys]
    changed = [line for line in lines if any(_sent(old) != _sent(new) for old, new in line.windows)]
    return sorted(changed, key=lambda line: all(_asked(old) == _asked(new) for old, new in line.windows))


def _entries(catalog: Catalog) -> Mapping[tuple[str, str], Entry]:
    return {(entry.placement.name, entry.placement.file): entry for entry in catalog.entries}


def _sent(entry: Entry | None) -> object:
    return entry and (entry.line, entry.state)


def _asked(entry: Entry | None) -> object:
    return entry and (entry.placement.description, entry.placement.state)
