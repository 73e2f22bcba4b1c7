"""Each pack's skills, its share of the budget and its use."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.packs import Pack, is_installed, packs_of
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey


class PackTotal(NamedTuple):
    pack: Pack | None  # None for the skills of which no installer has a record
    skills: Sequence[Skill]
    on: int
    cost: int  # of their whole entries, in the view's catalog
    share: float | None  # of the budget, so it can pass 1; None where there is no budget
    uses: int  # in every agent


def _members(inventory: Inventory) -> dict[str, list[Skill]]:
    def work() -> dict[str, list[Skill]]:
        members: dict[str, list[Skill]] = {}
        skills = list(filter(is_installed, inventory.skills))
        for skill, pack in zip(skills, packs_of(inventory, skills), strict=True):
            members.setdefault(pack.name if pack else "", []).append(skill)
        return members

    return inventory.cached(PackTotal, work)


def pack_totals(view: View) -> list[PackTotal]:
    """The dearest first."""
    catalog, totals = view.catalog, []
    for skills in _members(view.inventory).values():
        cost = sum(entry.full_cost for skill in skills if (entry := catalog.by_file.get(skill.file)))
        share = cost / catalog.window.budget if catalog.window.budget and catalog.known else None
        on, uses = sum(skill.enabled for skill in skills), sum(view.usage.of(skill).uses for skill in skills)
        totals.append(PackTotal(_summed(packs_of(view.inventory, skills)), skills, on, cost, share, uses))
    return sorted(totals, key=lambda total: (-total.cost, total.pack.name if total.pack else ""))


def _summed(found: Sequence[Pack | None]) -> Pack | None:
    """Some installers keep a record for each skill."""
    if not (packs := list(filter(None, found))):
        return None
    versions = {pack.version for pack in packs} - {""}
    return packs[0]._replace(
        version="several versions" if len(versions) > 1 else "".join(versions),
        installed=min(filter(None, (pack.installed for pack in packs)), default=""),
        updated=max(pack.updated for pack in packs),
    )


def pack_names(inventory: Inventory) -> list[str]:
    return sorted(_members(inventory).keys() - {""})


def pack_name(inventory: Inventory, typed: str, more: Sequence[str] = ()) -> str:
    """A plugin needs no marketplace, and a repository no owner, where that leaves one pack."""
    names, wanted = sorted({*_members(inventory), *more} - {""}), typed.casefold()
    exact = [name for name in names if name.casefold() == wanted]
    found = exact or [n for n in names if wanted in (n.casefold().rpartition("@")[0], n.casefold().rpartition("/")[2])]
    if len(found) == 1:
        return found[0]
    problem = f"“{typed}” names {len(found)} packs." if found else f"No pack is called “{typed}”."
    raise RefusalError(problem + " Choose from:" * bool(names) + "".join(f"\n  {name}" for name in found or names))


def switch_keys(inventory: Inventory, name: str, agent: str | None) -> list[SkillKey]:
    """A plugin goes by its own switch, so that its hooks go with it."""
    plugins = [key for key, plugin in inventory.plugins.items() if plugin.name == name and agent in (None, key.agent)]
    skills = _members(inventory).get(name, ())
    keys = plugins or [skill.key for skill in skills if agent is None or skill.placement(agent)]
    if not keys:
        raise RefusalError("No skill of that pack is within this agent's reach. Nothing was changed.")
    return keys
