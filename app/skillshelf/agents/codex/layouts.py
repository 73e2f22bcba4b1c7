"""Writes the catalog in its two layouts, with absolute paths or with aliases for the roots, and chooses between them.

A catalog is an introduction, a table of aliases such as `r0` if it uses them, and a line for each skill.
"""

import math
import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.agents.codex.discovery import Root
from skillshelf.agents.codex.fitting import Cost, SkillLine, byte_length, cost_in, fit, usual_path
from skillshelf.agents.codex.observations import AccountSkill, Observations, intro_key
from skillshelf.agents.codex.windows import BYTES_PER_TOKEN, CHARACTERS
from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.disk import ancestors, join
from skillshelf.model.placement import Placement, SourceKind, State

_KIND_ORDER = {SourceKind.BUILT_IN: 0, SourceKind.MANAGED: 1, SourceKind.PROJECT: 2}
_OTHER_KINDS = 3  # the user's own skills and the plugins' come last, together
_OPENING_TAG = "<skills_instructions>\n"
_CLOSING_TAG = "\n</skills_instructions>"
TITLE = "## Skills\n"
LIST_HEADING = "### Available skills"
TABLE_HEADING = "### Skill roots\n"
# The lengths of OpenAI's introduction with absolute and with aliased paths, by whether the catalog is names-only.
INTRO_LENGTHS = {True: (404, 247), False: (418, 261)}
COMPRESSED_INTRO_LENGTH = 156
_FRAME_LENGTH = 33  # what the client counts of the block besides its introduction and table


class Listed(NamedTuple):
    """Describes a skill that the client wants in its catalog."""

    placement: Placement
    root: Root
    route: str  # from the root to the file
    unknown_length: int = 0  # of a description that is not on disk
    after: str | None = None  # the name of the entry that it follows, if only a log tells its place


class _Intro(NamedTuple):
    """Holds OpenAI's introduction to one layout."""

    text: str  # empty unless a log has shown it
    length: int


class _Layout(NamedTuple):
    """Holds one way to write the catalog, before a budget applies."""

    intro: _Intro
    table: str  # of aliases; empty with absolute paths
    lines: list[SkillLine]


class _Fitted(NamedTuple):
    """Holds a layout that is cut to a budget."""

    layout: _Layout
    overhead: int  # what the budget is charged besides the lines
    kept: list[int | None]  # for each line, the characters of its text that are sent; None if it is dropped


def catalog_order(placement: Placement) -> tuple[int, str, str]:
    """Returns the key by which the client sorts its catalog."""
    rank = _KIND_ORDER.get(placement.source.kind, _OTHER_KINDS)
    return rank, placement.name, placement.file


class Listing:
    """Holds both layouts, which every window's catalog shares. The skills must come in the order of their roots."""

    def __init__(self, skills: Sequence[Listed], names_only: bool, learned: Observations, compressed: bool) -> None:
        ordered = _in_catalog_order(skills)
        # For each line, its placement and the length of a description that is not on disk.
        self._skills = [(skill.placement, skill.unknown_length) for skill in ordered]
        self._skills += [(skill.placement(), 0) for skill in learned.account]
        self._tails = learned.tails

        lines = [_line(skill, names_only) for skill in ordered]
        lines += [_account_line(skill, names_only) for skill in learned.account]
        absolute_intro, aliased_intro = _intros(learned, names_only)
        if compressed:
            aliased_intro = _Intro("", COMPRESSED_INTRO_LENGTH)
        self._absolute = _absolute_layout(absolute_intro, lines)
        self._aliased = _aliased_layout(aliased_intro, lines, _aliases(skills), compressed)

    def catalog(self, window: Window) -> Catalog:
        """Returns the catalog that the client sends with this window."""
        if not self._skills:
            return Catalog(window, ())
        cost = cost_in(window.unit)
        fitted = self._best_fit(window, cost)
        entries = []
        for (placement, unknown_length), line, kept in zip(self._skills, fitted.layout.lines, fitted.kept, strict=True):
            entries.append(_entry(placement, unknown_length, line, kept, cost))
        return Catalog(
            window=window,
            entries=tuple(entries),
            overhead=fitted.overhead,
            head=_head(fitted),
            tail=self._tails.get(window.model, "") + _CLOSING_TAG,
        )

    def _best_fit(self, window: Window, cost: Cost) -> _Fitted:
        """Cuts both layouts to the budget, and returns the one that loses least. A tie goes to absolute paths."""
        budget = window.budget or 0
        options = [_Fitted(self._absolute, overhead=0, kept=fit(self._absolute.lines, budget, cost))]
        overhead = self._alias_overhead(window)
        if overhead < budget:
            kept = fit(self._aliased.lines, budget - overhead, cost)
            options.append(_Fitted(self._aliased, overhead, kept))
        return min(options, key=lambda option: _loss(option, cost))

    def _alias_overhead(self, window: Window) -> int:
        """Returns by how much the text around the lines is longer with aliases than without."""
        absolute_frame = _FRAME_LENGTH + self._absolute.intro.length
        aliased_frame = _FRAME_LENGTH + self._aliased.intro.length
        table = TABLE_HEADING + self._aliased.table
        if window.unit == CHARACTERS:
            difference = aliased_frame + len(table) - absolute_frame
        else:
            difference = _tokens(aliased_frame + byte_length(table)) - _tokens(absolute_frame)
        return max(0, difference)


def _in_catalog_order(skills: Sequence[Listed]) -> list[Listed]:
    """Sorts the skills as the client does, and puts each that only a log explains after the entry it followed there."""
    ordered = [skill for skill in skills if skill.after is None]
    ordered.sort(key=lambda skill: catalog_order(skill.placement))

    from_logs = [skill for skill in skills if skill.after is not None]
    from_logs.sort(key=lambda skill: skill.placement.name)
    for skill in from_logs:
        index_after = {"": 0}  # an entry that followed none goes first
        for index, other in enumerate(ordered):
            index_after[other.placement.name] = index + 1
        ordered.insert(index_after.get(skill.after or "", len(ordered)), skill)
    return ordered


def _line(skill: Listed, names_only: bool) -> SkillLine:
    text = ""
    if not names_only:
        # Filler of the right length costs as much as a description that is not on disk.
        text = skill.placement.text or "x" * skill.unknown_length
    return SkillLine(skill.placement.name, text, join(skill.root.real, skill.route))


def _account_line(skill: AccountSkill, names_only: bool) -> SkillLine:
    text = "" if names_only else skill.text
    return SkillLine(name=skill.name, text=text, path=skill.locator, kind=skill.kind)


def _intros(learned: Observations, names_only: bool) -> tuple[_Intro, _Intro]:
    """Returns the introductions with absolute and with aliased paths."""
    absolute = learned.intros.get(intro_key(names_only, aliased=False), "")
    aliased = learned.intros.get(intro_key(names_only, aliased=True), "")
    # The overhead comes from their difference, so one learned length alone would only skew it.
    if absolute and aliased:
        absolute_length = byte_length(absolute)
        aliased_length = byte_length(aliased)
    else:
        absolute_length, aliased_length = INTRO_LENGTHS[names_only]
    return _Intro(absolute, absolute_length), _Intro(aliased, aliased_length)


def _absolute_layout(intro: _Intro, lines: list[SkillLine]) -> _Layout:
    if os.altsep:
        lines = [line._replace(path=_slashed(line.path)) for line in lines]
    return _Layout(intro, table="", lines=lines)


def _aliased_layout(intro: _Intro, lines: list[SkillLine], aliases: dict[str, str], compressed: bool) -> _Layout:
    lines = [SkillLine(line.name, line.text, _aliased(line.path, aliases), line.kind) for line in lines]
    if compressed:
        lines = [_compressed(line) for line in lines]
    rows = [f"- `{alias}` = `{_slashed(folder)}`\n" for folder, alias in aliases.items()]
    return _Layout(intro, table="".join(rows), lines=lines)


def _aliases(skills: Sequence[Listed]) -> dict[str, str]:
    """Returns the alias of each root, by its path. A plugin with one skill to show shares its marketplace's alias."""
    plugin_sizes = Counter(skill.root.plugin.key for skill in skills if skill.root.plugin)
    aliases: dict[str, str] = {}
    for skill in skills:
        folder = skill.root.real
        plugin = skill.root.plugin
        if plugin and plugin_sizes[plugin.key] == 1:
            folder = plugin.marketplace
        if folder not in aliases:
            aliases[folder] = f"r{len(aliases)}"
    return aliases


def _aliased(path: str, aliases: dict[str, str]) -> str:
    """Returns the path with an alias in place of the deepest folder that has one."""
    for folder in ancestors(path):
        if folder in aliases:
            return _slashed(aliases[folder] + path.removeprefix(folder))
    return _slashed(path)


def _compressed(line: SkillLine) -> SkillLine:
    """Returns the line with only its alias to show, if the skill's name tells the rest of the path."""
    alias, _, _ = line.path.partition("/")
    if line.kind == "file" and line.path == usual_path(alias, line.name):
        return line._replace(alias=alias)
    return line


def _slashed(path: str) -> str:
    """Returns the path with forward slashes, which by its source the client writes on Windows too."""
    return path.replace(os.sep, "/")


def _tokens(length: int) -> int:
    return math.ceil(length / BYTES_PER_TOKEN)


def _loss(option: _Fitted, cost: Cost) -> tuple[int, int, int]:
    """Returns a key that is least for the most skills sent, then the most characters, then the lowest cost."""
    skills_sent = 0
    characters_sent = 0
    total_cost = option.overhead
    for line, kept in zip(option.layout.lines, option.kept, strict=True):
        if kept is not None:
            skills_sent += 1
            characters_sent += kept
            total_cost += cost(line.render(kept))
    return -skills_sent, -characters_sent, total_cost


def _head(fitted: _Fitted) -> str:
    """Returns all that comes before the first skill's line."""
    layout = fitted.layout
    intro = layout.intro.text or f"[OpenAI's introduction, {layout.intro.length} characters]"
    head = f"{_OPENING_TAG}{TITLE}{intro}\n"
    if layout.table:
        head += TABLE_HEADING + layout.table
    head += LIST_HEADING
    if any(kept is not None for kept in fitted.kept):
        head += "\n"
    return head


def _entry(placement: Placement, unknown_length: int, line: SkillLine, kept: int | None, cost: Cost) -> Entry:
    """Returns the entry for a line of whose text so many characters are kept. None means that it is dropped."""
    shown = ""
    sent_text = ""
    sent_cost = 0
    if kept is not None:
        shown = line.render(kept)
        sent_text = placement.text[:kept]
        sent_cost = cost(shown)
    if kept and unknown_length:
        shown = line._replace(text=f"[built-in text, {kept:,} characters]").render()
    return Entry(
        placement=placement,
        state=_state(line, kept),
        line=shown,
        sent_text=sent_text,
        cost=sent_cost,
        bare_cost=cost(line.render(0)),
        full_cost=cost(line.render()),
    )


def _state(line: SkillLine, kept: int | None) -> State:
    if kept is None:
        return State.DROPPED
    if kept == 0:
        return State.NAME_ONLY
    if kept < len(line.text):
        return State.SHORTENED
    return State.DESCRIBED
