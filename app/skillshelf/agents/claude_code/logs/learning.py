"""Tells, in a catalog that was sent, the built-ins and account skills from entries that came from disk.

A wrong observation would spoil every preview, so what cannot be told apart teaches nothing.
"""

import os
from collections.abc import Collection, Iterator, Sequence

from skillshelf.agents.claude_code.client import CLIENT, BuiltIn
from skillshelf.agents.claude_code.discovery import command_sources, skill_sources
from skillshelf.agents.claude_code.features import Features
from skillshelf.agents.claude_code.fitting import width
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.logs.newer_client import accepted_faults, accepting
from skillshelf.agents.claude_code.observations import AccountSkill, Observations, folder_name, synced_files
from skillshelf.agents.claude_code.settings import DEFAULT_DESCRIPTION_CAP
from skillshelf.agents.claude_code.windows import set_model
from skillshelf.model.agent_setup import Setup
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.logs import ChangedSince, Learner, SentCatalog, SentEntry, usual_model, with_model
from skillshelf.model.placement import SourceKind
from skillshelf.model.versions import is_newer
from skillshelf.model.wording import count

_SHIPPED_NAMES = frozenset(built_in.name for built_in in CLIENT.built_ins)


class ClaudeLearner(Learner):
    """Updates the observations from each catalog that Claude Code has sent."""

    observations = Observations

    def learn(self, earlier: Observations, sent: SentCatalog, setup: Setup, changed: ChangedSince) -> Observations:
        assert isinstance(setup, ClaudeSetup)
        is_newer_client = is_newer(sent.version, than=CLIENT.version)
        accepted = accepted_faults(earlier.accepted_faults, sent, setup, changed) if is_newer_client else {}
        setup = accepting(setup, accepted)

        reading = _Reading(earlier, sent, setup, changed)
        models = earlier.models
        ran_on_default_model = not set_model(setup.settings) and not reading.settings_changed
        if ran_on_default_model:
            models = with_model(models, sent)
        built_ins = reading.built_ins()
        unexplained = dict(earlier.unexplained)
        unexplained[setup.workspace.project] = list(reading.unexplained(built_ins))
        return Observations(
            built_ins=built_ins,
            account=list(reading.account()),
            models=models,
            unexplained={project: entries for project, entries in unexplained.items() if entries},
            newer_version=sent.version if is_newer_client else "",
            accepted_faults=accepted,
        )

    def with_evidence(
        self, observations: Observations, last: SentCatalog, disk: Disk, logs_folder: str
    ) -> Observations:
        """Keeps the built-ins that their place in the catalog bears out, and the account skills that have a file."""
        synced = synced_files(disk, config=os.path.dirname(logs_folder))
        names = [built_in.name for built_in in observations.built_ins]
        evident = _among_built_ins(names, _SHIPPED_NAMES, other_client=last.version != CLIENT.version)
        return observations._replace(
            built_ins=[built_in for built_in in observations.built_ins if built_in.name in evident],
            account=[skill for skill in observations.account if folder_name(skill.name) in synced],
        )

    def summary(self, observations: Observations) -> Iterator[str]:
        found = {built_in.name for built_in in observations.built_ins}
        if with_text := sum(bool(built_in.text) for built_in in observations.built_ins):
            yield f"The text of {count(with_text, 'built-in skill')}."
        if new := sorted(found - _SHIPPED_NAMES):
            yield f"Built-ins that version {CLIENT.version} did not list: {', '.join(new)}."
        if gone := sorted(_SHIPPED_NAMES - found):
            yield f"Built-ins that your client does not list: {', '.join(gone)}."
        if observations.account:
            yield f"Entries from your account: {', '.join(skill.name for skill in observations.account)}."
        for file, faults in observations.accepted_faults.items():
            yield (
                f"Version {CLIENT.version} ignores {os.path.basename(file)}, because {faults[0]} "
                f"Nothing shows that version {observations.newer_version} does, so the preview uses the rest of it."
            )
        if model := usual_model(observations.models):
            yield f"Your default model is {model}, unless a setting names another."

    def settings_files(self, setup: Setup) -> Sequence[str]:
        assert isinstance(setup, ClaudeSetup)
        return [*setup.places.settings_files, setup.stores.installed_file]

    def cost(self, line: str, unit: str) -> int:
        return width(line) + 1


def _among_built_ins(names: Sequence[str], known: Collection[str], other_client: bool) -> set[str]:
    """Returns the names that their place in the catalog shows to be built-ins.

    A new name is a built-in's if it stands between known ones, or after them in another version of the client.
    Every kind of entry from disk comes before them, so one that stands there can be anything.
    """
    known_places = [place for place, name in enumerate(names) if name in known]
    if not known_places:
        return set()
    start = known_places[0]
    end = len(names) if other_client else known_places[-1] + 1
    return {name for name in names[start:end] if name in known or ":" not in name}


class _Reading:
    """Compares one catalog that was sent with what is on disk, and with the earlier observations."""

    def __init__(self, earlier: Observations, sent: SentCatalog, setup: ClaudeSetup, changed: ChangedSince) -> None:
        disk = setup.disk
        places = setup.places
        self._earlier = earlier
        self._setup = setup
        self._entries = sent.entries
        self._sent_names = {entry.name for entry in sent.entries}
        self._other_client = sent.version != CLIENT.version
        self._known_built_ins = {built_in.name: built_in for built_in in (*CLIENT.built_ins, *earlier.built_ins)}
        self._account = {skill.name: skill for skill in earlier.account}
        self._synced = synced_files(disk, places.config)
        self._on_disk = {
            placement.name for placement in setup.placements if placement.source.kind is not SourceKind.BUILT_IN
        }
        sources = skill_sources(disk, places, setup.workspace) + command_sources(disk, places)
        self._roots = [source.root for source in sources]
        # After a change, the disk may not show what the client saw.
        self.settings_changed = any(map(changed, places.settings_files))
        self._disk_changed = self.settings_changed or any(map(changed, [*self._roots, setup.stores.installed_file]))

    def built_ins(self) -> list[BuiltIn]:
        """Returns those in this catalog, and in their old places the earlier ones that it does not disprove."""
        built_ins = [self._built_in(entry) for entry in self._built_in_entries()]
        names = [built_in.name for built_in in built_ins]
        place = 0
        for earlier in self._earlier.built_ins:
            if earlier.name in names:
                place = names.index(earlier.name) + 1
            elif earlier.name in self._sent_names or self._may_have_been_hidden(earlier):
                built_ins.insert(place, earlier)
                names.insert(place, earlier.name)
                place += 1
        return built_ins

    def account(self) -> Iterator[AccountSkill]:
        """Yields the skills from the user's account."""
        for place, entry in enumerate(self._entries):
            earlier = self._account.get(entry.name)
            if entry.name in self._on_disk or entry.name in self._known_built_ins:
                if earlier:
                    yield earlier  # it lost its name to a skill on disk
            elif self._is_from_account(entry.name):
                yield self._as_seen(place, earlier)
        # One that an override hides is still the account's, and must stay in sight to be switched on again.
        hidden = self._setup.settings.overrides.keys() - self._sent_names
        yield from (skill for skill in self._earlier.account if skill.name in hidden)

    def unexplained(self, built_ins: Sequence[BuiltIn]) -> Iterator[AccountSkill]:
        """Yields the entries of no known origin, but not one that may be a skill that was removed since."""
        seen_before = self._earlier.unexplained.get(self._setup.workspace.project, ())
        earlier = {skill.name: skill for skill in seen_before}
        explained = self._on_disk.union(self._known_built_ins, (built_in.name for built_in in built_ins))
        for place, entry in enumerate(self._entries):
            if entry.name in explained or self._is_from_account(entry.name):
                continue
            if entry.name in earlier or self._was_never_on_disk(entry.name):
                yield self._as_seen(place, earlier.get(entry.name))

    def _built_in_entries(self) -> list[SentEntry]:
        """Returns the entries at the catalog's end that are certainly built-ins."""
        known = self._known_built_ins
        tail = self._entries[self._first_built_in() :]
        if not tail:
            return []
        evident = _among_built_ins([entry.name for entry in tail], known, self._other_client)
        entries = [entry for entry in tail if entry.name in evident]
        first = entries[0]
        if self._disk_changed and known[first.name].width != width(first.line):
            entries.pop(0)  # it can be the user's own, deleted since
        return [entry for entry in entries if entry.name in known or not self._is_from_account(entry.name)]

    def _first_built_in(self) -> int:
        """Returns the place of the known built-in that starts the catalog's end, or else the catalog's length.

        A deleted skill can stand just before the built-ins, even under one of their names. So of the known names after
        the last entry from disk, the one is taken that came first in earlier catalogs.
        """
        names = [entry.name for entry in self._entries]
        earlier_order = dict.fromkeys(self._known_built_ins, len(self._known_built_ins))
        earlier_order |= {built_in.name: place for place, built_in in enumerate(self._earlier.built_ins)}
        candidates: list[int] = []
        for place, name in enumerate(names):
            is_on_disk = name in self._on_disk
            is_known = name in self._known_built_ins
            if is_on_disk and not is_known:
                candidates.clear()
            elif is_known and not is_on_disk:
                candidates.append(place)
        return min(candidates, key=lambda place: earlier_order[names[place]], default=len(names))

    def _built_in(self, entry: SentEntry) -> BuiltIn:
        """Returns what is known of a built-in after this entry of it."""
        known = self._known_built_ins.get(entry.name)
        if known and _was_capped(entry.text):
            return known
        # Nothing but a cut shows that a new one is unprotected, and nearly all are protected.
        built_in = known or BuiltIn(
            name=entry.name, width=0, protected=True, bundled=self._setup.settings.bundled_skills, alias=_alias(entry)
        )
        if entry.text:
            return built_in._replace(width=width(entry.line), text=entry.text, alias=_alias(entry))
        if self._may_have_been_hidden(built_in):
            return built_in
        return built_in._replace(protected=False)

    def _may_have_been_hidden(self, built_in: BuiltIn) -> bool:
        """Returns whether a setting could explain that the built-in, or its text, was not sent."""
        settings = self._setup.settings
        if self.settings_changed or settings.overrides.get(built_in.name, "on") != "on":
            return True
        features = Features(settings, self._setup.workspace)
        return bool(features.no_catalog or features.without(built_in))

    def _is_from_account(self, name: str) -> bool:
        return name in self._account or folder_name(name) in self._synced

    def _was_never_on_disk(self, name: str) -> bool:
        """Returns whether nothing on disk, no plugin and no folder, could have given an entry this name."""
        if self._disk_changed or name in self._on_disk:
            return False
        prefix, colon, _ = name.partition(":")
        if colon and any(other.startswith(f"{prefix}:") for other in self._on_disk):
            return False
        if any(plugin.name == prefix for plugin in self._setup.plugins):
            return False
        return all(self._setup.disk.kind(join(root, prefix)) is Kind.MISSING for root in self._roots)

    def _as_seen(self, place: int, earlier: AccountSkill | None) -> AccountSkill:
        """Returns the entry at this place, with its earlier text if this catalog has cut that."""
        entry = self._entries[place]
        is_whole = entry.text and not _was_capped(entry.text)
        return AccountSkill(
            name=entry.name,
            alias=_alias(entry),
            text=earlier.text if earlier and not is_whole else entry.text,
            after=self._entries[place - 1].name if place else "",
        )


def _was_capped(text: str) -> bool:
    """Returns whether a lower cap than the default has cut the text. That setting may hold in one project only."""
    return text.endswith("…") and len(text) < DEFAULT_DESCRIPTION_CAP


def _alias(entry: SentEntry) -> str:
    """Returns the alias in a line such as `- name (alias): text`, if it has one."""
    rest = entry.line.removeprefix(f"- {entry.name}")
    if not rest.startswith(" ("):
        return ""
    return rest.removeprefix(" (").partition(")")[0]
