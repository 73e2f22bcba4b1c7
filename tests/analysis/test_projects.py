import pytest

from skillshelf.analysis.projects import KnownProjects
from skillshelf.model.keys import short_id


def test_projects_come_from_the_agents_records_and_are_compared(home):
    home.settings().skill("big", "x" * 1500, root="work/site/.claude/skills")
    home.write({"work/site/.claude/settings.json": {"json": {"skillListingBudgetFraction": 0.001}}})
    home.write({".claude.json": {"json": {"projects": {"{HOME}/work/site": {}, "{HOME}/deleted": {}}}}})
    over = {p["path"]: [window["short"] for window in p["windows"]] for p in home.json("projects")["projects"]}
    assert over == {str(home.project): [0, 0], str(home / "work/site"): [907, 0]}


def test_the_projects_in_codexs_config_are_among_them(home):
    levels = {"site": "trusted", "fork": "untrusted", "deleted": "trusted"}
    config = "".join(f"[projects.'{{HOME}}/{name}']\ntrust_level = '{level}'\n" for name, level in levels.items())
    home.write({".codex/config.toml": config, "site": {"dir": True}, "fork": {"dir": True}})
    paths = {project["path"] for project in home.json("projects")["projects"]}
    assert paths == {str(home.project), str(home / "site"), str(home / "fork")}


def test_an_added_project_can_be_selected_and_removed(home, client):
    home.skill("site-only", root="work/site/.claude/skills")
    project = short_id(str(home / "work/site"))
    client.post("/folders/projects", data={"path": "~/work/site/"})
    assert "site-only" in client.get(f"/catalog?project={project}").text
    client.post(f"/folders/projects/{project}/remove")
    assert "no longer known" in client.get(f"/catalog?project={project}").text


def test_an_extra_folder_counts_on_the_command_line_and_outlives_the_index(home, client):
    home.settings().skill("extra", "Extra", root="shared/.claude/skills")
    client.post("/folders/extra", data={"path": str(home / "shared")})
    for path in (home / ".local/share/skillshelf").glob("index.*"):
        path.unlink()
    assert home.lines() == ["- extra: Extra"]


@pytest.mark.parametrize("path", ["~/nowhere", "a\0b", "x" * 5000], ids=["missing", "null", "long"])
def test_only_a_folder_can_be_added(client, path):
    assert "is not a folder" in client.post("/folders/projects", data={"path": path}).text


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{oops", "Could not read"), ("[]", "not in the form"), ('{"version": 2, "projects": [], "extra": []}', "newer")],
)
def test_a_damaged_or_newer_list_is_named_and_left_alone(home, client, content, cause):
    name = ".local/share/skillshelf/folders.json"
    home.write({name: content})
    assert cause in client.get("/").text
    assert cause in client.post("/folders/projects", data={"path": "~/work"}).text
    assert (home / name).read_text() == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_project_whose_settings_name_a_skill_is_looked_at(home, encoding):
    home.settings().know("work/other").skill("mine")
    home.write({"work/other/.claude/settings.json": '{"skillOverrides": {"mine": "off"}}'.encode(encoding)})
    others = KnownProjects(home.view().inventory).others(["mine"])
    assert [other.workspace.project for other in others] == [str(home / "work/other")]
