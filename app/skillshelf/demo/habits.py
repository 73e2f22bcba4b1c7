"""Gives the made-up home a past, through the functions that the pages use."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from skillshelf.actions.fit import set_pins
from skillshelf.actions.looking import find_skill
from skillshelf.actions.review import look
from skillshelf.actions.session import Session, Shelf
from skillshelf.actions.staging import stage_switches
from skillshelf.actions.switching import switch
from skillshelf.analysis.search.lookup import resolve
from skillshelf.analysis.view import View
from skillshelf.demo.files import read_data, write
from skillshelf.model.choices import Choice, Profile
from skillshelf.model.inventory import Inventory
from skillshelf.model.logs import Conversation
from skillshelf.model.plan import Target
from skillshelf.model.wording import DAY
from skillshelf.plans.profiles import capture
from skillshelf.plans.switching.planner import plan_or_refuse
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.store.profiles import Profiles

_DAYS_OF_USE = 42
Uses = Mapping[str, Sequence[int]]


def live_in(shelf: Shelf) -> None:
    habits = read_data("habits")
    session = Session(shelf, shelf.view(Choice()))
    for habit in habits["switches"]:
        switch(session, [find_skill(session, habit["skill"]).key], Target(habit["to"]))
    look(session)
    for name, text in habits["since_review"].items():
        path = Path(shelf.workspace.home, name)
        write(path, (path.read_text("utf-8") if path.exists() else "") + text)
    session.renew()
    for name, off in habits["profiles"].items():
        Profiles(shelf.folder).save(_profile(shelf.view(Choice()).inventory, name, off))
    set_pins(session, [find_skill(session, name) for name in habits["pins"]])
    stage_switches(session, [find_skill(session, habits["staged"]).key], Target.MANUAL_ONLY)
    for agent, projects in habits["uses"].items():
        _converse(shelf, Choice(agent), projects)
    while shelf.read_logs():
        pass


def _profile(inventory: Inventory, name: str, off: Sequence[str]) -> Profile:
    known = {plugin.name: plugin for plugin in inventory.plugins.values()}
    agent = inventory.present[0].id  # where links cannot be made, another agent has a copy of the same name
    requests = [SwitchRequest(known.get(subject) or resolve(inventory, subject, agent), Target.OFF) for subject in off]
    return capture(inventory.after(plan_or_refuse(inventory, requests)), name)


def _converse(shelf: Shelf, choice: Choice, projects: Mapping[str, Uses]) -> None:
    """The past goes first, as it sets the ranking in the catalog that the latest conversation records."""
    past: list[Conversation] = []
    for project, uses in projects.items():
        past += _conversations(shelf.view(choice, shelf.workspace.absolute(project)), uses)
    _log(shelf, choice, past)
    catalog = shelf.view(choice, past[0].project).catalog
    _log(shelf, choice, [*past, past[0]._replace(moment=time.time(), catalog=catalog)])


def _conversations(view: View, uses: Uses) -> Iterator[Conversation]:
    placements, chance = {placement.name: placement for placement in view.setup.placements}, random.Random(len(uses))
    for name, (chosen, typed) in uses.items():
        for by_hand in [False] * chosen + [True] * typed:
            moment = view.inventory.now - chance.uniform(0, _DAYS_OF_USE) * DAY
            yield Conversation(moment, view.inventory.workspace.project, placements[name], by_hand)


def _log(shelf: Shelf, choice: Choice, conversations: Sequence[Conversation]) -> None:
    logs = shelf.view(choice).agent.sample_logs
    assert logs, "habits.toml gives uses only for agents that can make up logs"
    for path, text in logs(shelf.workspace, sorted(conversations, key=lambda c: c.moment)).items():
        write(Path(path), text)
    shelf.reconcile()
