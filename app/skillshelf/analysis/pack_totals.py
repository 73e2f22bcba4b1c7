"""Groups skills by their packs, to total each pack's cost and use, and to find a pack by name."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.packs import Pack, is_installed, packs_of
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey

_NO_PACK = ""  # the name under which the skills without a pack are grouped


class PackTotal(NamedTuple):
    """Holds one pack's skills, with their sums."""

    pack: Pack | None  # None for the skills of which no installer has a record
    skills: Sequence[Skill]
    on: int  # how many of them are on
    cost: int  # of their whole entries, in the view's catalog
    share: float | None  # of the budget, so it can pass 1; None where there is no budget
    uses: int  # in every agent


def _skills_by_pack(inventory: Inventory) -> dict[str, list[Skill]]:
    """Returns the installed skills by the names of their packs."""
    return inventory.cached(PackTotal, lambda: _group_by_pack(inventory))


def _group_by_pack(inventory: Inventory) -> dict[str, list[Skill]]:
    installed = [skill for skill in inventory.skills if is_installed(skill)]
    groups: dict[str, list[Skill]] = {}
    for skill, pack in zip(installed, packs_of(inventory, installed), strict=True):
        groups.setdefault(_name_of(pack), []).append(skill)
    return groups


def _name_of(pack: Pack | None) -> str:
    return pack.name if pack else _NO_PACK


def pack_totals(view: View) -> list[PackTotal]:
    """Returns a total for each pack, the dearest first."""
    totals = [_total(view, skills) for skills in _skills_by_pack(view.inventory).values()]
    return sorted(totals, key=lambda total: (-total.cost, _name_of(total.pack)))


def _total(view: View, skills: Sequence[Skill]) -> PackTotal:
    catalog = view.catalog
    cost = 0
    for skill in skills:
        if entry := catalog.by_file.get(skill.file):
            cost += entry.full_cost

    budget = catalog.window.budget
    return PackTotal(
        pack=_merged(packs_of(view.inventory, skills)),
        skills=skills,
        on=sum(skill.enabled for skill in skills),
        cost=cost,
        share=cost / budget if budget and catalog.known else None,
        uses=sum(view.usage.of(skill).uses for skill in skills),
    )


def _merged(records: Sequence[Pack | None]) -> Pack | None:
    """Returns one pack for the records of all its skills, as some installers keep a record for each skill."""
    packs = [pack for pack in records if pack]
    if not packs:
        return None

    versions = {pack.version for pack in packs if pack.version}
    version = next(iter(versions), "")
    if len(versions) > 1:
        version = "several versions"
    install_days = [pack.installed for pack in packs if pack.installed]
    return packs[0]._replace(
        version=version,
        installed=min(install_days, default=""),
        updated=max(pack.updated for pack in packs),
    )


def pack_names(inventory: Inventory) -> list[str]:
    return sorted(name for name in _skills_by_pack(inventory) if name != _NO_PACK)


def pack_name(inventory: Inventory, typed: str, more: Sequence[str] = ()) -> str:
    """Returns the name of the one pack that the user means, among those with skills and any `more`.

    A plugin needs no marketplace, and a repository no owner, where that leaves one pack.
    """
    names = sorted({*_skills_by_pack(inventory), *more} - {_NO_PACK})
    wanted = typed.casefold()
    found = [name for name in names if name.casefold() == wanted]
    if not found:
        found = [name for name in names if wanted in _short_forms(name.casefold())]

    if len(found) == 1:
        return found[0]
    if found:
        raise RefusalError(f"“{typed}” names {len(found)} packs.{_choices(found)}")
    raise RefusalError(f"No pack is called “{typed}”.{_choices(names)}")


def _short_forms(name: str) -> tuple[str, str]:
    plugin, _, _marketplace = name.rpartition("@")
    _owner, _, repository = name.rpartition("/")
    return plugin, repository


def _choices(names: Sequence[str]) -> str:
    if not names:
        return ""
    return " Choose from:" + "".join(f"\n  {name}" for name in names)


def switch_keys(inventory: Inventory, name: str, agent: str | None) -> list[SkillKey]:
    """Returns the keys by which to switch a whole pack in the agent, or in every agent if none is given."""
    # A plugin goes by its own switch, so that its hooks go with it.
    keys = []
    for key, plugin in inventory.plugins.items():
        if plugin.name == name and agent in (None, key.agent):
            keys.append(key)
    if keys:
        return keys

    for skill in _skills_by_pack(inventory).get(name, ()):
        if agent is None or skill.placement(agent):
            keys.append(skill.key)
    if not keys:
        raise RefusalError("No skill of that pack is within this agent's reach. Nothing was changed.")
    return keys
