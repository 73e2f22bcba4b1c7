"""The two ways to write the catalog, with absolute paths or with aliases for the roots, and the choice between them."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.agents.codex.discovery import Root
from skillshelf.agents.codex.fitting import Cost, SkillLine, byte_length, character_cost, fit, token_cost, usual_path
from skillshelf.agents.codex.logs.observations import Observations, intro_key
from skillshelf.agents.codex.windows import BYTES_PER_TOKEN, CHARACTERS
from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.disk import ancestors, join
from skillshelf.model.placement import Placement, SourceKind, State

_KIND_ORDER = {
    SourceKind.BUILT_IN: 0,
    SourceKind.MANAGED: 1,
    SourceKind.PROJECT: 2,
}  # then the user's own and the plugins' together
_TAIL = "\n</skills_instructions>"
TITLE = "## Skills\n"
LIST_HEADING = "### Available skills"
TABLE_HEADING = "### Skill roots\n"
# The lengths of OpenAI's introduction with absolute and with aliased paths, by whether the catalog is names-only.
INTRO_LENGTHS = {True: (404, 247), False: (418, 261)}
COMPRESSED_INTRO_LENGTH = 156
_FRAME_LENGTH = 33  # what the client counts of the block besides its introduction and table


class Listed(NamedTuple):
    """A skill that the client wants in its catalog."""

    placement: Placement
    root: Root
    route: str
    unknown_length: int = 0  # of a description that is not on disk
    after: str | None = None  # the entry that it follows, if its scope is not known


class Layout(NamedTuple):
    lines: list[SkillLine]
    table: str  # of aliases; empty with absolute paths


class _Fitted(NamedTuple):
    layout: Layout
    charge: int
    kept: list[int | None]


def catalog_order(placement: Placement) -> tuple[int, str, str]:
    return _KIND_ORDER.get(placement.source.kind, len(_KIND_ORDER)), placement.name, placement.file


class Listing:
    """Holds what every window's catalog shares. The skills come in the order of their roots."""

    def __init__(self, skills: Sequence[Listed], names_only: bool, learned: Observations, compressed: bool) -> None:
        ordered = _in_catalog_order(skills)
        self._skills = [(skill.placement, skill.unknown_length) for skill in ordered]
        self._skills += [(skill.placement(), 0) for skill in learned.account]
        self._intros = [learned.intros.get(intro_key(names_only, aliased), "") for aliased in (False, True)]
        # The charge comes from their difference, so one learned length alone would only skew it.
        absolute, aliased = map(byte_length, self._intros) if all(self._intros) else INTRO_LENGTHS[names_only]
        self._intro_lengths = absolute, COMPRESSED_INTRO_LENGTH if compressed else aliased
        if compressed:
            self._intros[1] = ""
        self._tails = learned.tails
        aliases = _aliases(skills)
        lines = [
            SkillLine(
                placement.name, "" if names_only else placement.text or "x" * unknown_length, join(root.real, route)
            )
            for placement, root, route, unknown_length, _ in ordered
        ]
        lines += [SkillLine(name, "" if names_only else text, path, kind) for name, text, kind, path in learned.account]
        self._absolute = Layout([line._replace(path=_slashed(line.path)) for line in lines] if os.altsep else lines, "")
        lines = [SkillLine(name, text, _aliased(path, aliases), kind) for name, text, path, kind, _ in lines]
        self._aliased = Layout(
            list(map(_compressed, lines)) if compressed else lines,
            "".join(f"- `{alias}` = `{_slashed(root)}`\n" for root, alias in aliases.items()),
        )

    def catalog(self, window: Window) -> Catalog:
        if not self._skills:
            return Catalog(window, ())
        budget, cost = window.budget or 0, character_cost if window.unit == CHARACTERS else token_cost
        options = [_Fitted(self._absolute, 0, fit(self._absolute.lines, budget, cost))]
        if (charge := self._table_charge(window)) < budget:
            options.append(_Fitted(self._aliased, charge, fit(self._aliased.lines, budget - charge, cost)))
        layout, charge, kept = min(options, key=lambda option: _loss(option, cost))
        entries = (
            _entry(*skill, line, n, cost) for skill, line, n in zip(self._skills, layout.lines, kept, strict=True)
        )
        aliased = bool(layout.table)
        intro = self._intros[aliased] or f"[OpenAI's introduction, {self._intro_lengths[aliased]} characters]"
        head = f"<skills_instructions>\n{TITLE}{intro}\n{TABLE_HEADING * aliased}{layout.table}{LIST_HEADING}"
        tail = self._tails.get(window.model, "") + _TAIL
        return Catalog(window, tuple(entries), charge, head + "\n" * any(n is not None for n in kept), tail)

    def _table_charge(self, window: Window) -> int:
        """By how much the frame with aliases is longer than the frame without."""
        absolute, aliased = (_FRAME_LENGTH + length for length in self._intro_lengths)
        table = TABLE_HEADING + self._aliased.table
        if window.unit == CHARACTERS:
            return max(0, aliased + len(table) - absolute)
        return max(0, _tokens(aliased + byte_length(table)) - _tokens(absolute))


def _in_catalog_order(skills: Sequence[Listed]) -> list[Listed]:
    ordered = sorted(
        (skill for skill in skills if skill.after is None), key=lambda skill: catalog_order(skill.placement)
    )
    for skill in sorted((skill for skill in skills if skill.after is not None), key=lambda skill: skill.placement.name):
        places = {"": 0} | {other.placement.name: place for place, other in enumerate(ordered, 1)}
        ordered.insert(places.get(skill.after or "", len(ordered)), skill)
    return ordered


def _compressed(line: SkillLine) -> SkillLine:
    alias = line.path.partition("/")[0]
    return line._replace(alias=alias) if line.kind == "file" and line.path == usual_path(alias, line.name) else line


def _tokens(length: int) -> int:
    return -(-length // BYTES_PER_TOKEN)


def _aliases(skills: Sequence[Listed]) -> dict[str, str]:
    """A plugin with a single skill to show shares its marketplace's alias."""
    sizes = Counter(skill.root.plugin.key for skill in skills if skill.root.plugin)
    roots = dict.fromkeys(
        root.plugin.marketplace if root.plugin and sizes[root.plugin.key] == 1 else root.real for _, root, *_ in skills
    )
    return {root: f"r{number}" for number, root in enumerate(roots)}


def _aliased(path: str, aliases: dict[str, str]) -> str:
    root = next((folder for folder in ancestors(path) if folder in aliases), None)
    return _slashed(aliases[root] + path[len(root) :] if root else path)


def _slashed(path: str) -> str:
    """By its source, the client writes forward slashes on Windows too."""
    return path.replace(os.sep, "/")


def _loss(option: _Fitted, cost: Cost) -> tuple[int, int, int]:
    """Skills dropped, then characters lost, then cost."""
    sent = [(line, kept) for line, kept in zip(option.layout.lines, option.kept, strict=True) if kept is not None]
    price = option.charge + sum(cost(line.render(kept)) for line, kept in sent)
    return -len(sent), -sum(kept for _, kept in sent), price


def _entry(placement: Placement, unknown_length: int, line: SkillLine, kept: int | None, cost: Cost) -> Entry:
    bare_cost, full_cost = cost(line.render(0)), cost(line.render())
    if kept is None:
        return Entry(placement, State.DROPPED, "", "", 0, bare_cost, full_cost)
    state = State.NAME_ONLY if not kept else State.DESCRIBED if kept == len(line.text) else State.SHORTENED
    shown = line.render(kept)
    price = cost(shown)
    if kept and unknown_length:
        shown = line._replace(text=f"[built-in text, {kept:,} characters]").render()
    return Entry(placement, state, shown, placement.text[:kept], price, bare_cost, full_cost)
