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
from skillshelf.agents.claude_code.logs.observations import AccountSkill, Observations, synced_files
from skillshelf.agents.claude_code.windows import set_model
from skillshelf.model.agent_setup import Setup
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.logs import ChangedSince, Learner, SentCatalog, SentEntry, usual_model, with_model
from skillshelf.model.placement import SourceKind
from skillshelf.model.wording import count

_DEFAULT_CAP = 1536


class ClaudeLearner(Learner):
    observations = Observations

    def learn(self, earlier: Observations, sent: SentCatalog, setup: Setup, changed: ChangedSince) -> Observations:
        assert isinstance(setup, ClaudeSetup)
        reading = _Reading(earlier, sent, setup, changed)
        by_default = not set_model(setup.settings) and not reading.settings_changed
        models = with_model(earlier.models, sent) if by_default else earlier.models
        built_ins = reading.built_ins()
        unexplained = {**earlier.unexplained, setup.workspace.project: list(reading.unexplained(built_ins))}
        return Observations(built_ins, list(reading.account()), models, {p: of for p, of in unexplained.items() if of})

    def with_evidence(
        self, observations: Observations, last: SentCatalog, disk: Disk, logs_folder: str
    ) -> Observations:
        synced, shipped = synced_files(disk, os.path.dirname(logs_folder)), {b.name for b in CLIENT.built_ins}
        evident = _among_built_ins([b.name for b in observations.built_ins], shipped, last.version != CLIENT.version)
        return observations._replace(
            built_ins=[built_in for built_in in observations.built_ins if built_in.name in evident],
            account=[skill for skill in observations.account if skill.name.rpartition(":")[2] in synced],
        )

    def summary(self, observations: Observations) -> Iterator[str]:
        shipped, found = ({built_in.name for built_in in known} for known in (CLIENT.built_ins, observations.built_ins))
        if with_text := sum(bool(built_in.text) for built_in in observations.built_ins):
            yield f"The text of {count(with_text, 'built-in skill')}."
        if new := sorted(found - shipped):
            yield f"Built-ins that version {CLIENT.version} did not list: {', '.join(new)}."
        if gone := sorted(shipped - found):
            yield f"Built-ins that your client does not list: {', '.join(gone)}."
        if observations.account:
            yield f"Entries from your account: {', '.join(skill.name for skill in observations.account)}."
        if model := usual_model(observations.models):
            yield f"Your default model is {model}, unless a setting names another."

    def settings_files(self, setup: Setup) -> Sequence[str]:
        assert isinstance(setup, ClaudeSetup)
        return [*setup.places.settings_files, _plugin_records(setup)]

    def cost(self, line: str, unit: str) -> int:
        return width(line) + 1


def _plugin_records(setup: ClaudeSetup) -> str:
    return os.path.join(setup.places.config, "plugins", "installed_plugins.json")


def _among_built_ins(names: Sequence[str], known: Collection[str], other_client: bool) -> set[str]:
    """A new name is a built-in's if it stands between known ones, or after them in another version of the client.

    Every kind of entry from disk comes before them, so one that stands there can be anything.
    """
    places = [place for place, name in enumerate(names) if name in known]
    run = names[places[0] : None if other_client else places[-1] + 1] if places else ()
    return {name for name in run if name in known or ":" not in name}


class _Reading:
    def __init__(self, earlier: Observations, sent: SentCatalog, setup: ClaudeSetup, changed: ChangedSince) -> None:
        self._earlier, self._entries, self._setup = earlier, sent.entries, setup
        self._known = {built_in.name: built_in for built_in in (*CLIENT.built_ins, *earlier.built_ins)}
        self._account = {skill.name: skill for skill in earlier.account}
        self._on_disk = {p.name for p in setup.placements if p.source.kind is not SourceKind.BUILT_IN}
        self._synced = synced_files(setup.disk, setup.places.config)
        disk, places = setup.disk, setup.places
        sources = (*skill_sources(disk, places, setup.workspace), *command_sources(disk, places))
        self._roots = [source.root for source in sources]
        self.settings_changed = any(map(changed, setup.places.settings_files))
        self._disk_changed = self.settings_changed or any(map(changed, [*self._roots, _plugin_records(setup)]))
        self._first_built_in, self._other_client = self._find_first_built_in(), sent.version != CLIENT.version

    def _find_first_built_in(self) -> int:
        """Built-ins end the catalog. A deleted skill can stand just before them, even under one of their names."""
        names = [entry.name for entry in self._entries]
        order = dict.fromkeys(self._known, len(self._known))
        order |= {built_in.name: place for place, built_in in enumerate(self._earlier.built_ins)}
        run = max((n + 1 for n, name in enumerate(names) if name in self._on_disk and name not in order), default=0)
        known = [n for n in range(run, len(names)) if names[n] in order and names[n] not in self._on_disk]
        return min(known, key=lambda n: order[names[n]], default=len(names))

    def _from_account(self, name: str) -> bool:
        return name in self._account or name.rpartition(":")[2] in self._synced

    def _was_never_on_disk(self, name: str) -> bool:
        first = name.partition(":")[0]
        return not (
            self._disk_changed
            or name in self._on_disk
            or (":" in name and any(other.startswith(f"{first}:") for other in self._on_disk))
            or any(plugin.name == first for plugin in self._setup.plugins)
            or any(self._setup.disk.kind(join(root, first)) is not Kind.MISSING for root in self._roots)
        )

    def built_ins(self) -> list[BuiltIn]:
        tail = self._entries[self._first_built_in :]
        first = self._known.get(tail[0].name) if tail else None
        evident = _among_built_ins([entry.name for entry in tail], self._known, self._other_client)
        tail = [entry for entry in tail if entry.name in evident]
        if self._disk_changed and first and first.width != width(tail[0].line):
            tail = tail[1:]  # it can be the user's own, deleted since
        seen = [
            self._built_in(entry) for entry in tail if entry.name in self._known or not self._from_account(entry.name)
        ]
        names, listed = [built_in.name for built_in in seen], {entry.name for entry in self._entries}
        place = 0
        for built_in in self._earlier.built_ins:
            if built_in.name in names:
                place = names.index(built_in.name) + 1
            elif built_in.name in listed or self._may_have_been_hidden(built_in):
                seen.insert(place, built_in)
                names.insert(place, built_in.name)
                place += 1
        return seen

    def _may_have_been_hidden(self, built_in: BuiltIn) -> bool:
        settings = self._setup.settings
        features = Features(settings, self._setup.workspace)
        return (
            self.settings_changed
            or settings.overrides.get(built_in.name, "on") != "on"
            or bool(features.no_catalog or features.without(built_in))
        )

    def _built_in(self, entry: SentEntry) -> BuiltIn:
        known = self._known.get(entry.name)
        if entry.text and not (known and _was_capped(entry.text)):
            # Nothing but a cut shows that a new one is unprotected, and nearly all are protected.
            protected = known.protected if known else True
            bundled = known.bundled if known else self._setup.settings.bundled_skills
            return BuiltIn(entry.name, width(entry.line), protected, bundled, entry.text, _alias(entry))
        known = known or BuiltIn(entry.name, 0, True, self._setup.settings.bundled_skills, "", _alias(entry))
        return known if entry.text or self._may_have_been_hidden(known) else known._replace(protected=False)

    def account(self) -> Iterator[AccountSkill]:
        for place, entry in enumerate(self._entries):
            name, earlier = entry.name, self._account.get(entry.name)
            if name in self._on_disk or name in self._known:
                if earlier:
                    yield earlier  # it lost its name to a skill on disk
            elif self._from_account(name):
                yield self._as_seen(place, earlier)
        # One that an override hides is still the account's, and must stay in sight to be switched on again.
        hidden = self._setup.settings.overrides.keys() - {entry.name for entry in self._entries}
        yield from (skill for skill in self._earlier.account if skill.name in hidden)

    def unexplained(self, built_ins: Sequence[BuiltIn]) -> Iterator[AccountSkill]:
        """Not one that may be a skill that was removed since."""
        earlier = {skill.name: skill for skill in self._earlier.unexplained.get(self._setup.workspace.project, ())}
        explained = self._on_disk.union(self._known, (built_in.name for built_in in built_ins))
        for place, (name, *_) in enumerate(self._entries):
            if not (name in explained or self._from_account(name)) and (
                name in earlier or self._was_never_on_disk(name)
            ):
                yield self._as_seen(place, earlier.get(name))

    def _as_seen(self, place: int, earlier: AccountSkill | None) -> AccountSkill:
        entry = self._entries[place]
        text = earlier.text if earlier and (not entry.text or _was_capped(entry.text)) else entry.text
        return AccountSkill(entry.name, _alias(entry), text, self._entries[place - 1].name if place else "")


def _was_capped(text: str) -> bool:
    """By a setting that may hold in that project only."""
    return text.endswith("…") and len(text) < _DEFAULT_CAP


def _alias(entry: SentEntry) -> str:
    rest = entry.line.removeprefix(f"- {entry.name}")
    return rest[2:].partition(")")[0] if rest.startswith(" (") else ""
