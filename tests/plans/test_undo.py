import pytest

from homes import PROJECT, skill_text
from logs import Transcript
from skillshelf.analysis.search.lookup import resolve
from switch_homes import git, repository


@pytest.fixture
def kit(home):
    home.skill("mend")
    home.plugin("kit", {"dry": "Dries", "wash": "Washes"})
    return home


ALL = ["mend", "kit:dry", "kit:wash"]


@pytest.mark.parametrize("keep_old", [True, False])
@pytest.mark.parametrize("reapplied", [True, False])
def test_after_an_update_undo_reaches_the_copy_that_loads(kit, keep_old, reapplied):
    kit.run("disable", "mend", "wash")
    kit.update_plugin("kit", "2.0.0", keep_old)
    if reapplied:
        kit.run("reapply")
    assert kit.run("undo", 1).exit_code == 0
    assert (kit.names(), kit.json("history")["came_back"]) == (ALL, [])


def test_undoing_an_enable_switches_the_new_version_off(kit):
    kit.run("disable", "wash")
    kit.run("enable", "wash")
    kit.update_plugin("kit", "2.0.0")
    assert (kit.run("undo").exit_code, kit.names()) == (0, ["mend", "kit:dry"])


def test_undo_leaves_a_plugin_off_that_was_switched_off_since(kit):
    kit.run("disable", "wash")
    kit.update_plugin("kit", "2.0.0")
    kit.run("reapply")
    kit.run("disable", "--plugin", "kit")
    assert "loads only once its plugin" in kit.run("undo", 1).stdout
    assert kit.names() == ["mend"]
    kit.run("undo", 3)
    assert kit.names() == ALL


def test_after_a_reinstall_undo_brings_back_the_newer_copy(kit):
    kit.run("disable", "mend")
    kit.skill("mend", "Newer")
    kit.run("reapply")
    kit.run("undo", 1)
    assert "- mend: Newer" in kit.lines()


def test_plain_undo_gets_past_what_was_reversed_by_hand(kit):
    kit.run("disable", "dry")
    kit.run("disable", "mend")
    (kit / ".claude/skills-disabled/mend").rename(kit / ".claude/skills/mend")
    assert "already as before" in kit.run("undo").stdout
    assert (kit.run("undo").exit_code, kit.names()) == (0, ALL)


def test_what_cannot_come_back_is_named_holds_up_nothing_and_can_be_tried_again(kit):
    kit.run("disable", "mend", "wash")
    (kit / ".claude/skills-disabled/mend").rename(kit / "away")
    result = kit.run("undo")
    assert (result.exit_code, kit.names()) == (1, ALL[1:])
    assert ("mend/SKILL.md. It is no longer on disk" in result.stderr, "done" in result.stdout) == (True, False)
    assert "nothing to undo" in kit.run("undo").stderr
    (kit / "away").rename(kit / ".claude/skills-disabled/mend")
    assert (kit.run("undo", 1).exit_code, kit.names()) == (0, ALL)


def test_a_change_is_undone_from_another_project(kit):
    kit.know("work/other").run("disable", "mend", "--here")
    assert (kit.at("work/other").run("undo").exit_code, kit.names()) == (0, ALL)


def test_siblings_that_a_plan_keeps_off_are_named_and_noticed_when_they_return(kit):
    kit.run("disable", "--plugin", "kit")
    assert "kept as they were: kit:wash" in kit.run("enable", "dry").stdout
    assert "Back since" not in kit.run("catalog").stderr
    kit.update_plugin("kit", "2.0.0")
    for command in (["catalog"], ["list", "--json"], ["why", "dry"], ["disable", "mend"]):
        assert "Back since you switched them: kit:wash." in kit.run(*command).stderr
    assert "Back since" not in kit.run("reapply", "--keep-on").stderr
    assert "kit:wash" in kit.names()


def test_a_choice_for_one_project_does_not_come_back_in_another(kit):
    kit.know(f"{PROJECT}/web", "work/other").run("disable", "mend", "--to", "name-only")
    kit.run("enable", "mend", "--here")
    kit.at("work/other").run("disable", "--plugin", "kit", "--here")
    for project in (PROJECT, f"{PROJECT}/web", "work/other"):
        assert kit.at(project).json("history")["came_back"] == []


def test_a_skill_that_is_parked_and_back_has_rows_that_differ(kit, client):
    kit.run("disable", "mend")
    kit.skill("mend")
    assert client.get("/skills?q=mend").text.count(">earlier copy<") == 1
    assert kit.run("list").stdout.count("mend (earlier copy)") == 1


def test_a_key_outlasts_parking_and_an_update(kit, client):
    key = resolve(kit.view().inventory, "wash").key
    client.post("/pins", data={"add": key.id})
    client.post("/draft/switch", data={"skill": key.id, "to": "off"})
    for step in (lambda: kit.run("disable", "wash"), lambda: kit.update_plugin("kit", "2.0.0")):
        step()
        client.app.state.shelf.reconcile()
        assert resolve(kit.view().inventory, "wash").key == key
        assert "Unpin" in client.get(f"/skills/{key.id}").text
        assert "no longer on disk" not in client.get("/fit").text


@pytest.mark.parametrize("command", [["why"], ["usage"], ["duplicates"], ["fit", "--keep"], ["disable"]])
def test_every_command_takes_a_bare_name_for_the_copy_that_loads(kit, command):
    Transcript(kit).typed("kit:wash")
    kit.skill("same", "Washes")
    result = kit.run(*command, "wash", "--json")
    printed = result.stdout.replace("\\\\", "/")
    assert (result.exit_code, "cache/shop/kit" in printed, "marketplaces" in printed) == (0, True, False)


def test_undoing_a_choice_for_every_project_keeps_this_projects_own(kit):
    kit.run("disable", "mend", "--here", "--to", "name-only")
    tree = kit.tree()
    kit.run("disable", "mend", "--to", "name-only")
    assert (kit.run("undo").exit_code, kit.tree()) == (0, tree)


def test_a_redo_does_not_take_along_what_a_plugin_has_gained(home):
    home.plugin("kit", {"wash": "Washes"})
    home.run("disable", "wash")
    home.run("undo")
    home.skill("dry", root=home.update_plugin("kit", "2.0.0") / "skills")
    assert (home.run("undo", 2).exit_code, home.names()) == (0, ["kit:dry"])


def test_a_settings_file_that_git_has_come_to_track_is_left_alone(kit):
    repository(kit).run("disable", "mend", "--here")
    git(kit, "add", ".")
    tree, result = kit.tree(), kit.run("undo")
    assert (result.exit_code, "Git has come to track it" in result.stderr, kit.tree()) == (1, True, tree)


def test_a_change_in_a_project_that_has_moved_is_not_called_undone(kit):
    kit.run("disable", "mend", "--here")
    kit.project.rename(kit / "work/moved")
    result = kit.at("work/moved").run("undo")
    assert (result.exit_code, "~/work/app is no longer there" in result.stderr) == (1, True)


def test_a_refused_undo_leaves_its_change_standing_for_a_later_plain_undo(home):
    original = (file := home.skill("dry")).read_bytes()
    home.run("describe", "dry", "First try")
    home.run("describe", "dry", "Second try")
    assert home.run("undo", 1).exit_code == 1
    assert [change["undone_by"] for change in home.json("history")["changes"]] == [None] * 3
    assert "undone" not in home.run("history").stdout
    assert [home.run("undo").exit_code for _ in range(2)] == [0, 0]
    assert file.read_bytes() == original


def test_plain_undo_passes_a_refused_change_only_while_it_would_be_refused_again(kit):
    kit.run("disable", "wash")
    kit.run("disable", "mend")
    parked = kit / ".claude/skills-disabled/mend"
    parked.rename(kit / "away")
    assert [kit.run("undo").exit_code for _ in range(2)] == [1, 0]
    assert kit.names() == ALL[1:]
    (kit / "away").rename(parked)
    assert (kit.run("undo").exit_code, kit.names()) == (0, ALL)


def test_undoing_an_undo_is_called_a_redo(kit):
    kit.run("disable", "mend")
    titles = [kit.json("undo", number)["title"] for number in (1, 2, 3)]
    assert titles == [f"{verb} “Switch off mend”" for verb in ("Undo", "Redo", "Undo")]


NAMESAKES = {"skill": "skills/glaze/SKILL.md", "command": "commands/glaze.md"}


@pytest.mark.parametrize("chosen", [["skill", "command"], ["skill"], ["command"]], ids=" and ".join)
def test_reapply_and_undo_reach_just_those_namesakes_in_a_plugin_that_were_switched(home, chosen):
    installed = home.plugin("kiln", {"glaze": "Glazes", "fire": "Fires"})
    for folder in (installed, home / ".claude/plugins/marketplaces/shop/kiln"):
        home.write({folder / NAMESAKES["command"]: skill_text("Glazes on request")})
    assert home.run("disable", *(installed / NAMESAKES[kind] for kind in chosen)).exit_code == 0
    assert home.json("history")["came_back"] == []

    updated = home.update_plugin("kiln", "2.0.0")
    assert home.json("history")["came_back"] == ["kiln:glaze"]
    assert home.run("reapply").exit_code == 0
    assert [kind for kind, path in NAMESAKES.items() if not (updated / path).exists()] == chosen
    assert home.json("history")["came_back"] == []

    assert home.run("undo", 1).exit_code == 0
    assert all((updated / path).exists() for path in NAMESAKES.values())
