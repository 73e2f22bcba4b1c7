"""The rules of docs/architecture.md that the import contracts cannot see, checked on the source."""

import ast
import re
from pathlib import Path

import pytest

from skillshelf.agents import known_agents

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "app/skillshelf"

# `changes` writes the user's files. The others write skillshelf's own: its data folder, and the demo's made-up home.
WRITERS = ("changes/", "index/", "store/", "demo/")
ALLOWED_CALLS = {
    "actions/changing.py": {"skillshelf.store.stored.locked"},
    "web/server.py": {"subprocess.run", "ctypes.CDLL"},  # opens the browser on macOS, and tunes the allocator
    "web/listening.py": {"filelock.FileLock"},
    "actions/serving.py": {"skillshelf.store.stored.write_private"},  # the token, and the page that opens the browser
    "disk/git.py": {"subprocess.run"},  # asks git what it tracks
    "disk/cores.py": {"subprocess.Popen"},  # starts only skillshelf itself, to read
    # The hooks keep small files in the data folder, and start only skillshelf itself.
    "refresh.py": {"os.makedirs", "filelock.FileLock"},
    "router/conversations.py": {"os.makedirs", "open", "os.unlink"},
    "router/told.py": {"os.makedirs", "open", "os.unlink"},
    "router/probe.py": {"subprocess.run"},
    "router/refreshing.py": {"subprocess.Popen"},
    # The agent, and scratch folders for its output and for a copy of a plugin.
    "trials/guard.py": {"subprocess.Popen", "subprocess.run", "shutil.rmtree"},
    "trials/processes.py": {
        "subprocess.Popen", "tempfile.TemporaryDirectory", "given.write_text", "output.open", "errors.open",
    },
    "trials/runs.py": {"shutil.copytree", "path.parent.mkdir", "path.write_text"},
}  # fmt: skip
WRITING_NAMES = re.compile(
    r"os\.(f?ch(mod|own)|f?truncate|fdopen|link|makedirs|mk\w+|open|popen|remove(dirs)?|renames?|replace|rmdir"
    r"|spawn\w+|symlink|system|unlink|utime|write)"
    r"|shutil\.(?!which|get_terminal_size)\w+|subprocess\.(run|Popen|call|check_\w+)"
    r"|(tempfile|ctypes|sqlite3)\.\w+|filelock\.\w*Lock|skillshelf\.store\.stored\.(write_private|locked)"
)
WRITING_METHODS = {
    "chmod", "hardlink_to", "mkdir", "rename", "rmdir", "symlink_to", "touch", "unlink", "write_bytes", "write_text",
}  # fmt: skip
OPENERS = ("open", "io.open", "click.open_file", "click.File")
WRITING_MODE = re.compile(r"[rbt]*[wax+][rwaxbt+]*")


def sources(*outside):
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    return {name: path.read_text("utf-8") for name, path in files.items() if not name.startswith(outside)}


def imported_names(tree):
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names |= {alias.asname or alias.name: module + alias.name for alias in node.names}
    return names


def writes(source):
    tree = ast.parse(source)
    imports, found = imported_names(tree), set()
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        first, dot, rest = ast.unparse(call.func).partition(".")
        name, method = imports.get(first, first) + dot + rest, getattr(call.func, "attr", "")
        values = [getattr(value, "value", None) for value in call.args + [word.value for word in call.keywords]]
        has_writing_mode = any(isinstance(value, str) and WRITING_MODE.fullmatch(value) for value in values)
        if (
            WRITING_NAMES.fullmatch(name)
            or method in WRITING_METHODS
            or (has_writing_mode and (name in OPENERS or method == "open"))
            # A path's `replace` takes one argument, and a text's two.
            or (method == "replace" and len(call.args) == 1 and not call.keywords)
        ):
            found.add(name)
    return found


def mentions(text):
    """An id or title as a word of its own or within an identifier, and the dot folders that agents read."""
    words = {word for agent in known_agents().values() for word in (agent.id.split("-")[0], agent.title.split()[0])}
    names = rf"(?<![a-z])(?:{'|'.join(words)})(?!(?-i:[a-z])|: (?:pointer|default|not-allowed|help|wait|progress)\b)"
    return re.findall(rf"{names}|(?<![\w)\]])\.(?:agents|github)\b", text, re.IGNORECASE)


def test_only_the_writers_write():
    found = {name: calls for name, source in sources(*WRITERS).items() if (calls := writes(source))}
    assert found == ALLOWED_CALLS


def test_only_the_path_of_a_change_calls_on_changes():
    callers = [
        name
        for name, source in sources("changes/").items()
        if any(full.startswith("skillshelf.changes") for full in imported_names(ast.parse(source)).values())
    ]
    assert sorted(callers) == ["actions/changing.py", "actions/reading_back.py"]


def test_only_trials_start_an_agent():
    starts = re.compile(r"subprocess\.|os\.(popen|spawn|system)")
    starters = {name for name, source in sources().items() if any(map(starts.match, writes(source)))}
    start_no_agent = {"disk/git.py", "disk/cores.py", "web/server.py", "router/probe.py", "router/refreshing.py"}
    assert starters - start_no_agent == {"trials/guard.py", "trials/processes.py"}


def test_no_agent_is_named_outside_the_agents_and_the_demo():
    pages = (path for pattern in ("templates/**/*.html", "static/*.js", "static/css/*") for path in ROOT.glob(pattern))
    texts = sources("agents/", "demo/") | {str(path.relative_to(ROOT)): path.read_text("utf-8") for path in pages}
    assert {name: found for name, text in texts.items() if (found := mentions(text))} == {}


@pytest.mark.parametrize(
    "source",
    [
        "import os\nos.replace(a, b)",
        "from os import remove as drop\ndrop(a)",
        "import shutil\nshutil.move(a, b)",
        "open(a, 'ab')",
        "Path(a).open(mode='r+')",
        "(folder / name).write_text('')",
        "path.replace(other)",
    ],
)
def test_each_way_to_write_is_noticed(source):
    assert writes(source)


@pytest.mark.parametrize("text", ["'claude-code'", "Gemini CLI", "is_codex", "CursorRule", "~/.agents/skills"])
def test_each_way_to_name_an_agent_is_noticed(text):
    assert mentions(text)


def test_the_page_on_the_architecture_names_every_folder_and_only_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    diagram = page.split("```")[1]
    assert set(re.findall(r"[a-z]+", diagram)) == folders
    assert {
        name for row in re.findall(r"^\| (`\w+/`.*?) \|", page, re.MULTILINE) for name in re.findall(r"\w+", row)
    } == folders
    named = re.findall(r"`([\w/]+\.py)`", page)
    assert [name for name in named if not (PACKAGE / name).exists() and not (ROOT / name).exists()] == []


def test_the_tests_mirror_the_source():
    folders = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").rglob("test_*.py")}
    assert {str(folder) for folder in folders if not (PACKAGE / folder).is_dir()} == {str(Path("web/browser"))}
