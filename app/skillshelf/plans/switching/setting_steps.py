"""Makes the steps that write an agent's own switch for a skill or a plugin."""

import os
from collections.abc import Sequence

from skillshelf.disk.git import Repositories, linked_worktrees, repository_of
from skillshelf.formats import settings_edits
from skillshelf.model import parking
from skillshelf.model.disk import Kind, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import Scope
from skillshelf.model.placement import IN_PROJECT, Placement, Source, SourceKind
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import some
from skillshelf.plans.switching.request_steps import Reach, RequestSteps, SharedNote
from skillshelf.plans.switching.requests import SwitchRequest, home_scope, plain_target

_NEVER_MOVED = {
    SourceKind.MANAGED: "Your organisation manages it",
    SourceKind.SYNCED: "It is synced from your account or a server, and would come back",
    SourceKind.PLUGIN_IN_PLACE: "Its plugin loads in place from your own folder, so it is not moved",
    SourceKind.BUILT_IN: "It is built in",
}


class SettingSteps:
    """Serves one draft. Its methods raise `RefusalError` where there is no switch, or its file must be left alone."""

    def __init__(self, inventory: Inventory, git: Repositories) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._shorten = inventory.workspace.shorten
        self._git = git
        self._parsed: dict[str, settings_edits.Values] = {}
        self._plugin_steps: dict[tuple[Plugin, bool, bool], RequestSteps] = {}

    def for_skill(self, request: SwitchRequest, placement: Placement, why_not_moved: str = "") -> RequestSteps:
        """Returns the steps of the first switch that the agent has and that can be written."""
        target = plain_target(request.target)
        switches = self._inventory.switches(placement.agent)
        first_refusal = None
        for here in _switches_to_try(request, placement):
            if target not in switches.targets(placement, here):
                continue
            edits = self._skill_edits(request, placement, here)
            try:
                steps = self._checked(placement.agent, edits)
            except RefusalError as refusal:
                first_refusal = first_refusal or refusal
                continue
            if placement.source.kind in IN_PROJECT:
                self._add_reach_in_project(steps, placement, target, here)
            return steps
        raise first_refusal or RefusalError(self._why_no_switch(request, placement, why_not_moved))

    def _skill_edits(self, request: SwitchRequest, placement: Placement, here: bool) -> Sequence[Edit]:
        inventory = self._inventory
        project = home_scope(self._disk, placement).path
        if here and project and not request.here:
            # A package's own switch would leave the repository's skill on in the other packages.
            inventory = inventory.at(project)
        return inventory.switches(placement.agent).edits(placement, request.target, here)

    def _add_reach_in_project(self, steps: RequestSteps, placement: Placement, target: Target, here: bool) -> None:
        """Says how far a switch for a project's skill reaches: one by path less far, and one by name maybe further."""
        by_name = any(placement.name in (edit.value, *edit.keys) for edit in steps.edits)
        if not by_name:
            home = home_scope(self._disk, placement)
            scope = home._replace(kind="folder") if home.path else home
            steps.reach = [Reach(placement.agent, scope)]
            steps.notes += self._notes_on_worktrees(placement, home)
        elif not here and target is not Target.ON:
            title = self._title(placement.agent)
            steps.cautions.append(f"In {title} this holds for skills of the same name in other projects too.")

    def _notes_on_worktrees(self, placement: Placement, home: Scope) -> list[str]:
        """Names the other worktrees that have a copy of the skill, which a rule by path does not reach."""
        if home.kind != "repository":
            return []
        inside = os.path.relpath(placement.path, home.path)
        having = []
        for worktree in linked_worktrees(self._disk, home.path):
            if self._disk.kind(join(worktree, inside)) is Kind.FILE:
                having.append(self._shorten(worktree))
        if not having:
            return []
        return [f"In {self._title(placement.agent)} this goes by path, so the copy in {some(having)} stays as it is."]

    def _why_no_switch(self, request: SwitchRequest, placement: Placement, why_not_moved: str) -> str:
        """Returns the reason for a refusal, with a way out if there is one."""
        title = self._title(placement.agent)
        source = placement.source
        if request.target is not Target.OFF:
            what = "one skill of a plugin" if source.plugin else "it"
            where = " for one project" if request.here else ""
            return f"{title} has no setting that makes {what} {plain_target(request.target)}{where}."
        if source.plugin and source.kind is SourceKind.SYNCED:
            return f"Its plugin comes from your account, and no switch in {title} is known to work. Remove it there."

        cause = why_not_moved or self._why_in_place(source, request.here)
        where = " in one project" if request.here else ""
        reason = f"{cause}, and {title} has no switch for it{where}."
        if source.plugin:
            return f"{reason} Switch the whole plugin off."
        ways = request.subject.placements if isinstance(request.subject, Skill) else ()
        is_in_other_agents = any(way.agent != placement.agent for way in ways)
        if is_in_other_agents and not request.agent:
            return f"{reason} Choose one agent instead."
        return reason

    def _why_in_place(self, source: Source, here: bool) -> str:
        """Returns why a skill is not parked, where neither git nor a need of its folder is the cause."""
        if here:
            return "It stays in place for other projects"
        if source.kind in _NEVER_MOVED:
            return _NEVER_MOVED[source.kind]
        if source.root and not parking.can_park(self._disk, source):
            return f"{self._shorten(parking.parked_root(self._disk, source))} is not a plain folder"
        return "Other agents or skills need its folder where it is"

    def for_plugin(self, plugin: Plugin, on: bool, here: bool) -> RequestSteps:
        """Returns the steps that switch a whole plugin. They are made once, as each of its skills may ask for them."""
        key = (plugin, on, here)
        if key not in self._plugin_steps:
            self._plugin_steps[key] = self._new_plugin_steps(plugin, on, here)
        return self._plugin_steps[key].copy()

    def _new_plugin_steps(self, plugin: Plugin, on: bool, here: bool) -> RequestSteps:
        switches = self._inventory.switches(plugin.agent)
        steps = self._checked(plugin.agent, switches.plugin_edits(plugin, on, here))
        steps.plugins.append(plugin)

        verb = "comes on" if on else "goes off"
        news = f"{verb} in {self._title(plugin.agent)}"
        if extras := ", ".join(switches.plugin_extras(plugin)):
            steps.cautions.append(f"The plugin {plugin.name} {news}, and with it {extras}.")
        else:
            steps.plugin_notes.append(SharedNote(plugin.name, f"{news}, as a whole plugin."))
        return steps

    def _checked(self, agent: str, edits: Sequence[Edit]) -> RequestSteps:
        """Returns the edits as steps. Refuses if a file is invalid, or is a project's file that git tracks."""
        steps = RequestSteps(edits=list(edits), reach=[Reach(agent, edit.scope) for edit in edits])
        for edit in edits:
            settings_edits.check(self._values_in(agent, edit), edit)
            if not edit.in_project:
                continue
            name = self._shorten(edit.file)
            if self._git.tracks(edit.file):
                raise settings_edits.left_alone(name, "Git tracks it, so the change would be shared.")
            if self._disk.kind(edit.file) is Kind.MISSING and repository_of(self._disk, edit.file):
                steps.notes.append(f"{name} is new. It is yours alone, so keep it out of commits.")
        return steps

    def _values_in(self, agent: str, edit: Edit) -> settings_edits.Values:
        """Returns what the edit's file says. Refuses a file that the agent cannot use."""
        if edit.file not in self._parsed:
            for problem in self._inventory.setup(agent).problems:
                if self._disk.resolve(problem.path) == edit.file:
                    raise settings_edits.left_alone(self._shorten(problem.path), problem.cause)
            content = settings_edits.content_of(self._disk, edit.file)
            self._parsed[edit.file] = settings_edits.parse(self._shorten(edit.file), edit.syntax, content)
        return self._parsed[edit.file]

    def _title(self, agent: str) -> str:
        return self._inventory.agents[agent].title


def _switches_to_try(request: SwitchRequest, placement: Placement) -> Sequence[bool]:
    """Returns the values of `here` to try, in order: true for the project's local switch, false for the user's.

    A project's skill gets the local switch if it can, unless it is to come on everywhere.
    """
    comes_on_everywhere = plain_target(request.target) is Target.ON and not request.here
    if placement.source.kind in IN_PROJECT and not comes_on_everywhere:
        return (True, False)
    return (request.here,)
