"""Tells where each skill came from, by the records that its installer left."""

from collections.abc import Iterable, Mapping

from skillshelf.analysis.packs.clones import Clones
from skillshelf.analysis.packs.locks import Locks
from skillshelf.analysis.packs.pack import Installer, Pack, field_day, field_text, without_credential
from skillshelf.analysis.packs.stamps import stamped_pack
from skillshelf.model.checks import PluginOrigin
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import is_switchable
from skillshelf.model.switches import Plugin

__all__ = ["Installer", "Pack", "is_installed", "pack_of", "pack_of_plugin", "packs_of", "without_credential"]


def pack_of(inventory: Inventory, skill: Skill, has_metadata: bool = True) -> Pack | None:
    """Returns the skill's pack, or None if no installer has a record of it, as of one that the user wrote.

    A caller that knows the skill to have no `metadata` field saves a read of its file.
    """
    return _records(inventory).pack_of(skill, has_metadata)


def packs_of(inventory: Inventory, skills: Iterable[Skill]) -> list[Pack | None]:
    """Returns `pack_of` each skill, in their order."""
    records = _records(inventory)
    return [records.pack_of(skill) for skill in skills]


def pack_of_plugin(inventory: Inventory, plugin: Plugin) -> Pack:
    return _records(inventory).pack_of_plugin(plugin.agent, plugin.name)


def is_installed(skill: Skill) -> bool:
    """Returns whether the skill is one that the user has, be it on or off.

    That leaves out a built-in, an earlier parked copy, and a file that never loads, such as a marketplace's clone.
    """
    if not skill.has_file or skill.built_in or skill.superseded:
        return False
    return any(map(is_switchable, skill.placements))


def _records(inventory: Inventory) -> "_Records":
    return inventory.cached(Pack, lambda: _Records(inventory))


class _Records:
    """Looks each skill up once in the records of all installers."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._locks = Locks(inventory.disk, inventory.workspace)
        self._clones = Clones(inventory.disk)
        self._pack_by_file: dict[str, Pack | None] = {}
        self._origins_by_agent: dict[str, Mapping[str, PluginOrigin]] = {}

    def pack_of(self, skill: Skill, has_metadata: bool = True) -> Pack | None:
        if skill.file not in self._pack_by_file:
            self._pack_by_file[skill.file] = self._first_record(skill, has_metadata)
        return self._pack_by_file[skill.file]

    def _first_record(self, skill: Skill, has_metadata: bool) -> Pack | None:
        """Tries the skill's plugin, a stamp in its file, the lock files and the clone around it, in that order."""
        for placement in skill.placements:
            if placement.source.plugin:
                return self.pack_of_plugin(placement.agent, placement.source.plugin)
        if not skill.has_file or skill.built_in:
            return None

        if has_metadata:
            stamped = stamped_pack(self._inventory.disk, skill.file)
            if stamped:
                return stamped
        for placement in skill.placements:
            if locked := self._locks.pack_of(skill, placement):
                return locked
        return self._clones.pack_of(skill)

    def pack_of_plugin(self, agent: str, key: str) -> Pack:
        origin = self._plugin_origins(agent).get(key, PluginOrigin())
        return Pack(
            name=key,
            installer=Installer.PLUGIN,
            origin=without_credential(origin.address),
            version=field_text(origin.version),
            installed=field_day(origin.installed),
            updated=field_day(origin.updated),
        )

    def _plugin_origins(self, agent: str) -> Mapping[str, PluginOrigin]:
        if agent not in self._origins_by_agent:
            read_origins = self._inventory.agents[agent].plugin_origins
            origins = read_origins(self._inventory.setup(agent)) if read_origins else {}
            self._origins_by_agent[agent] = origins
        return self._origins_by_agent[agent]
