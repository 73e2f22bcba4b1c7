"""The content of one of skillshelf's stored files, in a form in which thousands of record edits are quick."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from skillshelf.model.plan import RecordEdit


def by_file(edits: Iterable[RecordEdit]) -> dict[str, list[RecordEdit]]:
    """Returns the edits of each file, in their order."""
    grouped = defaultdict(list)
    for edit in edits:
        grouped[edit.file].append(edit)
    return dict(grouped)


class RecordLists:
    """Holds a file's plain JSON, and applies edits to the lists in it."""

    def __init__(self, content: dict[str, Any]) -> None:
        self._content = content
        self._lists: dict[str, _IndexedList] = {}
        self.is_changed = False

    def content(self) -> dict[str, Any]:
        """Returns the whole file as it is after the edits so far."""
        return self._content | {field: items.as_list() for field, items in self._lists.items()}

    def is_done(self, edit: RecordEdit) -> bool:
        """Returns whether the list is already as the edit would leave it."""
        items = self._list_of(edit)
        if edit.after is None:
            return not items.has_version_of(edit.before)
        return items.has(edit.after)

    def apply(self, edit: RecordEdit) -> bool:
        """Applies the edit. Returns False, with nothing changed, if the list is not as the edit expects."""
        items = self._list_of(edit)
        if edit.before is None:
            if items.has_version_of(edit.after):
                return False
            items.append(edit.after)
        elif items.has(edit.before):
            items.replace(edit.before, edit.after)
        else:
            return False
        self.is_changed = True
        return True

    def _list_of(self, edit: RecordEdit) -> "_IndexedList":
        if edit.field not in self._lists:
            self._lists[edit.field] = _IndexedList(self._content.get(edit.field, []), edit.identity)
        return self._lists[edit.field]


class _IndexedList:
    """A list of JSON values that finds an item without going through the others."""

    def __init__(self, items: Iterable[Any], identity: Sequence[str]) -> None:
        self._identity = identity
        self._items: list[Any] = []  # a removed item leaves None, so that the positions of the others hold
        self._positions: dict[str, list[int]] = defaultdict(list)
        self._identities = Counter[str]()
        for item in items:
            self.append(item)

    def as_list(self) -> list[Any]:
        return [item for item in self._items if item is not None]

    def has(self, item: Any) -> bool:
        return bool(self._positions.get(_text_of(item)))

    def has_version_of(self, item: Any) -> bool:
        """Returns whether the list has this item, changed or not."""
        return self._identities[self._identity_of(item)] > 0

    def append(self, item: Any) -> None:
        self._items.append(None)
        self._put(len(self._items) - 1, item)

    def replace(self, old: Any, new: Any) -> None:
        """Puts `new` where `old` is. With None for `new`, it only removes `old`."""
        position = self._positions[_text_of(old)].pop()
        self._identities[self._identity_of(old)] -= 1
        self._put(position, new)

    def _put(self, position: int, item: Any) -> None:
        self._items[position] = item
        if item is not None:
            self._positions[_text_of(item)].append(position)
            self._identities[self._identity_of(item)] += 1

    def _identity_of(self, item: Any) -> str:
        if self._identity and isinstance(item, dict):
            return _text_of([item.get(name) for name in self._identity])
        return _text_of(item)


_text_of = json.JSONEncoder(sort_keys=True).encode
