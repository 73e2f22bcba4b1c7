import json
import os
import re
import shutil
import subprocess
import sys
import threading

import pytest

from lacking import need
from logs import Transcript
from skillshelf.actions import changing
from skillshelf.analysis.search.lookup import resolve
from skillshelf.changes import files
from skillshelf.changes.apply import apply_plan
from switch_homes import hook


def test_a_change_that_another_program_takes_back_at_once_is_missed(home, client, monkeypatch):
    def outvoted(*arguments):
        change = apply_plan(*arguments)
        home.write({".claude/settings.json": "{}"})
        return change

    home.write({".claude/settings.json": "{}"})
    monkeypatch.setattr(changing, "apply_plan", outvoted)
    result = home.run("disable", "loop")
    assert (result.exit_code, "done" in result.stdout, "Missed loop. It is on" in result.stderr) == (1, False, True)
    page = client.post("/switch", data={"skill": resolve(home.view().inventory, "loop").id, "to": "off"}).text
    assert ("the goal was missed" in page, ": done" in page) == (True, False)


def rewriting(path, text, seconds):
    opened = path.open("w")

    def finish():
        with opened:
            opened.write(text)

    (timer := threading.Timer(seconds, finish)).start()
    return timer


@pytest.mark.parametrize("name", ["loop", "notes"])
def test_settings_that_are_being_written_are_waited_for(home, name):
    script, settings = home.skill("notes"), home / ".claude/settings.json"
    writer = rewriting(settings, json.dumps(hook(f"cat {script}")), 0.5)
    assert home.run("disable", name).exit_code == 0
    writer.join()
    assert json.loads(settings.read_text()) == hook(f"cat {script}") | {"skillOverrides": {name: "off"}}


def test_settings_that_stay_half_written_are_left_alone(home, monkeypatch):
    need("Linux")  # only it tells that a file is open for writing
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", 0.1)
    home.skill("notes")
    with (home / ".claude/settings.json").open("w") as opened:
        assert "Another program is writing" in home.run("disable", "loop").stderr
        opened.write('{"model": "opus"}')
    assert (home / ".claude/settings.json").read_text() == '{"model": "opus"}'


def test_settings_that_are_meant_to_be_empty_are_edited(home):
    os.utime(home.write({".claude/settings.json": ""}) / ".claude/settings.json", (0, 0))
    assert home.run("disable", "loop").exit_code == 0


def test_a_hard_linked_settings_file_keeps_its_link(home):
    settings, twin = home.settings(disableBundledSkills=False) / ".claude/settings.json", home / "twin.json"
    twin.hardlink_to(settings)
    before = twin.read_bytes()
    home.run("disable", "loop")
    assert json.loads(twin.read_bytes())["skillOverrides"]["loop"] == "off"
    home.run("undo")
    assert (twin.samefile(settings), twin.read_bytes()) == (True, before)


@pytest.mark.parametrize("route", ["/switch", "/pins", "/profiles"])
def test_a_data_folder_that_was_deleted_comes_back_private(home, client, route):
    need("POSIX permissions")
    home.skill("socks")
    skill, folder = resolve(home.view().inventory, "socks").id, home / ".local/share/skillshelf"
    client.get("/")
    shutil.rmtree(folder)
    assert client.post(route, data={"skill": skill, "to": "off", "add": skill, "name": "mine"}).status_code < 300
    assert (folder.stat().st_mode & 0o777, (folder / ".gitignore").read_text()) == (0o700, "*\n")


@pytest.mark.parametrize("size", [0, 4096, 40_000])
@pytest.mark.parametrize("command", [["usage"], ["disable", "socks"], ["profile", "save", "now"]])
@pytest.mark.parametrize("indexed", [True, False])
def test_a_full_disk_is_named_and_ends_in_no_traceback(home, size, command, indexed):
    home.skill("socks")
    if indexed:
        home.run("list")
    for number in range(300):
        Transcript(home, name="one").typed(f"skill-{number}")
    limited = ["prlimit", f"--fsize={size}", sys.executable, "-B", "-m", "skillshelf", *home.arguments(*command)]
    result = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert (result.returncode in (0, 1), "Traceback" in result.stderr) == (True, False), result.stderr
    assert len(list(home.path.rglob("socks/SKILL.md"))) == 1


@pytest.fixture
def crowded(home, client):
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "150"})
    for name in "abc":
        home.skill(name, f"{name} " * 50)
    client.post("/pins", data={"add": resolve(home.view().inventory, "c").id})
    return home


def shown_on_fit(client):
    return re.search(r'"shown": "(\w+)"', client.get("/fit").text)[1]


def test_fit_says_that_it_changes_every_project(crowded, client):
    assert "It holds in every project." in crowded.run("fit").stdout
    assert "It holds in every project." in client.get("/fit").text


def test_a_fit_that_misses_its_goal_is_not_done(crowded, client):
    crowded.skill("typed", extra="paths: ['*.sql']\n")
    client.app.state.shelf.reconcile()
    client.post("/draft/want", data={"skill": resolve(crowded.view().inventory, "typed").id})
    page = client.post("/fit/apply", data={"shown": shown_on_fit(client)}).text
    assert ("the goal was missed" in page, ": done" in page) == (True, False)


def test_a_fit_that_was_planned_before_the_logs_were_read_is_refused(crowded, client):
    crowded.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "230"})
    client.app.state.shelf.reconcile()
    (step,) = crowded.json("fit")["steps"]
    client.post("/draft/way", data={"way": "trim"})
    shown = shown_on_fit(client)
    Transcript(crowded).typed(step["name"])
    tree = crowded.tree()
    assert "no longer the one that was shown" in client.post("/fit/apply", data={"shown": shown}).text
    assert crowded.tree() == tree
