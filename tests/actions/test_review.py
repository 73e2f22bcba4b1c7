import json
import os
import re
import shutil

import pytest

from lacking import need
from reviews import CLONE, DATA, waiting
from skillshelf.actions.review import note_own_edit
from skillshelf.actions.session import Session
from skillshelf.model.choices import Choice
from skillshelf.model.keys import SkillKey


@pytest.fixture
def looked(home):
    home.settings().plugin("kit", {"one": "Does one", "two": "Does two"})
    home.skill("mine")
    home.skill("other")
    home.write({".claude/skills/mine/run.sh": "echo old\n"})
    assert waiting(home) == []
    return home


def test_new_changed_and_removed_with_the_diff_and_the_cost(looked):
    looked.skill("fresh", "Fresh")
    looked.skill("other", "Does a thing well")
    looked.write({".claude/skills/mine/run.sh": "echo n\u200bew\n"})
    shutil.rmtree(looked / ".claude/plugins/cache/shop/kit/1.0.0/skills/two")
    found = {s["name"]: (s["change"], s["cost"], s["pack"]) for s in looked.json("review")["skills"]}
    assert found == {
        "fresh": ("new", len("- fresh: Fresh\n"), None),
        "other": ("changed", len(" well"), None),
        "mine": ("changed", 0, None),
        "kit:two": ("removed", -len("- kit:two: Does two\n"), "kit@shop"),
    }
    assert "=== run.sh (changed)\n@@ -1 +1 @@\n-echo old\n+echo n⟦U+200B⟧ew" in looked.run("review", "mine").stdout
    assert '-description: "Does two"' in looked.run("review", "two").stdout


def test_accepting_one_or_a_pack_leaves_the_rest(looked):
    looked.skill("fresh")
    looked.skill("mine", "Else")
    looked.skill("one", "Else", root=f"{CLONE}/skills")
    shutil.rmtree(looked / CLONE / "skills/two")
    looked.update_plugin("kit", "2.0.0")
    assert looked.run("review", "", "--accept").exit_code == 2
    assert looked.run("review", "nothing", "--accept").exit_code == 1
    looked.run("review", "--accept", "--dry-run")
    looked.run("review", "mine", "--accept")
    assert waiting(looked) == [("fresh", "new"), ("kit:one", "changed"), ("kit:two", "removed")]
    looked.run("review", "--pack", "kit", "--accept")
    assert waiting(looked) == [("fresh", "new")]
    looked.run("review", "--accept")
    assert "Nothing is new, changed, removed or due among 4 skills" in looked.run("review").stdout


def test_switching_an_idle_update_and_a_rebuilt_index_are_no_change(looked):
    looked.write({f"{CLONE}/.claude-plugin/plugin.json": {"json": {"name": "kit", "version": "2.0.0"}}})
    looked.write({".claude/skills/mine/run.sh": "echo old\r\n", ".claude/skills/mine/__pycache__/a.pyc": b"\0"})
    for command in (["disable", "mine", "one"], ["disable", "--plugin", "kit"], ["enable", "--plugin", "kit"]):
        assert looked.run(*command).exit_code == 0
        assert waiting(looked) == []
    looked.update_plugin("kit", "2.0.0", keep_old=True)
    assert waiting(looked) == []
    looked.skill("other", "Else")
    index = list((looked / DATA).glob("index*"))
    assert index
    for file in index:
        file.unlink()
    assert '-description: "Does a thing"' in looked.run("review", "other").stdout


def test_a_hook_that_an_update_brings_or_changes_is_news(looked):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/go.sh"}]}]}
    looked.write({f"{CLONE}/hooks/hooks.json": {"json": {"hooks": hooks}}, f"{CLONE}/go.sh": "echo one"})
    folder = looked.update_plugin("kit", "2.0.0")
    [plugin] = looked.json("review", "--accept")["plugins"]
    assert (plugin["name"], plugin["change"]) == ("kit@shop", "changed")
    assert plugin["files"] == ["go.sh", "hooks/hooks.json", "what it runs"]
    looked.write({folder / "go.sh": "echo two"})
    assert "-echo one\n+echo two" in looked.run("review", "kit").stdout


def test_another_projects_skills_are_neither_new_nor_removed(looked):
    looked.skill("here", root="work/app/.claude/skills")
    looked.skill("there", root="work/other/.claude/skills")
    other = looked.at("work/other")
    assert waiting(other) == []
    assert waiting(looked, "--accept") == [("here", "new")]
    shutil.rmtree(looked / "work/other/.claude")
    assert (waiting(looked), waiting(other)) == ([], [("there", "removed")])


def test_the_baseline_keeps_no_bulk_and_no_secret_and_still_sees_them_change(home):
    home.skill("mine")
    for round_ in ("one", "two"):
        files = {"data.bin": b"\0" + os.urandom(2_000_000), "big.txt": os.urandom(400_000).hex(), ".env": round_}
        home.write({f".claude/skills/mine/{name}": content for name, content in files.items()})
        result = home.json("review", "mine")
    assert result["skills"][0]["files"] == [".env", "big.txt", "data.bin"]
    assert "+two" not in result["skills"][0]["diff"]
    assert sum(file.stat().st_size for file in (home / DATA).glob("review*")) < 40_000


def test_a_passed_date_is_due_from_the_first_look_until_it_is_accepted(home):
    home.skill("old", body="Re-check by 2020-08-30.\nRe-check by 2090-01-01.")
    home.skill("meta", extra="metadata:\n  review-by: 2020-01-01\n")
    home.skill("fine", body="Last checked 2020-08-30. Re-check by 2090-01-01.")
    assert waiting(home) == [("meta", "due"), ("old", "due")]
    assert "30 Aug 2020, SKILL.md line 4: “Re-check by 2020-08-30.”" in home.run("review").stdout
    home.run("review", "old", "--accept")
    home.skill("old", "Else", body="Re-check by 2020-08-30.")
    assert waiting(home, "old", "--accept") == [("old", "changed")]
    assert waiting(home) == [("meta", "due")]


def test_a_date_in_a_file_in_utf_16_is_due(home):
    text = "---\nname: old\ndescription: D\n---\nRe-check by 2020-08-30."
    home.write({".gemini/skills/old/SKILL.md": text.encode("utf-16")})
    assert waiting(home) == [("old", "due")]


def test_the_users_date_needs_no_edit_and_survives_an_update(looked):
    before = looked.tree()
    assert "ambiguous" in looked.run("review", "one", "--by", "03/04/2020").stderr
    assert "not a date" in looked.run("review", "one", "--by", "soon").stderr
    looked.run("review", "one", "--by", "2020-01-02")
    looked.run("review", "mine", "--by", "2090-01-02")
    assert looked.tree() == before
    looked.update_plugin("kit", "2.0.0")
    assert waiting(looked) == [("kit:one", "due")]
    looked.run("review", "one", "--by", "none")
    assert waiting(looked) == []


@pytest.mark.parametrize("tells_before", [True, False])
@pytest.mark.parametrize(
    ("earlier", "left"),
    [({}, []), ({"body": "Other steps.\n"}, ["+Other steps."]), ({"extra": "model: x\n"}, ["+model: x"])],
)
def test_an_own_edit_is_no_news_and_what_waited_still_is(looked, earlier, left, tells_before):
    looked.skill("other", "Else")
    file = looked.skill("mine", **earlier)
    key, before = SkillKey(str(file)), file.read_bytes()
    looked.skill("mine", "Ours", **earlier)
    shelf = looked.shelf()
    note_own_edit(Session(shelf, shelf.view(Choice())), [key], {key: before} if tells_before else None)
    added = [line for s in looked.json("review", "mine")["skills"] for line in s["diff"] if line[0] == "+"]
    assert [line for line in added if tells_before or not left or "Ours" not in line] == left
    assert ("other", "changed") in waiting(looked)


def test_a_damaged_baseline_is_reported_and_kept_and_the_findings_still_show(looked, client):
    (looked / DATA / "review.json").write_text(json.dumps({"version": 99}))
    assert "newer skillshelf" in looked.run("review", "--accept").stderr
    client.app.state.shelf.reconcile()
    assert all("newer skillshelf" in client.get(path).text for path in ("/parts/attention", "/review"))
    assert 'id="no-name"' in client.get("/review").text
    assert json.loads((looked / DATA / "review.json").read_text()) == {"version": 99}


def test_the_page_accepts_only_what_it_showed(looked, client):
    shelf = client.app.state.shelf
    assert "review-waits" not in client.get("/parts/attention").text
    looked.skill("mine", "Shown")
    shelf.reconcile()
    assert "To review: 1 changed." in client.get("/parts/attention").text
    shown = re.search(r'name="shown" value="(\w+)"', client.get("/review").text)[1]
    looked.skill("mine", "Not shown")
    assert client.post("/review/accept", data={"shown": shown}).status_code == 409
    assert waiting(looked) == [("mine", "changed")]


def test_a_new_passed_date_is_due_even_if_a_later_one_was_accepted(home):
    home.skill("old", body="Re-check by 2020-08-30.")
    home.run("review", "--accept")
    home.skill("old", body="Re-check by 2020-08-30.\nPrices are valid until 2020-05-01.")
    [due] = [skill["due"] for skill in home.json("review")["skills"] if skill["change"] == "due"]
    assert [date["day"] for date in due] == ["2020-05-01"]


@pytest.mark.parametrize("text", ["---\nname: wash\ndescription: D\n---\n", "\n---\nname: wash\ndescription: D\n---\n"])
def test_a_misnamed_skill_that_came_after_the_first_look_is_new_once_it_is_repaired(looked, text):
    need("a rename that changes only the case")
    looked.write({".claude/skills/wash/skill.md": text})
    assert waiting(looked) == []
    assert looked.run("repair", "wash").exit_code == 0
    assert waiting(looked) == [("wash", "new")]


def test_a_misnamed_skill_that_changed_since_the_first_look_is_changed_once_it_is_repaired(home):
    need("a rename that changes only the case")
    for name in ("wash", "dry"):
        home.write({f".claude/skills/{name}/skill.md": f"---\nname: {name}\ndescription: D\n---\n"})
    home.run("review")
    home.write({".claude/skills/wash/run.sh": "true"})
    shutil.rmtree(home / ".claude/skills/dry")
    home.run("repair", "wash")
    assert [(skill["name"], skill["files"]) for skill in home.json("review")["skills"]] == [("wash", ["run.sh"])]


@pytest.mark.parametrize(
    "name", ["scripts/mix.sh", "bin/mix", "shared/rules.md", "output-styles/terse.md", "skills/common/data.csv"]
)
def test_every_file_of_a_plugin_counts(looked, name):
    for version, text in (("2.0.0", "one"), ("3.0.0", "two")):
        looked.write({f"{CLONE}/{name}": text}).update_plugin("kit", version)
        result = looked.json("review", "kit", "--accept")
        assert [plugin["files"] for plugin in result["plugins"]] == [[name]]
    assert result["plugins"][0]["diff"][-2:] == ["-one", "+two"]
    assert waiting(looked) == []


@pytest.mark.parametrize("is_one_skill", [False, True])
def test_a_version_number_and_the_agents_bookkeeping_are_no_change_but_a_dependency_is(home, is_one_skill):
    def release(version, needs="1.0.0"):
        packages = {"": {"version": version}, "node_modules/pad": {"version": needs}}
        files = {
            ".claude-plugin/plugin.json": {"json": {"name": "kit", "version": version}},
            ".claude-plugin/marketplace.json": {"json": {"plugins": [{"name": "kit", "version": version}]}},
            "package-lock.json": {"json": {"version": version, "packages": packages}},
            "pyproject.toml": f'[project]\nversion = "{version}"\n',
        }
        home.write({f"{CLONE}/{name}": content for name, content in files.items()})
        return home.update_plugin("kit", version)

    home.settings().plugin("kit", {} if is_one_skill else {"one": "Does one"})
    if is_one_skill:
        home.write({f"{CLONE}/SKILL.md": "---\nname: one\ndescription: D\n---\n"})
    release("1.1.0")
    home.run("review")
    folder = release("1.2.0")
    home.write({folder / ".in_use/4242": "", folder / ".orphaned_at": "1", folder / ".kit-install.json": "{}"})
    assert waiting(home) == []
    release("1.3.0", needs="6.6.6")
    result = home.json("review")
    assert [item["files"] for item in result["skills"] + result["plugins"]] == [["package-lock.json"]]


def test_a_plugin_that_is_installed_for_one_project_is_not_removed_in_another(home):
    home.settings().plugin("kit", {"one": "Does one"})
    home.know("work/other")
    records = home / ".claude/plugins/installed_plugins.json"
    content = json.loads(records.read_text())
    content["plugins"]["kit@shop"][0] |= {"scope": "project", "projectPath": str(home.project)}
    records.write_text(json.dumps(content))
    home.write({"work/app/.claude/skills/own/.claude-plugin/plugin.json": {"json": {"name": "own"}}})
    home.skill("inner", root="work/app/.claude/skills/own/skills")
    home.write({".claude.json": {"json": {"projects": {str(home.project): {"hasTrustDialogAccepted": True}}}}})
    assert waiting(home) == []
    assert waiting(home.at("work/other")) == []
    shutil.rmtree(home / "work/app/.claude/skills/own")
    assert [change for _, change in waiting(home)] == ["removed", "removed"]


def test_a_linked_script_is_followed_by_the_diff_the_file_list_and_the_pack_check_alike(looked):
    need("symbolic links")
    looked.write({".claude/tools/go.sh": "echo go", ".claude/skills/mine/go.sh": {"link": "../../tools/go.sh"}})
    looked.write({"far/away.sh": "echo away", ".claude/skills/mine/away.sh": {"link": "{HOME}/far/away.sh"}})
    text = looked.run("review", "mine").stdout
    assert ("+echo go" in text, "Script: go.sh" in text, "echo away" in text) == (True, True, False)
    assert re.findall(r"Not read: (\S+):", text) == ["away.sh"]
    unread = looked.json("check", looked / ".claude/skills/mine")["not_read"]
    assert [os.path.basename(entry["path"]) for entry in unread] == ["away.sh"]
