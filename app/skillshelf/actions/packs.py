"""Where skills came from, and switching them by that."""

from collections.abc import Iterable

from skillshelf.actions.session import Session
from skillshelf.analysis.pack_totals import pack_name, switch_keys
from skillshelf.model.keys import SkillKey


def pack_keys(session: Session, typed: Iterable[str], agent: str | None = None) -> list[SkillKey]:
    """What to switch for these packs."""
    inventory = session.view.inventory
    return [key for name in typed for key in switch_keys(inventory, pack_name(inventory, name), agent)]
