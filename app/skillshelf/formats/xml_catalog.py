"""The `<available_skills>` catalog that several agents send."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.placement import Placement, Source, SourceKind, State, fileless

HEAD, TAIL = "<available_skills>\n", "\n</available_skills>"
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})


class BuiltIns(NamedTuple):
    client_version: str
    sizes: Mapping[str, int]  # of each description as sent, by name, in catalog order

    @classmethod
    def beside(cls, module_file: str) -> "BuiltIns":
        return cls(**tomllib.loads(Path(module_file).with_name("built_ins.toml").read_text("utf-8")))

    def placements(self, agent: str) -> list[Placement]:
        source = Source(SourceKind.BUILT_IN, "Built in")
        return [Placement(agent, name, source, "", fileless(agent, name)) for name in self.sizes]

    def entry(self, placement: Placement, location: str, indent: str) -> Entry:
        size = self.sizes[placement.name]
        return xml_entry(placement, f"[built-in text, {size:,} characters]", location, indent, size)


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def length(text: str) -> int:
    """In UTF-16 units, as JavaScript counts."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def xml_entry(placement: Placement, description: str, location: str, indent: str, size: int | None = None) -> Entry:
    """`size` is that of the real description, where `description` only stands in for it."""
    before = f"{indent}<skill>\n{indent}  <name>{placement.name}</name>\n{indent}  <description>"
    after = f"</description>\n{indent}  <location>{location}</location>\n{indent}</skill>"
    bare_cost = length(before + after) + 1
    cost = bare_cost + (length(description) if size is None else size)
    line = before + description + after
    return Entry(placement, State.DESCRIBED, line, placement.description, cost, bare_cost, cost)


def any_window(budget: int | None, basis: str) -> Window:
    """For an agent whose catalog is the same for every model."""
    return Window("", None, "any model", budget, "characters", 4, basis)


def unlimited_catalog(entries: Iterable[Entry], caveat: str) -> Catalog:
    """For an agent that sends every entry whole. `caveat` says what the preview cannot pin down."""
    window = any_window(None, "There is no budget: every description is sent whole.")
    if not (listed := tuple(entries)):
        return Catalog(window, ())
    # The last entry's separator is the line end that starts the tail.
    return Catalog(window, listed, len(HEAD + TAIL) - 1, HEAD, TAIL, caveat=caveat)
