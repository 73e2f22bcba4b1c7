"""From the files found to the entries listed: who gets each name, and who is hidden."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from skillshelf.agents.claude_code.client import CLIENT, BuiltIn
from skillshelf.agents.claude_code.features import Features
from skillshelf.agents.claude_code.fields import Fields
from skillshelf.agents.claude_code.fitting import Forms, forms_of
from skillshelf.agents.claude_code.folders import Batch, Found
from skillshelf.agents.claude_code.javascript import cut
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.agents.claude_code.plugins.installed import Plugin
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.agents.claude_code.state_file import ClientState
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.placement import ENABLED, Placement, Source, SourceKind, State, fileless

SYNCED_FOLDER = "synced"
BUILT_IN = Source(SourceKind.BUILT_IN, "Built in")
_ALIAS = re.compile(r"[\w.:-]{1,256}")
_OVERRIDE_STATES = {"name-only": State.NAME_ONLY, "user-invocable-only": State.MANUAL_ONLY, "off": State.OFF}

Verdict = tuple[State, str]


@dataclass(frozen=True)
class UsualEntry:
    """Gives a skill the entry that it has where no setting and no other skill bears on it, as is so for most.

    That is worked out once, for every project and every plan. `Naming` has the rules for all the others.
    """

    cap: int

    def __call__(self, item: Found) -> Found:
        fields = item.fields
        if not fields or item.parked or fields.paths or fields.manual_only:
            return item
        if item.source.plugin:
            is_usual = bool(fields.description or fields.when_to_use) and _wanted_alias(item) in ("", item.name)
        else:
            is_usual = fields.name in ("", item.name) and not _folder_name_fault(item.name)
        if not is_usual:
            return item
        return item._replace(usual=forms_of(_placed(item, fields, (State.DESCRIBED, ""), "", self.cap), {}, self.cap))


class Naming:
    def __init__(self, settings: Settings, workspace: Workspace, plugins: Sequence[Plugin], state: ClientState) -> None:
        self._usage = state.usage
        self._settings = settings
        self._features = Features(settings, workspace)
        self._plugins_only = settings.policy.plugins_only
        self._overrides = settings.overrides
        self._cap = settings.description_cap
        self._workspace = workspace
        self._inactive_plugins = {plugin.key: plugin.inactive for plugin in plugins if plugin.inactive}
        # A skill that is also a plugin goes off with that plugin's switch.
        self._inactive_paths = {
            join(plugin.folder, SKILL_FILE): f"The plugin {plugin.key} is switched off."
            for plugin in plugins
            if settings.plugins.get(plugin.key) is False
        }
        self._file_owners: dict[str, str] = {}
        self._name_owners: dict[str, str] = {}
        self.usual_forms: dict[int, Forms] = {}  # by the `id` of the placement that each holds

    def settle(self, batches: Sequence[Batch], built_ins: Sequence[BuiltIn]) -> list[Placement]:
        names = _shared([batch.by_name for batch in batches]).union(self._overrides, self._usage)
        names.update(os.path.basename(os.path.dirname(path)) for path in self._inactive_paths)
        files = _shared([batch.by_file for batch in batches])
        placements: list[Placement | None] = []
        others: dict[int, Found] = {}  # by their place
        for batch in batches:
            others |= {len(placements) + index: batch.found[index] for index in self._unusual(batch, names, files)}
            placements += batch.placements
            self._name_owners |= batch.paths
            self.usual_forms |= batch.forms
        for item in others.values():
            self._name_owners.pop(item.name, None)
        for place, placement in zip(others, self._by_the_rules(others.values(), built_ins), strict=True):
            placements[place] = self._with_usage(placement)
        return [*filter(None, placements), *(self._with_usage(self._built_in(built_in)) for built_in in built_ins)]

    def _unusual(self, batch: Batch, names: set[str], files: set[str]) -> Iterable[int]:
        """In order, those on which a setting or another skill bears. Only they meet the rules below."""
        for_all = self._features.only_built_ins or self._features.no_catalog or self._plugins_only
        if for_all or not batch.plugins.isdisjoint(self._inactive_plugins):
            return range(len(batch.found))
        named = (batch.by_name[name] for name in batch.by_name.keys() & names)
        return sorted(batch.unusual.union(named, (batch.by_file[file] for file in batch.by_file.keys() & files)))

    def _by_the_rules(self, found: Iterable[Found], built_ins: Sequence[BuiltIn]) -> Iterator[Placement]:
        judged = [(item, self._why_not_loaded(item)) for item in found]
        judged = _without_untrusted_rivals(judged)
        taken = {item.name for item, verdict in judged if not verdict} | self._reserved_names(built_ins)
        taken.update(self._name_owners)
        for item, verdict in judged:
            alias = "" if verdict else _alias(item, taken)
            if item.fields is None:
                yield item.placement(*verdict or (State.NOT_LOADED, item.cause))
                continue
            state, reason = verdict or self._visibility(item, item.fields)
            if state in ENABLED and not item.source.plugin and self._overrides.get(item.name) == "off":
                state, reason = self._claim(item.name, item.path, overridable=True)  # off beats its own frontmatter
            yield _placed(item, item.fields, (state, reason), alias, self._cap)

    def _reserved_names(self, built_ins: Sequence[BuiltIn]) -> set[str]:
        bundled = self._settings.bundled_skills
        names = {built_in.name for built_in in built_ins if not self._features.without(built_in)}
        return names.union(CLIENT.commands, CLIENT.bundled_commands if bundled else ())

    def _why_not_loaded(self, item: Found) -> Verdict | None:
        plugin = item.source.plugin
        if inactive := self._inactive_plugins.get(plugin) if plugin else self._inactive_paths.get(item.path):
            return State.NOT_LOADED, inactive
        if item.parked:
            return State.OFF, "It is in the disabled folder."
        if item.fields is None:
            return State.NOT_LOADED, item.cause
        if self._plugins_only and not (plugin or item.is_workflow or item.source.kind is SourceKind.MANAGED):
            return State.NOT_LOADED, self._plugins_only
        if item.is_workflow and item.distrust:
            return State.NOT_LOADED, item.distrust
        if off := self._features.only_built_ins or (self._features.no_workflows if item.is_workflow else ""):
            return State.OFF, off
        if not plugin and not item.is_command and (fault := _folder_name_fault(item.name)):
            return State.NOT_LOADED, fault
        if owner := self._file_owners.get(item.file):
            return State.SHADOWED, f"The same file is already loaded as {owner}."
        self._file_owners[item.file] = item.name
        if item.fields.paths and not plugin and not item.is_command:
            return State.WAITING, f"It is listed only once a file matching {item.fields.paths} is touched."
        return None

    def _visibility(self, item: Found, fields: Fields) -> Verdict:
        if fields.manual_only:
            return State.MANUAL_ONLY, "It sets disable-model-invocation, so it runs only when you type its name."
        if item.source.plugin and not fields.description and not fields.when_to_use:
            return State.MANUAL_ONLY, "A plugin's skill with no description is not listed."
        return self._claim(item.name, item.path, overridable=not item.source.plugin)

    def _claim(self, name: str, path: str, overridable: bool) -> Verdict:
        state, reason = State.DESCRIBED, ""
        if overridable and (override := self._overrides.get(name)) in _OVERRIDE_STATES:
            origin = self._workspace.shorten(self._settings.origins["skillOverrides", name])
            state, reason = _OVERRIDE_STATES[override], f"skillOverrides sets it to {override} in {origin}."
            if state is not State.NAME_ONLY:
                return state, reason
        if name in self._name_owners:
            owner = self._workspace.shorten(self._name_owners[name]) or "A built-in"
            return State.SHADOWED, f"{owner} has its name and comes first."
        self._name_owners[name] = path
        if self._features.no_catalog:
            return State.MANUAL_ONLY, self._features.no_catalog
        return state, reason

    def _built_in(self, built_in: BuiltIn) -> Placement:
        if off := self._features.without(built_in):
            state, reason = State.OFF, off
        else:
            state, reason = self._claim(built_in.name, "", overridable=True)
        file = fileless(AGENT_ID, built_in.name)
        placement = Placement(AGENT_ID, built_in.name, BUILT_IN, "", file, state, reason, alias=built_in.alias)
        return self._with_text(placement._replace(description=built_in.text), known=bool(built_in.width))

    def with_account(self, placements: list[Placement], account: Sequence[tuple[str, Placement]]) -> list[Placement]:
        """Each goes after the entry that it was seen to follow. They lose every clash of names."""
        for after, skill in account:
            names = [placement.name for placement in placements]
            own = sum(placement.source is not BUILT_IN for placement in placements)
            place = names.index(after) + 1 if after in names else own if after else 0
            skill = skill.becomes(*self._claim(skill.name, skill.path, overridable=True))
            placements.insert(place, self._with_usage(self._with_text(skill, known=bool(skill.description))))
        return placements

    def _with_usage(self, placement: Placement) -> Placement:
        if record := self._usage.get(placement.name):
            return placement._replace(uses=int(record[0]), last_used=record[1])
        return placement

    def _with_text(self, placement: Placement, known: bool) -> Placement:
        if placement.state is State.DESCRIBED and not known:
            return placement.becomes(State.NAME_ONLY, "No conversation has shown its description yet.")
        return placement._replace(text=cut(placement.description, self._cap, "…"))


def _placed(item: Found, fields: Fields, verdict: Verdict, alias: str, cap: int) -> Placement:
    description = fields.catalog_text("Custom command" if item.is_command else "Skill")
    return item.placement(*verdict, alias, description, cut(description, cap, "…"))


def _shared(groups: Sequence[Collection[str]]) -> set[str]:
    """What is in more than one. The largest is only looked into."""
    *smaller, largest = sorted(groups, key=len)
    seen, shared = set[str](), set[str]()
    for group in smaller:
        shared |= seen.intersection(group)
        seen.update(group)
    return shared.union(text for text in seen if text in largest)


def _without_untrusted_rivals(judged: list[tuple[Found, Verdict | None]]) -> list[tuple[Found, Verdict | None]]:
    """What is not trusted may not answer to the second name of a skill that is."""
    owners = {
        item.fields.name: item.name
        for item, verdict in judged
        if item.fields and item.fields.name not in ("", item.name)
        if not (verdict or item.distrust or item.is_command or item.source.plugin)
    }

    def lost(item: Found) -> Verdict | None:
        names = (item.name, item.fields.name) if item.distrust and item.fields else ()
        owner = next((owners[name] for name in names if name in owners), "")
        return (State.SHADOWED, f"The skill {owner} goes by its name too, and {item.distrust}") if owner else None

    return [(item, verdict or lost(item)) for item, verdict in judged]


def _folder_name_fault(name: str) -> str:
    if name.lower() == SYNCED_FOLDER:
        return "The folder name “synced” is reserved for skills from claude.ai."
    if name != name.strip() or not name.isprintable() or "<" in name or ">" in name:
        return "Its folder's name has an angle bracket, an invisible character, or a space at one end."
    return ""


def _alias(item: Found, taken: set[str]) -> str:
    """Gives the item its frontmatter name as a second one, if that is free."""
    if not (alias := _wanted_alias(item)) or alias in taken:
        return ""
    taken.add(alias)
    return alias


def _wanted_alias(item: Found) -> str:
    alias = item.fields.name if item.fields else ""
    if alias == item.name or not _ALIAS.fullmatch(alias):
        return ""
    if item.source.plugin:
        prefix = item.name.partition(":")[0] + ":"
        return prefix + alias.removeprefix(prefix)
    return "" if item.is_command else alias
