"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

import shlex
from collections.abc import Sequence

from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.fitting import rank
from skillshelf.agents.claude_code.loadout import ClaudeLoadout
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.checks import Advice
from skillshelf.model.loadout import Loadout
from skillshelf.model.placement import Placement, SourceKind, State


class _ClaudeAdvice(Advice):
    def served_before(self, catalog: Catalog, entry: Entry, now: float) -> Sequence[Entry]:
        ranked = sorted(catalog.entries, key=lambda other: (not other.protected, -rank(other.placement, now)))
        return ranked[: ranked.index(entry)]

    def sharing_rule(self, catalog: Catalog) -> str:
        return "Room goes to built-ins, then to skills by recent use, then in catalog order."

    def fix(self, loadout: Loadout, placement: Placement) -> str:
        assert isinstance(loadout, ClaudeLoadout)
        settings, plugin = loadout.settings, placement.source.plugin
        if placement.state is State.WAITING:
            return "Work on a file that matches, or remove paths from its frontmatter to have it listed always."
        if placement.state is State.NOT_LOADED and plugin and settings.plugins.get(plugin) is False:
            return f"Switch the plugin on: skillshelf enable --plugin {shlex.quote(plugin)}"
        if placement.state is State.MANUAL_ONLY and placement.path:
            if loadout.disk.read(placement.file, FIELDS).manual_only:
                return f"Type /{placement.name} to run it, or remove disable-model-invocation to let the model choose."
            if plugin:
                return "Add a description to its frontmatter."
        origin = settings.origins.get(("skillOverrides", placement.name))
        if origin and placement.state in (State.MANUAL_ONLY, State.NAME_ONLY):
            return f"Remove “{placement.name}” from skillOverrides in {loadout.workspace.shorten(origin)}."
        if placement.state is State.OFF and placement.source.kind is SourceKind.BUILT_IN and not origin:
            return "Remove disableBundledSkills from your settings."
        return ""


PART = _ClaudeAdvice()
