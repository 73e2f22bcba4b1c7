"""Turns the files found into the entries listed: it settles who gets each name, and who is hidden."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skillshelf.agents.claude_code.client import CLIENT, BuiltIn
from skillshelf.agents.claude_code.features import Features
from skillshelf.agents.claude_code.fields import Fields
from skillshelf.agents.claude_code.fitting import Forms, forms_of
from skillshelf.agents.claude_code.folders import Batch, Found
from skillshelf.agents.claude_code.javascript import cut
from skillshelf.agents.claude_code.places import AGENT_ID, SYNCED_FOLDER
from skillshelf.agents.claude_code.plugins.installed import Plugin
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.agents.claude_code.state_file import ClientState
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.placement import ENABLED, Placement, Source, SourceKind, State, fileless

BUILT_IN = Source(SourceKind.BUILT_IN, "Built in")
_ALIAS = re.compile(r"[\w.:-]{1,256}")
_OVERRIDE_STATES = {"name-only": State.NAME_ONLY, "user-invocable-only": State.MANUAL_ONLY, "off": State.OFF}


class Verdict(NamedTuple):
    """Holds an entry's state before any budget applies, and the sentence that explains it."""

    state: State
    reason: str = ""


_DESCRIBED = Verdict(State.DESCRIBED)
_Judged = tuple[Found, Verdict | None]  # a file, and why it does not load; None if it does


@dataclass(frozen=True)
class UsualEntry:
    """Gives a skill the entry that it has where no setting and no other skill bears on it, as is so for most.

    That is worked out once, for every project and every plan. `Naming` has the rules for all the others.
    """

    cap: int  # on the length of a description

    def __call__(self, item: Found) -> Found:
        if not item.fields or not _is_usual(item, item.fields):
            return item
        placement = _placed(item, item.fields, _DESCRIBED, alias="", cap=self.cap)
        return item._replace(usual=forms_of(placement, {}, self.cap))


def _is_usual(item: Found, fields: Fields) -> bool:
    """Returns whether the file, taken by itself, is listed with a description and under one name."""
    if item.parked or fields.paths or fields.manual_only:
        return False
    if item.source.plugin:
        has_text = bool(fields.description or fields.when_to_use)
        return has_text and _wanted_alias(item) in ("", item.name)
    return fields.name in ("", item.name) and not _folder_name_fault(item.name)


class Naming:
    """Hands out the names of one project's catalog. The first to claim a name or a file keeps it."""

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
        self._file_owners: dict[str, str] = {}  # the name under which each real file is loaded
        self._name_owners: dict[str, str] = {}  # the path that has each name; empty for a built-in
        self.usual_forms: dict[int, Forms] = {}  # by the `id` of the placement that each holds

    def settle(self, batches: Sequence[Batch], built_ins: Sequence[BuiltIn]) -> list[Placement]:
        """Returns a placement for each file and each built-in, in catalog order.

        Most files keep their usual entry. Only the others are put through the rules, which takes far longer.
        """
        special_names = self._special_names(batches)
        shared_files = _in_more_than_one([batch.by_file for batch in batches])
        placements: list[Placement | None] = []
        unusual: dict[int, Found] = {}  # by their place among the placements
        for batch in batches:
            for index in self._unusual_in(batch, special_names, shared_files):
                unusual[len(placements) + index] = batch.found[index]
            placements += batch.placements
            self._name_owners |= batch.paths
            self.usual_forms |= batch.forms

        # The usual ones own their names. The others have yet to claim theirs.
        for item in unusual.values():
            self._name_owners.pop(item.name, None)
        ruled = self._by_the_rules(unusual.values(), built_ins)
        for place, placement in zip(unusual, ruled, strict=True):
            placements[place] = self._with_usage(placement)

        settled = list(filter(None, placements))
        settled += [self._with_usage(self._built_in(built_in)) for built_in in built_ins]
        return settled

    def with_account(self, placements: list[Placement], account: Sequence[tuple[str, Placement]]) -> list[Placement]:
        """Inserts each entry after the one that it was seen to follow. These entries lose every clash of names."""
        for after, skill in account:
            verdict = self._claim(skill.name, skill.path, overridable=True)
            placement = skill.becomes(verdict.state, verdict.reason)
            placement = self._with_text(placement, known=bool(skill.description))
            placements.insert(_place_after(after, placements), self._with_usage(placement))
        return placements

    def _special_names(self, batches: Sequence[Batch]) -> set[str]:
        """Returns the names that have a rival, an override, a usage count or a plugin's switch."""
        names = _in_more_than_one([batch.by_name for batch in batches])
        names.update(self._overrides, self._usage)
        names.update(os.path.basename(os.path.dirname(path)) for path in self._inactive_paths)
        return names

    def _unusual_in(self, batch: Batch, special_names: set[str], shared_files: set[str]) -> Iterable[int]:
        """Returns, in order, the places in the batch of the files on which a setting or another skill bears."""
        setting_reaches_all = self._features.only_built_ins or self._features.no_catalog or self._plugins_only
        has_inactive_plugin = not batch.plugins.isdisjoint(self._inactive_plugins)
        if setting_reaches_all or has_inactive_plugin:
            return range(len(batch.found))
        by_name = (batch.by_name[name] for name in batch.by_name.keys() & special_names)
        by_file = (batch.by_file[file] for file in batch.by_file.keys() & shared_files)
        return sorted(batch.unusual.union(by_name, by_file))

    def _by_the_rules(self, found: Iterable[Found], built_ins: Sequence[BuiltIn]) -> Iterator[Placement]:
        """Yields a placement for each file. Which files load is settled first, as no alias may take their names."""
        judged = [(item, self._why_not_loaded(item)) for item in found]
        judged = _without_untrusted_rivals(judged)
        taken = {item.name for item, verdict in judged if not verdict}
        taken.update(self._reserved_names(built_ins), self._name_owners)
        for item, verdict in judged:
            if item.fields is None:
                state, reason = verdict or Verdict(State.NOT_LOADED, item.cause)
                yield item.placement(state, reason)
                continue
            alias = ""
            if verdict is None:
                alias = _take_alias(item, taken)
                verdict = self._visibility(item, item.fields)
            is_overridden_off = not item.source.plugin and self._overrides.get(item.name) == "off"
            if is_overridden_off and verdict.state in ENABLED:  # off beats what its own frontmatter says
                verdict = self._claim(item.name, item.path, overridable=True)
            yield _placed(item, item.fields, verdict, alias, self._cap)

    def _reserved_names(self, built_ins: Sequence[BuiltIn]) -> set[str]:
        """Returns the names of the client's own skills and commands."""
        names = {built_in.name for built_in in built_ins if not self._features.without(built_in)}
        names.update(CLIENT.commands)
        if self._settings.bundled_skills:
            names.update(CLIENT.bundled_commands)
        return names

    def _why_not_loaded(self, item: Found) -> Verdict | None:
        """Returns the first cause that keeps a file from loading. A file that gets that far claims its real path."""
        if inactive := self._why_its_plugin_is_inactive(item):
            return Verdict(State.NOT_LOADED, inactive)
        if item.parked:
            return Verdict(State.OFF, "It is in the disabled folder.")
        if item.fields is None:
            return Verdict(State.NOT_LOADED, item.cause)
        if excluded := self._why_its_kind_is_excluded(item):
            return excluded
        is_plain_skill = not item.source.plugin and not item.is_command
        if is_plain_skill and (fault := _folder_name_fault(item.name)):
            return Verdict(State.NOT_LOADED, fault)
        if owner := self._file_owners.get(item.file):
            return Verdict(State.SHADOWED, f"The same file is already loaded as {owner}.")
        self._file_owners[item.file] = item.name
        if is_plain_skill and item.fields.paths:
            return Verdict(State.WAITING, f"It is listed only once a file matching {item.fields.paths} is touched.")
        return None

    def _why_its_plugin_is_inactive(self, item: Found) -> str | None:
        if item.source.plugin:
            return self._inactive_plugins.get(item.source.plugin)
        return self._inactive_paths.get(item.path)

    def _why_its_kind_is_excluded(self, item: Found) -> Verdict | None:
        """Returns the policy, setting or lack of trust that shuts out every file of this kind."""
        is_exempt = item.source.plugin or item.is_workflow or item.source.kind is SourceKind.MANAGED
        if self._plugins_only and not is_exempt:
            return Verdict(State.NOT_LOADED, self._plugins_only)
        if item.is_workflow and item.distrust:
            return Verdict(State.NOT_LOADED, item.distrust)
        if self._features.only_built_ins:
            return Verdict(State.OFF, self._features.only_built_ins)
        if item.is_workflow and self._features.no_workflows:
            return Verdict(State.OFF, self._features.no_workflows)
        return None

    def _visibility(self, item: Found, fields: Fields) -> Verdict:
        """Returns what the model sees of a file that loads."""
        if fields.manual_only:
            reason = "It sets disable-model-invocation, so it runs only when you type its name."
            return Verdict(State.MANUAL_ONLY, reason)
        if item.source.plugin and not fields.description and not fields.when_to_use:
            return Verdict(State.MANUAL_ONLY, "A plugin's skill with no description is not listed.")
        return self._claim(item.name, item.path, overridable=not item.source.plugin)

    def _claim(self, name: str, path: str, overridable: bool) -> Verdict:
        """Gives the name to this path, unless an override hides it or an earlier entry has it."""
        verdict = self._by_override(name) if overridable else _DESCRIBED
        if verdict.state in (State.MANUAL_ONLY, State.OFF):
            return verdict
        if name in self._name_owners:
            owner = self._workspace.shorten(self._name_owners[name]) or "A built-in"
            return Verdict(State.SHADOWED, f"{owner} has its name and comes first.")
        self._name_owners[name] = path
        if self._features.no_catalog:
            return Verdict(State.MANUAL_ONLY, self._features.no_catalog)
        return verdict

    def _by_override(self, name: str) -> Verdict:
        override = self._overrides.get(name)
        if override not in _OVERRIDE_STATES:
            return _DESCRIBED
        origin = self._workspace.shorten(self._settings.origins["skillOverrides", name])
        return Verdict(_OVERRIDE_STATES[override], f"skillOverrides sets it to {override} in {origin}.")

    def _built_in(self, built_in: BuiltIn) -> Placement:
        if off := self._features.without(built_in):
            verdict = Verdict(State.OFF, off)
        else:
            verdict = self._claim(built_in.name, "", overridable=True)
        placement = Placement(
            agent=AGENT_ID,
            name=built_in.name,
            source=BUILT_IN,
            path="",
            file=fileless(AGENT_ID, built_in.name),
            state=verdict.state,
            reason=verdict.reason,
            alias=built_in.alias,
            description=built_in.text,
        )
        return self._with_text(placement, known=bool(built_in.width))

    def _with_usage(self, placement: Placement) -> Placement:
        record = self._usage.get(placement.name)
        if not record:
            return placement
        uses, last_used = record
        return placement._replace(uses=int(uses), last_used=last_used)

    def _with_text(self, placement: Placement, known: bool) -> Placement:
        """Gives its text to an entry that only transcripts tell of. One whose size is not `known` is name-only."""
        if placement.state is State.DESCRIBED and not known:
            return placement.becomes(State.NAME_ONLY, "No conversation has shown its description yet.")
        return placement._replace(text=cut(placement.description, self._cap, "…"))


def _placed(item: Found, fields: Fields, verdict: Verdict, alias: str, cap: int) -> Placement:
    description = fields.catalog_text("Custom command" if item.is_command else "Skill")
    text = cut(description, cap, "…")
    return item.placement(verdict.state, verdict.reason, alias, description, text)


def _place_after(name: str, placements: Sequence[Placement]) -> int:
    """Returns the place after the named entry: the start for no name, and before the built-ins if it is gone."""
    for place, placement in enumerate(placements):
        if placement.name == name:
            return place + 1
    if not name:
        return 0
    return sum(placement.source is not BUILT_IN for placement in placements)


def _in_more_than_one(groups: Sequence[Collection[str]]) -> set[str]:
    """Returns the texts that several groups hold. For speed, the largest group is only looked into."""
    *smaller, largest = sorted(groups, key=len)
    seen: set[str] = set()
    shared: set[str] = set()
    for group in smaller:
        shared |= seen.intersection(group)
        seen.update(group)
    return shared.union(text for text in seen if text in largest)


def _without_untrusted_rivals(judged: list[_Judged]) -> list[_Judged]:
    """Shadows each untrusted file that would answer to the second name of a trusted skill."""
    owners = {}  # the trusted skills, by the name in their frontmatter
    for item, verdict in judged:
        is_trusted_skill = not (verdict or item.distrust or item.is_command or item.source.plugin)
        if is_trusted_skill and item.fields and item.fields.name not in ("", item.name):
            owners[item.fields.name] = item.name
    return [(item, verdict or _lost_to_trusted(item, owners)) for item, verdict in judged]


def _lost_to_trusted(item: Found, owners: dict[str, str]) -> Verdict | None:
    if not item.distrust or not item.fields:
        return None
    owner = owners.get(item.name) or owners.get(item.fields.name)
    if not owner:
        return None
    return Verdict(State.SHADOWED, f"The skill {owner} goes by its name too, and {item.distrust}")


def _folder_name_fault(name: str) -> str:
    """Returns why the client refuses a skill's folder of this name, or an empty text."""
    if name.lower() == SYNCED_FOLDER:
        return "The folder name “synced” is reserved for skills from claude.ai."
    if name != name.strip() or not name.isprintable() or "<" in name or ">" in name:
        return "Its folder's name has an angle bracket, an invisible character, or a space at one end."
    return ""


def _take_alias(item: Found, taken: set[str]) -> str:
    """Returns the second name that the file asks for if that is free, and marks it as taken."""
    alias = _wanted_alias(item)
    if not alias or alias in taken:
        return ""
    taken.add(alias)
    return alias


def _wanted_alias(item: Found) -> str:
    """Returns the name in the frontmatter, where it can serve as a second name."""
    if not item.fields:
        return ""
    alias = item.fields.name
    if alias == item.name or not _ALIAS.fullmatch(alias):
        return ""
    if item.source.plugin:
        prefix = item.name.partition(":")[0] + ":"
        return prefix + alias.removeprefix(prefix)
    return "" if item.is_command else alias
