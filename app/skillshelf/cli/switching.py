"""What `disable` and `enable` share."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

import click

from skillshelf.analysis.view import View
from skillshelf.cli.options import Session
from skillshelf.cli.plans import dry_run_option, run_plan
from skillshelf.plans.switching import plan_or_refuse
from skillshelf.plans.wishes import TURNS_ON, Wish, plugins
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Inventory, Skill
from skillshelf.skills.placement import is_switchable
from skillshelf.skills.plan import Plan, Target
from skillshelf.skills.switches import Plugin
from skillshelf.switchboard import history

F = TypeVar("F", bound=Callable[..., Any])


def selection_options(command: F) -> F:
    for option in (
        dry_run_option,
        click.option("--here", is_flag=True, help="Only for this project."),
        click.option("--source", "sources", multiple=True, metavar="NAME", help="Every skill of a source in `list`."),
        click.option("--plugin", "plugin_names", multiple=True, metavar="NAME[@MARKET]", help="A whole plugin."),
        click.argument("skills", nargs=-1, metavar="[SKILL]..."),
    ):
        command = option(command)
    return command


def switch(
    session: Session,
    target: Target,
    skills: Sequence[str],
    plugin_names: Sequence[str],
    sources: Sequence[str],
    here: bool,
    dry_run: bool,
) -> None:
    if not (skills or plugin_names or sources):
        raise click.UsageError("Name a skill, a --plugin or a --source.")
    if not all((*skills, *plugin_names, *sources)):  # as from a shell variable that is not set
        raise click.UsageError("A name is empty.")
    agent = session.view.choice.agent

    def make_plan(view: View) -> Plan:
        inventory = view.inventory
        subjects: list[Skill | Plugin] = [_skill(inventory, name, target, agent) for name in skills]
        subjects += [plugin for name in plugin_names for plugin in _plugins(inventory, name, agent)]
        subjects += [skill for label in sources for skill in _of_source(inventory, label, agent)]
        wishes = [Wish(subject, target, agent, here) for subject in subjects]
        return plan_or_refuse(inventory, wishes, history(session.shelf).replaced)

    run_plan(session, make_plan, dry_run)


def _skill(inventory: Inventory, name: str, target: Target, agent: str | None) -> Skill:
    """A near miss is only suggested, as a guess would switch the wrong skill."""
    try:
        skill = inventory.find(name, target in TURNS_ON, agent)
    except RefusalError as refusal:
        raise RefusalError(f"{refusal}{_suggestion(inventory, name)}") from refusal
    # A plugin's skill without its prefix finds the marketplace's copy, which never loads.
    if not any(map(is_switchable, skill.placements)) and (suggestion := _suggestion(inventory, name)):
        raise RefusalError(f"{name} is not loaded. {skill.placements[0].reason}{suggestion}")
    return skill


def _suggestion(inventory: Inventory, name: str) -> str:
    placed = [p for skill in inventory.skills for p in skill.placements if is_switchable(p)]
    names = {p.name for p in placed}
    if name in names:
        return ""
    near = [f"--plugin {name}"] if any(name == p.source.plugin.rpartition("@")[0] for p in placed) else []
    near += sorted(known for known in names if known.endswith(f":{name}")) or get_close_matches(name, names)
    return f"\nDid you mean {' or '.join(near)}?" if near else ""


def _plugins(inventory: Inventory, name: str, agent: str | None) -> list[Plugin]:
    """In every agent that has it."""
    known = [p for present in inventory.present if agent in (None, present.id) for p in plugins(inventory, present.id)]
    found = [plugin for plugin in known if name in (plugin.key, plugin.key.rpartition("@")[0])]
    keys = sorted({plugin.key for plugin in found})
    if len(keys) > 1:
        raise RefusalError(f"“{name}” names {len(keys)} plugins. Give one of: {', '.join(keys)}.")
    if not found:
        raise RefusalError(f"No installed plugin is called “{name}”.")
    return found


def _of_source(inventory: Inventory, label: str, agent: str | None) -> list[Skill]:
    placed = [(s, p) for s in inventory.skills for p in s.placements if agent in (None, p.agent) and is_switchable(p)]
    if found := [skill for skill, placement in placed if placement.source.label.casefold() == label.casefold()]:
        return found
    labels = "".join(sorted({f"\n  {placement.source.label}" for _, placement in placed}))
    raise RefusalError(f"No source is called “{label}”. Choose from:{labels}")
