"""Switches skills and plugins, and prepares the card of switches on a skill's page."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.switching import AgentSwitches, keys_by_id, only_here, switch, switches_of
from skillshelf.analysis.search.rows import Row, row_for
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.web.page import CurrentPage, Page, Section, Text, cautious, confirmed
from skillshelf.web.parts.switches import toggle_of, turned

router = APIRouter()
Ids = Annotated[list[str] | None, Form()]


@router.post("/switch")
def post_switch(
    page: CurrentPage,
    to: Annotated[Target, Form()],
    skill: Ids = None,
    plugin: Ids = None,
    only: Text = "",
    here: Text = "",
    exact: Text = "",
    selection: Text = "",
    shown: Text = "",
) -> HTMLResponse:
    """Switches the skills and plugins with those ids, for the agent in `only` or for all.

    One skill's own switch acts at once, unless that does more than was asked. Anything more is answered with its
    plan, and so is a `selection`, however small. On means as it was before it went off, unless `exact` is set.
    `here` limits it to this project, and `shown` is the fingerprint of the plan that the user has confirmed.
    """
    ids = " ".join((skill or []) + (plugin or []))  # each field holds one id or several
    keys = keys_by_id(page, ids.split())
    target = to
    if to is Target.ON and not exact:
        target = Target.BACK_ON
    needs_plan = selection or plugin or len(keys) > 1
    consent = confirmed(shown) if needs_plan else cautious(shown)
    outcome = switch(page, keys, target, agent=only or None, here=bool(here), consent=consent)
    response = page.answer(outcome, skill=ids, to=to, only=only, here=here, exact=exact, selection=selection)
    is_done = outcome.number and outcome.succeeded
    if is_done and len(keys) == 1:
        response.headers["Switch-Turned"] = turned(keys[0].id, is_on=to is Target.ON)
    return response


@router.post("/only-here")
def post_only_here(
    page: CurrentPage, skill: Text = "", only: Text = "", here: Text = "", selection: Text = "", shown: Text = ""
) -> HTMLResponse:
    """Switches the skills and plugins whose ids `skill` holds on in this project, and off in the others.

    `here` and `selection` are only handed back, as selection.js compares an open plan's fields with its own.
    """
    outcome = only_here(page, keys_by_id(page, skill.split()), only or None, confirmed(shown))
    return page.answer(outcome, skill=skill, only=only, here=here, selection=selection)


class Button(NamedTuple):
    id: str
    label: str
    fields: Mapping[str, str]  # what it posts to /switch
    is_current: bool = False


class ButtonGroup(NamedTuple):
    """The states that a skill can be given in one agent and one scope."""

    where: str  # the agent and the scope, in words
    buttons: Sequence[Button]


class AgentRow(NamedTuple):
    title: str
    standing: str
    everywhere: ButtonGroup
    here: ButtonGroup


class PluginRow(NamedTuple):
    plugin: Plugin
    buttons: Sequence[Button]
    extras: Sequence[str]  # what it brings beside skills


def switches_section(page: Page) -> Section:
    skill = page.shown_skill
    inventory = page.view.inventory
    row = row_for(page.view, skill)
    agents = switches_of(inventory, skill)
    return {
        "skill": skill,
        "can_be_limited": any(Target.ON in switches.here for switches in agents),
        "toggle": toggle_of(row),
        "toggle_label": _toggle_label(row, agents),
        "agents": [_agent_row(skill, switches) for switches in agents],
        "plugins": [_plugin_row(inventory, plugin) for plugin in _plugins_of(inventory, skill)],
        "has_softer_states": any(len(switches.everywhere) > 2 for switches in agents),
    }


def _toggle_label(row: Row, agents: Sequence[AgentSwitches]) -> str:
    """Returns the words beside the main switch, which say how far an "off" reaches."""
    is_on_in_some_agent = row.skill.enabled
    if not row.is_off:
        return "On" if is_on_in_some_agent else "Off"
    if is_on_in_some_agent:
        agents = [switches for switches in agents if switches.agent is row.view.agent]
    if any(switches.usual is Target.ON for switches in agents):
        return "Off in this project only"
    return f"Off in {row.view.agent.title}" if is_on_in_some_agent else "Off"


def _agent_row(skill: Skill, switches: AgentSwitches) -> AgentRow:
    standing = f"now {switches.now}"
    if switches.usual != switches.now:
        standing += f" here, {switches.usual} in other projects"
    return AgentRow(
        title=switches.agent.title,
        standing=standing,
        everywhere=_button_group(skill, switches, here=False),
        here=_button_group(skill, switches, here=True),
    )


def _button_group(skill: Skill, switches: AgentSwitches, here: bool) -> ButtonGroup:
    agent = switches.agent
    fields = {"skill": skill.id, "only": agent.id, "here": "", "exact": "1"}
    if here:
        fields["here"] = "1"
        where = f"in {agent.title}, in this project"
        id_start = f"set-{agent.id}-here"
        targets = switches.here
        current = switches.now
    else:
        where = f"in {agent.title}, in every project"
        id_start = f"set-{agent.id}-all"
        targets = switches.everywhere
        current = switches.usual

    buttons = []
    for target in targets:
        button = Button(
            id=f"{id_start}-{target.name.lower()}",
            label=target.capitalize(),
            fields=fields | {"to": target.value},
            is_current=target == current,
        )
        buttons.append(button)
    return ButtonGroup(where, buttons)


def _plugins_of(inventory: Inventory, skill: Skill) -> list[Plugin]:
    plugins = []
    for placement in skill.placements:
        plugin = inventory.switches(placement.agent).plugins.get(placement.source.plugin)
        if plugin and plugin not in plugins:
            plugins.append(plugin)
    return plugins


def _plugin_row(inventory: Inventory, plugin: Plugin) -> PluginRow:
    target = "off" if plugin.on else "on"
    fields = {"plugin": plugin.id, "to": target}
    buttons = [
        Button(f"plugin-{plugin.agent}-1", f"Switch the whole plugin {target}…", fields | {"here": ""}),
        Button(f"plugin-{plugin.agent}-2", f"Switch it {target} in this project…", fields | {"here": "1"}),
    ]
    return PluginRow(plugin, buttons, inventory.switches(plugin.agent).plugin_extras(plugin))
