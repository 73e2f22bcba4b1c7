"""Stores each project's draft. Every choice is an item of its own, so that an undo can put back just those."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from skillshelf.model.draft import Draft, DraftDescription, DraftSwitch, Options, PackChoice, Wish
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import RecordEdit
from skillshelf.store import version_1
from skillshelf.store.stored import Stored, StoredFile, plain

# The fields that tell the items of each list apart.
_IDENTITIES = {
    "options": ("project",),
    "wishes": ("project", "key"),
    "switches": ("project", "key", "agent"),
    "packs": ("project", "name", "agent"),
    "descriptions": ("project", "key"),
}


class _DraftsFile(Stored):
    version: int = 3
    options: list[Options] = []
    wishes: list[Wish] = []
    switches: list[DraftSwitch] = []
    packs: list[PackChoice] = []
    descriptions: list[DraftDescription] = []


class Drafts:
    """Reads and writes the draft of the inventory's project."""

    def __init__(self, folder: Path, inventory: Inventory) -> None:
        self.path = folder / "what-if.json"
        self._file = StoredFile(self.path, _DraftsFile, partial(_from_staged_changes, inventory))
        self._project = inventory.workspace.project

    def read(self) -> Draft:
        return self._draft_in(self._file.read())

    def update(self, edit: Callable[[Draft], Draft]) -> None:
        with self._file.editing() as content:
            draft = edit(self._draft_in(content))
            for field in _IDENTITIES:
                others = [item for item in getattr(content, field) if item.project != self._project]
                setattr(content, field, [*others, *_items(draft, field)])

    def bring_up_to_date(self) -> None:
        """Saves a file of an earlier format in the current one, to which alone `steps` apply."""
        self._file.bring_up_to_date()

    def steps(self, before: Draft, after: Draft) -> list[RecordEdit]:
        """Returns the steps by which a change turns one draft into the other. A plan does not show them."""
        steps = []
        for field, identity in _IDENTITIES.items():
            old = _items(before, field)
            new = _items(after, field)
            step = partial(self._file.record_edit, field, summary="", identity=identity)
            # An undo goes backwards, and so puts the items back in their order.
            steps += [step(before=item, after=None) for item in reversed(old) if item not in new]
            steps += [step(before=None, after=item) for item in new if item not in old]
        return steps

    def _draft_in(self, content: _DraftsFile) -> Draft:
        def ours(items: Sequence[Any]) -> tuple[Any, ...]:
            return tuple(item for item in items if item.project == self._project)

        return Draft(
            options=next(iter(ours(content.options)), Options(self._project)),
            wishes=ours(content.wishes),
            switches=ours(content.switches),
            packs=ours(content.packs),
            descriptions=ours(content.descriptions),
        )


def _items(draft: Draft, field: str) -> Sequence[Any]:
    if field != "options":
        items: Sequence[Any] = getattr(draft, field)
        return items
    is_default = draft.options == Options(draft.project)
    return [] if is_default else [draft.options]


def _from_staged_changes(inventory: Inventory, content: dict[str, Any]) -> dict[str, Any]:
    """Returns the staged changes of versions 1 and 2 as drafts."""
    if content["version"] == 1:
        content = version_1.upgraded_staged(inventory, content)
    drafts: dict[str, list[Any]] = {"options": [], "switches": [], "descriptions": []}
    for project, staged in content["projects"].items():
        drafts["switches"] += [_in_project(project, switch) for switch in staged["switches"]]
        drafts["descriptions"] += [_in_project(project, description) for description in staged["descriptions"]]
        if staged["budget"]:
            drafts["options"].append({"project": project, "budget": staged["budget"]})
    return drafts


def _in_project(project: str, item: Any) -> Any:
    """Returns a staged item with its project. Version 1 has its fields in a list, and version 2 by their names."""
    if isinstance(item, dict):
        return {"project": project, **item}
    return [project, *plain(item)]
