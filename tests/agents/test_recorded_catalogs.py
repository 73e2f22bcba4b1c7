"""Made-up homes, each with the catalog that the real client sent for it."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from homes import Home
from lacking import WINDOWS
from skillshelf.model.choices import Choice
from skillshelf.model.placement import State

CASES = Path(__file__).parent / "cases"
HOME_LENGTH = 96  # Codex charges for paths, and this is the length they were recorded at


def as_recorded(entry, home):
    """Returns an entry's line as the cases hold it, with no built-in text and no path of this machine."""
    if entry.built_in and entry.state is not State.NAME_ONLY:
        return f"- {entry.placement.name}: <built-in>"
    return entry.line.replace(home.path.as_posix(), "{HOME}")


@pytest.mark.parametrize(
    "path",
    sorted(path for agent in ("claude-code", "codex") for path in CASES.glob(f"{agent}/*.json")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_the_catalog_is_the_one_the_client_sent(path):
    if WINDOWS and path.stem in ("local-settings-order", "settings-places"):
        pytest.skip("Recorded on Linux; on Windows the client looks for local settings elsewhere")
    case = json.loads(path.read_bytes())
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Home(f"{Path(folder).resolve()}/home".ljust(HOME_LENGTH, "_"))) as home,
    ):
        home.write({case["cwd"]: {"dir": True}} | case["files"])
        environment = {name: home.expand(value) for name, value in case.get("env", {}).items()}
        view = home.shelf(case["cwd"], environment=environment).view(Choice(case["agent"], case.get("model")))
        lines = [as_recorded(entry, home) for entry in view.catalog.sent]
    assert lines == case["expected"]
