"""Writes the `<available_skills>` catalog that several agents send."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.placement import Placement, Source, SourceKind, State, fileless

HEAD = "<available_skills>\n"
TAIL = "\n</available_skills>"
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})
_CHARACTERS_PER_TOKEN = 4


class BuiltIns(NamedTuple):
    """Holds the names and sizes of the skills that come with a client. Their text is the client's, and is not kept."""

    client_version: str
    sizes: Mapping[str, int]  # of each description as sent, by name, in catalog order

    @classmethod
    def beside(cls, module_file: str) -> "BuiltIns":
        """Returns those in the built_ins.toml next to a module."""
        path = Path(module_file).with_name("built_ins.toml")
        return cls(**tomllib.loads(path.read_text("utf-8")))

    def placements(self, agent: str) -> list[Placement]:
        source = Source(SourceKind.BUILT_IN, "Built in")
        return [Placement(agent, name, source, path="", file=fileless(agent, name)) for name in self.sizes]

    def entry(self, placement: Placement, location: str, indent: str) -> Entry:
        """Returns a built-in's entry, which shows a stand-in for the description and costs as much as the real one."""
        size = self.sizes[placement.name]
        return xml_entry(placement, f"[built-in text, {size:,} characters]", location, indent, size)


def escaped(text: str) -> str:
    """Returns the text with XML's five special characters as entities."""
    return text.translate(_ESCAPES)


def length(text: str) -> int:
    """Returns the length in UTF-16 units, as JavaScript counts it."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def xml_entry(placement: Placement, description: str, location: str, indent: str, size: int | None = None) -> Entry:
    """Returns one `<skill>` element as an entry. `size` is the real length of a description that is a stand-in."""
    before = f"{indent}<skill>\n{indent}  <name>{placement.name}</name>\n{indent}  <description>"
    after = f"</description>\n{indent}  <location>{location}</location>\n{indent}</skill>"
    bare_cost = length(before + after) + 1  # with the line end that follows it
    if size is None:
        size = length(description)
    return Entry(
        placement=placement,
        state=State.DESCRIBED,
        line=before + description + after,
        sent_text=placement.description,
        cost=bare_cost + size,
        bare_cost=bare_cost,
        full_cost=bare_cost + size,
    )


def any_window(budget: int | None, basis: str) -> Window:
    """Returns the window of an agent whose catalog is the same for every model."""
    return Window(
        model="",
        tokens=None,
        label="any model",
        budget=budget,
        unit="characters",
        units_per_token=_CHARACTERS_PER_TOKEN,
        basis=basis,
    )


def unlimited_catalog(entries: Iterable[Entry], caveat: str) -> Catalog:
    """Returns the catalog of an agent that sends every entry whole. `caveat` says what the preview cannot pin down."""
    window = any_window(budget=None, basis="There is no budget: every description is sent whole.")
    listed = tuple(entries)
    if not listed:
        return Catalog(window, ())
    overhead = len(HEAD + TAIL) - 1  # the last entry has paid for the line end that starts the tail
    return Catalog(window, listed, overhead=overhead, head=HEAD, tail=TAIL, caveat=caveat)
