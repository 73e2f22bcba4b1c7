import json
import shutil
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logs import Rollout, Transcript, append, stamp
from skillshelf.agents import known_agents
from skillshelf.agents.claude_code.logs.transcripts import split_listing
from skillshelf.analysis.search.lookup import resolve
from skillshelf.disk import log_files
from skillshelf.model.choices import Choice
from skillshelf.model.wording import day_label
from skillshelf.usage import logbook

DATA = ".local/share/skillshelf"


@pytest.fixture(autouse=True)
def _skills(home):
    home.settings()
    home.skill("alpha", extra="name: first\n")
    home.skill("bravo")


def uses(home):
    return {skill["name"]: skill["uses"] for skill in home.json("list")["skills"] if skill["uses"]}


def verdict(home, name):
    view = home.view()
    return view.usage.verdict(resolve(view.inventory, name))


def own_counts(home, **counts):
    usage = {name: {"usageCount": count, "lastUsedAt": "{DAYS_AGO:3}"} for name, count in counts.items()}
    home.write({".claude.json": {"json": {"skillUsage": usage}}})


def delete_index(home):
    for path in (home / DATA).glob("index.sqlite3*"):
        path.unlink()


def test_uses_are_told_by_day_way_and_project(home):
    Transcript(home).typed("alpha", days_ago=2).chosen("first").chosen("bravo", days_ago=40)
    Transcript(home, project="work/other").typed("elsewhere")
    report = home.json("usage")
    assert [(s["name"], s["typed"], s["chosen"]) for s in report["skills"]] == [("alpha", 1, 1), ("elsewhere", 1, 0)]
    assert [(day["day"], day["uses"]) for day in report["days"]] == [
        (str(date.today() - timedelta(2)), 1),
        (str(date.today()), 2),
    ]
    assert [(p["path"], p["uses"]) for p in report["projects"]] == [
        (str(home.project), 2),
        (str(home / "work/other"), 1),
    ]
    assert home.json("usage", "bravo", "--days", 60)["chosen"] == 1


def test_a_copied_conversation_counts_once_and_a_subagents_use_counts(home):
    first = Transcript(home).typed("alpha").chosen("alpha")
    assert uses(home) == {"alpha": 2}
    resumed = Transcript(home)
    shutil.copy(first.path, resumed.path)
    resumed.typed("alpha")
    Transcript(home, name="x/subagents/agent-1", isSidechain=True).chosen("bravo")
    assert uses(home) == {"alpha": 3, "bravo": 1}


def test_the_clients_own_count_is_never_added_to_its_logs(home):
    own_counts(home, alpha=5, bravo=1)
    Transcript(home).typed("alpha").typed("bravo").chosen("bravo")
    assert uses(home) == {"alpha": 5, "bravo": 2}


def test_logged_uses_do_not_change_the_ranking(home):
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "40"})
    Transcript(home).typed("bravo")
    assert uses(home) == {"bravo": 1}
    assert home.lines() == ["- alpha (first): Does a thing", "- bravo"]


def test_uses_outlive_the_logs_and_the_index_and_never_double(home):
    old, kept = Transcript(home).typed("alpha"), Transcript(home).typed("bravo")
    assert uses(home) == {"alpha": 1, "bravo": 1}
    archive = (home / DATA / "usage.jsonl").read_bytes()
    old.path.unlink()
    delete_index(home)
    assert uses(home) == {"alpha": 1, "bravo": 1}
    assert (home / DATA / "usage.jsonl").read_bytes() == archive
    (home / DATA / "usage.jsonl").unlink()
    kept.path.unlink()
    uses(home)
    delete_index(home)
    assert uses(home) == {"alpha": 1, "bravo": 1}


@pytest.mark.parametrize("content", [b"junk\n", b'{"version": 3}\n'])
def test_an_archive_that_cannot_be_used_is_named_and_left_alone(home, content):
    archive = append(home / DATA / "usage.jsonl", content)
    Transcript(home).typed("alpha")
    result = home.run("usage", "--json")
    assert json.loads(result.stdout)["uses"] == 1
    assert str(archive) in result.stderr
    assert archive.read_bytes() == content


def test_the_index_follows_the_archive(home):
    Transcript(home).typed("alpha").typed("bravo")
    uses(home)
    lines = (archive := home / DATA / "usage.jsonl").read_text().splitlines(keepends=True)
    archive.write_text("".join(line for line in lines if json.loads(line).get("name") != "bravo"))
    assert uses(home) == {"alpha": 1}


def test_a_torn_line_in_the_archive_costs_no_other(home):
    log = Transcript(home).typed("alpha")
    uses(home)
    append(home / DATA / "usage.jsonl", b'["claude-code", "to')
    log.typed("bravo")
    uses(home)
    log.path.unlink()
    delete_index(home)
    assert uses(home) == {"alpha": 1, "bravo": 1}


def test_no_prompt_or_reply_is_stored(home):
    log = Transcript(home).says("/hush-hush is my password").typed("alpha", arguments="hush-hush")
    log.chosen("bravo", arguments="hush-hush").says("quoting <command-name>/hush-hush</command-name>")
    assert uses(home) == {"alpha": 1, "bravo": 1}
    assert not [path for path in (home / DATA).iterdir() if b"hush-hush" in path.read_bytes()]


def test_a_forked_skill_counts_and_the_clients_own_commands_do_not(home):
    log = Transcript(home).says("<local-command-caveat>…", uuid="caveat", isMeta=True)
    log.says("/alpha now", parentUuid="caveat")
    log.says("<command-name>/clear</command-name>\n<command-message>clear</command-message>")
    log.says([{"type": "tool_result", "content": "<command-name>/bravo</command-name>"}])
    assert [skill["name"] for skill in home.json("usage")["skills"]] == ["alpha"]


def test_broken_oversized_and_unknown_lines_are_skipped(home, monkeypatch):
    monkeypatch.setattr(log_files, "LINE_LIMIT", 1000)
    log = Transcript(home).typed("bravo", arguments="x" * 5000).chosen("\ud800")
    append(log.path, b'{"Skill"\n', b'\xff"Skill"\n', ["Skill"], {"type": "Skill", "timestamp": 5})
    log.typed("alpha")
    assert uses(home) == {"alpha": 1}


def test_an_unfinished_line_counts_once_it_is_finished(home):
    log = Transcript(home).typed("alpha")
    whole = log.path.read_bytes()
    log.path.write_bytes(whole[:-20])
    assert uses(home) == {}
    append(log.path, whole[-20:])
    assert uses(home) == {"alpha": 1}


def test_a_log_is_read_from_where_it_was_left_unless_it_shrinks(home):
    log = Transcript(home).typed("alpha")
    uses(home)
    with log.path.open("r+b") as file:
        file.write(log.path.read_bytes().replace(b"alpha", b"bravo"))
    log.typed("alpha")
    assert uses(home) == {"alpha": 2}
    log.path.write_bytes(b"")
    log.chosen("bravo")
    assert uses(home) == {"alpha": 2, "bravo": 1}


def test_an_unreadable_log_is_named_and_hides_no_other(home):
    Transcript(home).typed("alpha")
    Transcript(home, name="locked").typed("bravo").path.chmod(0)
    result = home.spawn("usage", "--json")
    assert json.loads(result.stdout)["uses"] == 1
    assert "locked.jsonl: Permission denied" in result.stderr


def test_other_commands_read_one_batch_and_say_that_more_is_unread(home, monkeypatch):
    monkeypatch.setattr(logbook, "BATCH_BYTES", 1000)
    log = Transcript(home)
    for _ in range(30):
        log.typed("alpha")
    assert "not read yet" in home.run("list").stderr
    assert "Some logs are not read yet" in verdict(home, "bravo")
    assert home.json("usage")["uses"] == 30
    assert home.run("list").stderr == ""


def test_the_revision_changes_only_with_what_is_shown(home):
    log, shelf = Transcript(home).typed("alpha"), home.shelf()
    shelf.read_logs()
    revision = shelf.revision
    log.says("Just talk.")
    shelf.read_logs()
    assert shelf.revision == revision
    log.typed("bravo")
    shelf.read_logs()
    assert shelf.revision != revision


def test_a_page_shows_progress_until_the_logs_are_read(home, client, monkeypatch):
    monkeypatch.setattr(logbook, "BATCH_BYTES", 100)
    Transcript(home).typed("alpha").typed("alpha").typed("alpha")
    assert "Reading the agents" in client.get("/skills?days=30").text
    while client.app.state.shelf.read_logs():
        pass
    page = client.get("/skills?days=30").text
    assert "Reading the agents" not in page
    assert "3 logged uses" in page


def test_not_chosen_is_told_from_never_shown(home):
    assert verdict(home, "alpha") == "No use seen yet."
    Transcript(home).lists(["- alpha (first): Does a thing", "- bravo"], days_ago=9)
    since = f"No use seen since {day_label(date.today() - timedelta(9))}."
    assert verdict(home, "alpha") == f"{since} The model was shown its description, and did not choose it."
    assert verdict(home, "bravo") == f"{since} No logged conversation showed the model its description."
    shown = {
        show: [s["name"] for s in home.json("list", "--show", show)["skills"]] for show in ("not-chosen", "not-shown")
    }
    assert shown == {"not-chosen": ["alpha"], "not-shown": ["bravo"]}


def test_uses_go_to_the_namesake_that_runs_and_follow_a_skill_that_is_off(home):
    home.skill("alpha", root="work/app/.claude/skills")
    own_counts(home, alpha=4)
    Transcript(home).typed("alpha").typed("bravo")
    home.run("disable", "bravo")
    counts = {(s["name"], s["state"]): s["uses"] for s in home.json("list")["skills"]}
    assert counts == {("alpha", "described"): 4, ("alpha", "shadowed"): 0, ("bravo", "off"): 1}


def test_folders_in_logs_join_the_projects(home):
    home.write({"work/other": {"dir": True}})
    Transcript(home, project="work/other").lists(["- alpha"])
    Transcript(home, project="work/gone").lists(["- alpha"])
    assert list(home.shelf().projects().values()) == [str(home.project), str(home / "work/other")]


def test_two_shelves_reading_the_same_logs_agree(home):
    log, shelves = Transcript(home), [home.shelf(), home.shelf()]
    for _ in range(2):
        log.typed("alpha")
        for shelf in shelves:
            shelf.read_logs()
    assert [sum(tally.uses for tally in s.view(Choice()).history().tallies) for s in shelves] == [2, 2]


_NAMES = st.lists(st.text("ab:-", min_size=1, max_size=4).filter(lambda name: name[-1] != ":"), unique=True, max_size=6)


@given(_NAMES, st.data())
def test_a_listing_splits_back_into_its_entries(names, data):
    texts = [data.draw(st.sampled_from(["", "x", "x: (y)", "x\ny", "x\n- other: z"])) for _ in names]
    lines = [
        f"- {name}{data.draw(st.sampled_from(['', ' (al)']))}{text and ': '}{text}"
        for name, text in zip(names, texts, strict=True)
    ]
    assert [entry[:3] for entry in split_listing("\n".join(lines), names)] == list(
        zip(names, lines, texts, strict=True)
    )


def _damaged(value, data):
    """The same value, with one part of it replaced."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 4)):
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = _damaged(value[key], data)
        return value
    return data.draw(st.sampled_from([None, 5, "", "\0", [], [[]], {}, {"a": 1}, stamp()]))


@settings(max_examples=150)
@given(data=st.data())
def test_a_line_of_any_shape_yields_only_well_formed_events(home, data):
    claude = Transcript(home).typed("alpha").chosen("alpha").lists(["- alpha: x"])
    codex = Rollout(home).typed("a", "/a/SKILL.md").reads("/a/SKILL.md").lists(["- a: (file: r0/a/SKILL.md)"], "/")
    for agent, log in (("claude-code", claude), ("codex", codex)):
        context = {}
        for text in log.path.read_text().splitlines():
            line = _damaged(json.loads(text), data)
            for event in known_agents()[agent].logs.events(line, context) if isinstance(line, dict) else ():
                assert all(isinstance(getattr(event, key, ""), str) for key in ("name", "file", "project", "model"))
