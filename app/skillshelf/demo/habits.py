"""Gives the made-up home a past, through the functions that the pages use."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from skillshelf.actions.drafts import want
from skillshelf.actions.looking import find_skill
from skillshelf.actions.pins import pin
from skillshelf.actions.review import look
from skillshelf.actions.session import Session, Shelf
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
Uses = Mapping[str, Sequence[int]]  # by skill: how often the model chose it, and how often it was typed


def live_in(shelf: Shelf) -> None:
    """Does in the home what habits.toml says that its owner has done."""
    habits = read_data("habits")
    session = Session(shelf, shelf.view(Choice()))
    pin(session, [find_skill(session, name) for name in habits["pins"]])
    for habit in habits["switches"]:
        skill = find_skill(session, habit["skill"])
        switch(session, [skill.key], Target(habit["to"]))

    look(session)  # takes Review's baseline, so that what follows is news
    for name, text in habits["since_review"].items():
        _append(Path(shelf.workspace.home, name), text)
    session.renew()

    for name, off in habits["profiles"].items():
        profile = _profile(shelf.view(Choice()).inventory, name, off)
        Profiles(shelf.folder).save(profile)
    want(session, [find_skill(session, habits["wanted"])])

    for agent, uses_by_project in habits["uses"].items():
        _log_conversations(shelf, Choice(agent), uses_by_project)
    while shelf.read_logs():
        pass


def _append(path: Path, text: str) -> None:
    """Adds text to a file, which may be new."""
    before = path.read_text("utf-8") if path.exists() else ""
    write(path, before + text)


def _profile(inventory: Inventory, name: str, off: Sequence[str]) -> Profile:
    """Returns a profile of the present states, but with the named plugins and skills off."""
    plugins = {plugin.name: plugin for plugin in inventory.plugins.values()}
    agent = inventory.present[0].id  # where links cannot be made, another agent has a copy of the same name
    requests = []
    for subject_name in off:
        subject = plugins.get(subject_name) or resolve(inventory, subject_name, agent)
        requests.append(SwitchRequest(subject, Target.OFF))
    plan = plan_or_refuse(inventory, requests)
    return capture(inventory.after(plan), name)


def _log_conversations(shelf: Shelf, choice: Choice, uses_by_project: Mapping[str, Uses]) -> None:
    """Writes one agent's logs: a conversation for each use, and a latest one that records its catalog."""
    past: list[Conversation] = []
    for project, uses in uses_by_project.items():
        view = shelf.view(choice, shelf.workspace.absolute(project))
        past += _conversations(view, uses)
    _write_logs(shelf, choice, past)  # first, as the past sets the ranking in the latest catalog

    catalog = shelf.view(choice, past[0].project).catalog
    latest = past[0]._replace(moment=time.time(), catalog=catalog)
    _write_logs(shelf, choice, [*past, latest])


def _conversations(view: View, uses: Uses) -> Iterator[Conversation]:
    """Yields a conversation for each use in the view's project, at a moment in the last weeks."""
    placements = {placement.name: placement for placement in view.setup.placements}
    project = view.inventory.workspace.project
    chance = random.Random(len(uses))  # seeded, so that every demo looks the same
    for name, (times_chosen, times_typed) in uses.items():
        for number in range(times_chosen + times_typed):
            moment = view.inventory.now - chance.uniform(0, _DAYS_OF_USE) * DAY
            yield Conversation(moment, project, placements[name], typed=number >= times_chosen)


def _write_logs(shelf: Shelf, choice: Choice, conversations: Sequence[Conversation]) -> None:
    sample_logs = shelf.view(choice).agent.sample_logs
    assert sample_logs, "habits.toml gives uses only for agents that can make up logs"
    oldest_first = sorted(conversations, key=lambda conversation: conversation.moment)
    for path, text in sample_logs(shelf.workspace, oldest_first).items():
        write(Path(path), text)
    shelf.reconcile()
