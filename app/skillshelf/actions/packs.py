"""Finds what to switch for a whole pack."""

from collections.abc import Iterable

from skillshelf.actions.session import Session
from skillshelf.analysis.pack_totals import pack_name, switch_keys
from skillshelf.model.keys import SkillKey


def pack_keys(session: Session, typed: Iterable[str], agent: str | None = None) -> list[SkillKey]:
    """Returns the keys of the skills and plugins that make up the named packs."""
    inventory = session.view.inventory
    keys: list[SkillKey] = []
    for name in typed:
        pack = pack_name(inventory, name)
        keys.extend(switch_keys(inventory, pack, agent))
    return keys
