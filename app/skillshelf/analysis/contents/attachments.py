"""The other files in a skill's folder, within limits."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.analysis.contents.folder import folder_of
from skillshelf.analysis.contents.invisible import count_invisible
from skillshelf.disk.walk import BULKY, SKILL_FILE
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill

ENTRY_LIMIT = 300  # files and folders; each one that is looked at is watched from then on
READ_LIMIT = 8_000_000  # bytes in all
_FILE_LIMIT = 1_000_000
_SCRIPT_SUFFIXES = (
    ".ahk", ".applescript", ".awk", ".bash", ".bat", ".c", ".cc", ".cjs", ".class", ".clj", ".cmd", ".command", ".cpp",
    ".cs", ".csh", ".csx", ".cts", ".dart", ".dll", ".dylib", ".el", ".ex", ".exe", ".exs", ".fish", ".fsx", ".go",
    ".gradle", ".groovy", ".hs", ".ipynb", ".jar", ".java", ".jl", ".js", ".jsx", ".jxa", ".ksh", ".kt", ".kts", ".lua",
    ".m", ".mjs", ".mk", ".msi", ".mts", ".nu", ".php", ".pl", ".pm", ".ps1", ".psm1", ".py", ".pyc", ".pyw", ".pyz",
    ".r", ".rake", ".rb", ".rs", ".scala", ".scpt", ".sed", ".sh", ".so", ".sql", ".swift", ".tcl", ".ts",
    ".tsx", ".vbs", ".wasm", ".wsf", ".zig", ".zsh",
)  # fmt: skip
_SCRIPT_NAMES = frozenset(
    {"makefile", "gnumakefile", "justfile", "rakefile", "dockerfile", "containerfile", "taskfile.yml", "taskfile.yaml",
     "package.json", "cmakelists.txt"}
)  # fmt: skip
_PROGRAM_MARKS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_script(path: str) -> bool:
    """By its name alone."""
    name = os.path.basename(path).lower()
    return name.endswith(_SCRIPT_SUFFIXES) or name in _SCRIPT_NAMES


class Measure(NamedTuple):
    size: int
    is_text: bool
    is_program: bool
    invisible: int


def _measure(content: bytes) -> Measure:
    invisible = count_invisible(decoded(content)) if is_text(content) else 0
    return Measure(len(content), is_text(content), content.startswith(_PROGRAM_MARKS), invisible)


_MEASURE = Reader("attachment", Measure, _measure, _FILE_LIMIT)


class Attachment(NamedTuple):
    name: str  # relative to the skill's folder
    measure: Measure | None = None
    note: str = ""  # why there is no measure

    @property
    def is_script(self) -> bool:
        return is_script(self.name) or bool(self.measure and self.measure.is_program)


class Attachments(NamedTuple):
    files: Sequence[Attachment] = ()
    cut_short: bool = False

    @property
    def text_size(self) -> int:
        return sum(file.measure.size for file in self.files if file.measure and file.measure.is_text)

    @property
    def all_read(self) -> bool:
        return not self.cut_short and all(file.measure for file in self.files)


def attachments(disk: Disk, skill: Skill) -> Attachments:
    folder = folder_of(disk, skill)
    files: list[Attachment] = []
    room = READ_LIMIT
    for number, (path, kind, note) in enumerate(_walk(disk, folder) if folder else ()):
        if number == ENTRY_LIMIT:
            return Attachments(sorted(files), cut_short=True)
        name = os.path.relpath(path, folder).replace(os.sep, "/")  # as a skill's links spell it
        if note:
            files.append(Attachment(name + "/" * (kind is Kind.FOLDER), note=note))
        elif kind is not Kind.FOLDER and name.lower() != SKILL_FILE.lower():
            files.append(file := _attachment(disk, path, name, room))
            room -= file.measure.size if file.measure else 0
    return Attachments(sorted(files))


def _walk(disk: Disk, top: str) -> Iterator[tuple[str, Kind, str]]:
    """Shallowest first, so that a large subfolder cannot crowd out the files beside it."""
    folders = deque([top])
    while folders:
        folder = folders.popleft()
        try:
            children = disk.children(folder)
        except UnreadableError as error:
            yield folder, Kind.FOLDER, str(error)
            continue
        for name, kind in sorted(children.items()):
            path, note = join(folder, name), ""
            if kind is Kind.LINK:
                note = f"A link to {disk.own_target(path)}. Not followed."
            elif kind is Kind.FOLDER and name in BULKY:
                note = "Not looked into."
            elif kind is Kind.FOLDER:
                folders.append(path)
            yield path, kind, note


def _attachment(disk: Disk, path: str, name: str, room: int) -> Attachment:
    if room <= 0:
        return Attachment(name, note=f"Not read: the files before it hold over {READ_LIMIT:,} bytes.")
    try:
        return Attachment(name, disk.own_reading(path, _MEASURE))
    except UnreadableError as error:
        return Attachment(name, note=str(error))
