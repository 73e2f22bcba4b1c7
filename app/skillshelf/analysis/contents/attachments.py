"""Measures the other files in a skill's folder, within limits."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.contents.folder import NOT_ENTERED, THE_REST, folder_of, list_folder, reach_of
from skillshelf.analysis.contents.invisible import count_invisible
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.disk import Disk, Reader
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill

ENTRY_LIMIT = 300  # files and folders; each one that is looked at is watched from then on
READ_LIMIT = 8_000_000  # bytes in all
_FILE_LIMIT = 1_000_000
_SUFFIXES = """
    .ahk .applescript .awk .bash .bat .c .cc .cjs .class .clj .cmd .command .cpp .cs .csh .csx .cts .dart .dll
    .dylib .el .ex .exe .exs .fish .fsx .go .gradle .groovy .hs .ipynb .jar .java .jl .js .jsx .jxa .ksh .kt
    .kts .lua .m .mjs .mk .msi .mts .nu .php .pl .pm .ps1 .psm1 .py .pyc .pyw .pyz .r .rake .rb .rs .scala
    .scpt .sed .sh .so .sql .swift .tcl .ts .tsx .vbs .wasm .wsf .zig .zsh
"""
_NAMES = """
    makefile gnumakefile justfile rakefile dockerfile containerfile taskfile.yml taskfile.yaml package.json
    cmakelists.txt
"""
_SCRIPT_SUFFIXES = tuple(_SUFFIXES.split())
_SCRIPT_NAMES = frozenset(_NAMES.split())
_PROGRAM_MARKS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_script(path: str) -> bool:
    """Returns whether the file's name alone shows that it can be run."""
    name = os.path.basename(path).lower()
    return name.endswith(_SCRIPT_SUFFIXES) or name in _SCRIPT_NAMES


class Measure(NamedTuple):
    size: int
    is_text: bool
    is_program: bool
    invisible: int  # characters


def _measure(content: bytes) -> Measure:
    holds_text = is_text(content)
    return Measure(
        size=len(content),
        is_text=holds_text,
        is_program=content.startswith(_PROGRAM_MARKS),
        invisible=count_invisible(decoded(content)) if holds_text else 0,
    )


_MEASURE = Reader("attachment", Measure, _measure, _FILE_LIMIT)


class Attachment(NamedTuple):
    name: str  # relative to the folder that was listed
    measure: Measure | None = None
    note: str = ""  # why there is no measure

    @property
    def is_script(self) -> bool:
        if self.measure and self.measure.is_program:
            return True
        return is_script(self.name)


class Attachments(NamedTuple):
    files: Sequence[Attachment] = ()
    cut_short: bool = False

    @property
    def text_size(self) -> int:
        measures = [file.measure for file in self.files if file.measure]
        return sum(measure.size for measure in measures if measure.is_text)

    @property
    def all_read(self) -> bool:
        return not self.cut_short and all(file.measure for file in self.files)


def attachments(inventory: Inventory, skill: Skill, limit: int = ENTRY_LIMIT) -> Attachments:
    """Returns the skill's files other than its SKILL.md. A command has none."""
    folder = folder_of(inventory.disk, skill)
    if not folder:
        return Attachments([])
    found = measure_folder(inventory.disk, folder, reach_of(folder, inventory.workspace.home), limit)
    others = [file for file in found.files if file.name.lower() != SKILL_FILE.lower()]
    return Attachments(others, found.cut_short)


def measure_folder(disk: Disk, top: str, reach: str, limit: int) -> Attachments:
    """Returns all that `list_folder` finds, by name, each with its measure or the reason why it has none."""
    folder = list_folder(disk, top, reach, limit=limit)
    files = [Attachment(name, note=why) for name, why in folder.left_out.items() if name != THE_REST]
    files += [Attachment(name, note=NOT_ENTERED) for name in folder.litter]
    room = READ_LIMIT
    for name, path in folder.files.items():
        file = _attachment(disk, path, name, room)
        files.append(file)
        if file.measure:
            room -= file.measure.size
    return Attachments(sorted(files), cut_short=THE_REST in folder.left_out)


def _attachment(disk: Disk, path: str, name: str, room: int) -> Attachment:
    if room <= 0:
        return Attachment(name, note=f"Not read: the files before it hold over {READ_LIMIT:,} bytes.")
    try:
        return Attachment(name, disk.own_reading(path, _MEASURE))
    except UnreadableError as error:
        return Attachment(name, note=str(error))
