import json
import shutil

import pytest

from logs import Transcript, age, append, built_ins
from pages import every_page
from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.choices import Choice
from skillshelf.usage.self_check import DifferenceCause

OWN = ["- alpha: Does a thing", "- bravo: Does a thing"]
SONNET = "claude-sonnet-4-6"


@pytest.fixture(autouse=True)
def _skills(home):
    home.skill("alpha")
    home.skill("bravo")
    home.write({".claude/settings.json": "{}", ".claude/projects/app": {"dir": True}, ".local/share": {"dir": True}})
    age(home)


def settings(home, **values):
    home.write({".claude/settings.json": {"json": values}})


def causes(home):
    return {line["name"]: line["cause"] for line in home.json("selfcheck")["differences"]}


def names(home):
    return [entry.placement.name for entry in home.view().catalog.sent]


def test_with_no_log_there_is_nothing_to_compare(home, client):
    assert home.json("selfcheck")["matches"] is None
    assert "logged no catalog yet" in client.get("/self-check").text


def test_the_same_catalog_matches_and_teaches_the_built_ins_text(home, client):
    Transcript(home).lists(OWN + built_ins())
    result = home.run("selfcheck")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "The preview matches your last conversation.")
    assert home.lines() == OWN + built_ins()
    assert "matches your last conversation" in client.get("/parts/attention").text


def test_a_newer_client_gives_right_numbers_in_what_ifs_too(home):
    sent = [*OWN, *built_ins(loop=None, run="Changed", last="At the end")]
    sent.insert(3, "- fresh: New\n- and longer")
    Transcript(home, version="9.0.0").lists(sent)
    view = home.view()
    assert (view.catalog.text, view.catalog.used) == ("\n".join(sent), len("\n".join(sent)))
    assert [entry.placement.name for entry in view.catalog.own] == ["alpha", "bravo"]
    home.run("disable", "alpha")
    assert home.lines() == sent[1:]


def test_lessons_outlive_the_logs_and_the_index(home):
    Transcript(home).lists(OWN + built_ins(run="Changed"))
    home.run("catalog")
    shutil.rmtree(home / ".claude/projects")
    for path in (home / ".local/share/skillshelf").glob("index.sqlite3*"):
        path.unlink()
    assert "- run: Changed" in home.lines()


@pytest.mark.parametrize("content", [b"{", b'{"version": 9, "agents": {}}', b'{"version": 1, "agents": {"KEY": {}}}'])
def test_a_lessons_file_that_cannot_be_used_is_named_and_left_alone(home, content):
    content = content.replace(b"KEY", f"claude-code {home / '.claude/projects'}".encode())
    path = append(home / ".local/share/skillshelf/learned.json", content)
    Transcript(home).lists(OWN + built_ins())
    result = home.run("selfcheck")
    assert (result.exit_code, path.read_bytes()) == (0, content)
    assert str(path) in result.stderr


@pytest.mark.parametrize(
    ("version", "name", "place"),
    [
        ("2.1.358", "odd", 2),
        ("2.1.358", "kit:odd", 1),
        ("2.1.358", "odd", 99),
        ("9.0.0", "odd", 2),
        ("9.0.0", "a:b", 99),
    ],
)
def test_an_unexplained_entry_is_no_match_and_counts_only_in_its_project(home, client, version, name, place):
    sent = OWN + built_ins()
    sent.insert(place, f"- {name}: From nowhere")
    Transcript(home, version=version).lists(sent)
    assert home.run("selfcheck").exit_code == 1
    assert causes(home) == {name: DifferenceCause.UNEXPLAINED}
    assert DifferenceCause.UNEXPLAINED in client.get("/self-check").text
    assert home.lines() == sent
    assert home.names("work/other") == ["alpha", "bravo"]
    assert name not in home.shelf("work/other").view(Choice()).catalog.text
    assert home.json("why", name)["headline"] == "It is unexplained."
    assert home.run("disable", name).exit_code == 1


def test_an_unexplained_entry_lasts_until_its_own_project_shows_otherwise(home):
    Transcript(home).lists([*OWN, "- odd: From nowhere", *built_ins()], days_ago=0.01)
    Transcript(home, project="work/other").lists(OWN + built_ins(), days_ago=0.005)
    assert "odd" in names(home)
    Transcript(home).lists(OWN + built_ins())
    assert "odd" not in names(home)
    assert home.json("selfcheck")["matches"]


def test_guesses_stored_by_version_1_are_dropped_and_the_other_lessons_stay(home):
    home.skill("notes", root=".claude/skills/synced/id")
    Transcript(home).lists([*OWN, "- cloud:notes: From far away", *built_ins(run="Changed")])
    before, path = home.lines(), home / ".local/share/skillshelf/learned.json"
    shutil.rmtree(home / ".claude/projects")
    stored = json.loads(path.read_bytes()) | {"version": 1}
    (lessons,) = (agent["lessons"] for agent in stored["agents"].values())
    del lessons["unexplained"]
    lessons["account"].append(["kit:flow", "", "A guess", "bravo"])
    lessons["built_ins"].insert(0, ["flow", 15, True, True, "A guess", ""])
    path.write_text(json.dumps(stored))
    assert home.lines() == before
    assert {"- cloud:notes: From far away", "- run: Changed"} <= set(before)


def test_the_listing_after_a_compaction_is_not_the_catalog(home):
    transcript = Transcript(home).lists(OWN + built_ins(), days_ago=0.01)
    home.run("selfcheck")
    transcript.line(type="system", subtype="compact_boundary").lists([OWN[0], "- odd: x"])
    assert home.json("selfcheck")["matches"]
    assert home.lines() == OWN + built_ins()


def test_an_entry_with_a_synced_file_is_the_accounts(home):
    home.skill("notes", root=".claude/skills/synced/id")
    sent = [OWN[0], "- cloud:notes: From far away", OWN[1], *built_ins()]
    Transcript(home).lists(sent, days_ago=0.01)
    assert home.lines() == sent
    assert resolve(home.view().inventory, "cloud:notes").placements[0].source.label == "From your account"
    Transcript(home).lists([OWN[0], "- cloud:notes", OWN[1], *built_ins()], days_ago=0.005)
    assert home.lines() == sent
    Transcript(home).lists(OWN + built_ins())
    assert "cloud:notes" not in names(home)


def test_a_synced_file_that_was_sent_is_loaded(home):
    file = home.skill("notes", "Synced", root=".claude/skills/synced/id")
    Transcript(home).lists([*OWN, "- cloud:notes: Synced", *built_ins()])
    assert home.view().catalog.by_file[str(file)].line == "- cloud:notes: Synced"


@pytest.mark.parametrize("version", ["2.1.358", "9.0.0"])
@pytest.mark.parametrize("removed", ["skills/bravo", "skills/bravo/SKILL.md"])
def test_a_deleted_skill_is_not_learned(home, version, removed):
    Transcript(home, version=version).lists(OWN + built_ins())
    path = home / ".claude" / removed
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert "bravo" not in names(home)
    assert causes(home) == {"bravo": DifferenceCause.REMOVED}


def test_a_deleted_project_teaches_none_of_its_skills(home):
    Transcript(home, project="work/gone").lists([*OWN, "- theirs: x", *built_ins()], days_ago=0.01)
    age(home)
    home.write({"work/gone": {"dir": True}})
    (home / "work/gone").rmdir()
    assert "theirs" not in names(home)


def test_another_projects_skills_and_settings_stay_there(home):
    home.skill("theirs", root="work/other/.claude/skills")
    home.skill("simplify", "Their own", root="work/other/.claude/skills")
    local = {"skillOverrides": {"loop": "off", "run": "name-only"}, "model": SONNET}
    home.write({"work/other/.claude/settings.json": {"json": local}})
    age(home)
    sent = [*OWN, "- simplify: Their own", "- theirs: Does a thing", *built_ins(loop=None, run="", simplify=None)]
    for _ in range(2):
        Transcript(home, project="work/other").lists(sent, model=SONNET)
    assert home.json("selfcheck")["matches"]
    view = home.view()
    assert (view.window.model, view.catalog.used) == ("claude-opus-5-6", len("\n".join(OWN + built_ins())))
    assert view.catalog.by_file["claude-code:run"].protected


def test_a_built_in_that_was_off_then_is_not_forgotten(home):
    Transcript(home).lists(OWN + built_ins(loop=None))
    settings(home)
    assert causes(home) == {"loop": DifferenceCause.FILES}


def test_a_deleted_skill_with_a_built_ins_name_does_not_lend_it_its_text(home):
    Transcript(home).lists([*OWN, "- dataviz: Mine", *built_ins(dataviz=None)])
    home.write({".claude/skills/touched": {"dir": True}})
    assert home.view().catalog.used == len("\n".join(OWN + built_ins()))


def test_a_built_in_that_was_cut_keeps_its_cost(home):
    Transcript(home).lists(OWN + built_ins(init="", run="Capped…"))
    assert home.view().catalog.used == len("\n".join(OWN + built_ins()))


def test_the_default_model_is_the_usual_one_and_a_setting_beats_it(home):
    once = Transcript(home).lists(OWN + built_ins(), model=SONNET).lists(OWN + built_ins(), model=SONNET)
    assert home.json("selfcheck")["conversation"]["model"] == SONNET
    assert home.view().window.model == "claude-opus-5-6"
    Transcript(home).lists(OWN + built_ins(), model=SONNET)
    Transcript(home).lists(OWN + built_ins(), model="claude-haiku-4-5")
    once.path.unlink()
    assert home.view().window.model == SONNET
    settings(home, model="claude-opus-5")
    assert home.view().window.model == "claude-opus-5"


def test_a_subagents_catalog_and_a_later_addition_are_not_the_last_one(home):
    Transcript(home).lists(OWN + built_ins()).lists(["- late: x"], initial=False)
    Transcript(home, isSidechain=True).lists(OWN)
    assert home.json("selfcheck")["matches"]


def test_changed_files_are_named_as_the_cause(home, client):
    Transcript(home).lists(OWN + built_ins())
    home.skill("alpha", "<b>Edited</b>")
    home.skill("charlie")
    home.run("disable", "bravo")
    assert causes(home) == dict.fromkeys(("alpha", "bravo", "charlie"), DifferenceCause.FILES)
    assert home.run("selfcheck").exit_code == 1
    assert DifferenceCause.FILES in client.get("/self-check").text


def test_another_way_of_writing_a_line_is_put_down_to_the_client(home):
    Transcript(home, version="9.0.0").lists(["- alpha: Does a thing!", OWN[1], *built_ins()])
    assert causes(home) == {"alpha": DifferenceCause.CLIENT}


def test_a_use_since_is_named_when_it_changes_the_ranking(home):
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "30"})
    age(home)
    Transcript(home).lists([OWN[0], "- bravo"])
    home.write({".claude.json": {"json": {"skillUsage": {"bravo": {"usageCount": 1, "lastUsedAt": "{DAYS_AGO:0}"}}}}})
    assert causes(home) == dict.fromkeys(("alpha", "bravo"), DifferenceCause.RANKING)


@pytest.mark.parametrize(
    ("budget", "sent", "observed"),
    [("30", OWN, "at least 43 characters"), ("900", [OWN[0], "- bravo"], "at most 42 char")],
)
def test_a_budget_that_contradicts_the_table_is_reported(home, budget, sent, observed):
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": budget})
    age(home)
    Transcript(home).lists(sent)
    assert observed in home.json("selfcheck")["warnings"][0]
    assert causes(home) == {"bravo": DifferenceCause.BUDGET}


def test_pages_show_an_entry_that_has_no_file(home, client):
    Transcript(home).lists([*OWN, "- cloud:notes: From far away", *built_ins()])
    skill = resolve(home.view().inventory, "cloud:notes")
    paths = [*every_page(client), "/self-check", f"/skills/{skill.id}"]
    assert {path: client.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)
    assert "From far away" in client.get(f"/skills/{skill.id}").text


def test_an_account_skill_that_is_switched_off_is_not_forgotten(home):
    home.skill("notes", root=".claude/skills/synced/id")
    Transcript(home).lists([*OWN, "- cloud:notes: From far away", *built_ins()], days_ago=0.01)
    home.run("disable", "cloud:notes")
    Transcript(home).lists(OWN + built_ins())
    assert "cloud:notes" not in names(home)
    home.run("enable", "cloud:notes")
    assert "cloud:notes" in names(home)
