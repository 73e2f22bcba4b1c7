"""Gives the made-up home a past, through the functions that the pages use."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from skillshelf.analysis.view import Choice, View
from skillshelf.demo.files import read_data, write
from skillshelf.index.pins import Pins
from skillshelf.index.profiles import Profiles
from skillshelf.index.staging import Staging
from skillshelf.plans.fit.goal import pin_of
from skillshelf.plans.profiles import capture
from skillshelf.plans.switching import plan_or_refuse
from skillshelf.plans.wishes import Wish, plugins
from skillshelf.shelf import Shelf
from skillshelf.skills.inventory import Inventory
from skillshelf.skills.plan import Plan, Target
from skillshelf.skills.profile import Profile
from skillshelf.skills.sample_logs import Conversation, SampleLogs
from skillshelf.skills.staged import StagedSwitch
from skillshelf.skills.wording import DAY
from skillshelf.switchboard import change

_DAYS_OF_USE = 42
Uses = Mapping[str, Sequence[int]]


def live_in(shelf: Shelf) -> None:
    habits = read_data("habits")
    for switch in habits["switches"]:
        change(shelf, shelf.view(Choice()), partial(_plan, switch["skill"], Target(switch["to"])))
    for name, off in habits["profiles"].items():
        Profiles(shelf.folder).save(_profile(shelf.view(Choice()).inventory, name, off))
    inventory = shelf.view(Choice()).inventory
    Pins(shelf.folder).update(add=[pin_of(inventory.find(name)) for name in habits["pins"]])
    _stage(shelf, habits["staged"])
    for agent, projects in habits["uses"].items():
        _converse(shelf, Choice(agent), projects)
    while shelf.read_logs():
        pass


def _plan(name: str, target: Target, view: View) -> Plan:
    return plan_or_refuse(view.inventory, [Wish(view.inventory.find(name), target)])


def _profile(inventory: Inventory, name: str, off: Sequence[str]) -> Profile:
    known = {plugin.key: plugin for agent in inventory.present for plugin in plugins(inventory, agent.id)}
    wishes = [Wish(known.get(subject) or inventory.find(subject), Target.OFF) for subject in off]
    return capture(inventory.after(plan_or_refuse(inventory, wishes)), name)


def _stage(shelf: Shelf, name: str) -> None:
    switch = StagedSwitch(shelf.view(Choice()).inventory.find(name).id, name, Target.MANUAL_ONLY, "", here=False)
    Staging(shelf.folder, shelf.workspace.project).update(lambda staged: staged.with_switches([switch]))


def _converse(shelf: Shelf, choice: Choice, projects: Mapping[str, Uses]) -> None:
    """The past goes first, as it sets the ranking in the catalog that the latest conversation records."""
    past: list[Conversation] = []
    for project, uses in projects.items():
        past += _conversations(shelf.view(choice, shelf.workspace.absolute(project)), uses)
    _log(shelf, choice, past)
    catalog = shelf.view(choice, past[0].project).catalog
    _log(shelf, choice, [*past, past[0]._replace(moment=time.time(), catalog=catalog)])


def _conversations(view: View, uses: Uses) -> Iterator[Conversation]:
    placements, chance = {placement.name: placement for placement in view.loadout.placements}, random.Random(len(uses))
    for name, (chosen, typed) in uses.items():
        for by_hand in [False] * chosen + [True] * typed:
            moment = view.inventory.now - chance.uniform(0, _DAYS_OF_USE) * DAY
            yield Conversation(moment, view.inventory.workspace.project, placements[name], by_hand)


def _log(shelf: Shelf, choice: Choice, conversations: Sequence[Conversation]) -> None:
    logs = shelf.view(choice).agent.part(SampleLogs)
    assert logs, "habits.toml gives uses only for agents that can make up logs"
    for path, text in logs.files(shelf.workspace, sorted(conversations, key=lambda c: c.moment)).items():
        write(Path(path), text)
    shelf.reconcile()
