"""What `disable` and `enable` share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from skillshelf.analysis.view import View
from skillshelf.cli.options import Session
from skillshelf.cli.plans import dry_run_option, run_plan
from skillshelf.plans.switching import plan_or_refuse
from skillshelf.plans.wishes import TURNS_ON, Wish, is_switchable, plugins
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Inventory, Skill
from skillshelf.skills.plan import Plan, Target
from skillshelf.skills.switches import Plugin
from skillshelf.switchboard import history

F = TypeVar("F", bound=Callable[..., Any])


def selection_options(command: F) -> F:
    for option in (
        dry_run_option,
        click.option("--here", is_flag=True, help="Only for this project."),
        click.option("--source", "sources", multiple=True, help="Every skill of a source, as `list` names it."),
        click.option("--plugin", "plugin_names", multiple=True, help="A whole plugin, as NAME or NAME@MARKETPLACE."),
        click.argument("skills", nargs=-1),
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
    agent = session.view.choice.agent

    def make_plan(view: View) -> Plan:
        inventory = view.inventory
        subjects: list[Skill | Plugin] = [inventory.find(name, target in TURNS_ON, agent) for name in skills]
        subjects += [plugin for name in plugin_names for plugin in _plugins(inventory, name, agent)]
        subjects += [skill for label in sources for skill in _of_source(inventory, label, agent)]
        wishes = [Wish(subject, target, agent, here) for subject in subjects]
        return plan_or_refuse(inventory, wishes, history(session.shelf).replaced)

    run_plan(session, make_plan, dry_run)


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
    labels = ", ".join(sorted({placement.source.label for _, placement in placed}))
    raise RefusalError(f"No source is called “{label}”. Choose from: {labels}.")
