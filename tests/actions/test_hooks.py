"""Turning the hooks on and off, and `router status`."""

import codecs
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homes import MANAGED
from hooks import CLAUDE, CODEX, DATA, HOOK_FILES, change_settings, commands, crowd, sql, turn_on
from skillshelf.actions.changing import change
from skillshelf.actions.hooks import hook_status, plan_on, turn_off
from skillshelf.actions.session import Session
from skillshelf.agents.codex.hooks import trust_hash
from skillshelf.analysis.routing import installed_hooks
from skillshelf.model.choices import Choice
from skillshelf.model.hooks import CONTAINER_VARIABLE, InstalledHook
from skillshelf.model.notes import PROMPT_EVENT, START_EVENT


def group(command):
    return {"hooks": [{"type": "command", "command": command}]}


OWN = {"hooks": {START_EVENT: [group("echo start")], "Stop": [group("echo stop")]}}
LAYOUTS = {
    "missing": None,
    "empty object": b"{}",
    "empty lists": b'{"hooks": {"SessionStart": [ ], "UserPromptSubmit": []}}\n',
    "one line": json.dumps(OWN, separators=(",", ":")).encode(),
    "CRLF and tabs": json.dumps(OWN, indent="\t").replace("\n", "\r\n").encode(),
    "byte order mark": codecs.BOM_UTF8 + json.dumps(OWN, indent=4).encode(),
}


def add_hooks(home, purpose="router", agent=CLAUDE):
    """Applies the plan of `on`, without the slow check that runs the hooks."""
    shelf = home.shelf()
    session = Session(shelf, shelf.view(Choice(agent)))
    assert change(session, lambda view: plan_on(session, view, purpose)).number
    return session


def edit_hooks(home, agent, edit):
    file = home / HOOK_FILES[agent]
    content = json.loads(file.read_bytes())
    edit(content["hooks"])
    file.write_text(json.dumps(content))


def status_of(home, agent=CLAUDE):
    result = home.run("router", "status", "--agent", agent, "--json")
    (status,) = json.loads(result.stdout)["agents"]
    assert result.exit_code == bool(status["problem"])
    assert status["working"] == (status["on"] and not status["problem"])
    return status


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_every_byte_comes_back(home, content):
    home.skill("one")
    home.skill("two", root=".codex/skills")
    if content is not None:
        home.write(dict.fromkeys(HOOK_FILES.values(), content))
    before = home.tree()
    is_unreadable_for_codex = content == LAYOUTS["byte order mark"]
    assert home.run("router", "on").exit_code == (1 if is_unreadable_for_codex else 0)
    assert [len(installed_hooks(home.view(agent), "router")) for agent in HOOK_FILES] == [2, 2]
    when_on = home.tree()
    assert (home.run("router", "off").exit_code, home.tree()) == (0, before)
    assert (home.run("undo", 2).exit_code, home.tree()) == (0, when_on)
    assert (home.run("undo", 1).exit_code, home.tree()) == (0, before)


GROUPS = st.lists(st.sampled_from([group("a"), group("é 'b'"), {"matcher": "x", "hooks": []}]), max_size=3)
FILES = st.fixed_dictionaries(
    {},
    optional={"hooks": st.dictionaries(st.sampled_from([START_EVENT, PROMPT_EVENT, "Stop"]), GROUPS), "x": st.just([])},
)


@settings(max_examples=25)
@given(
    FILES, st.sampled_from([None, 1, "\t"]), st.sampled_from(list(HOOK_FILES)), st.permutations(["router", "alerts"])
)
def test_any_file_keeps_its_hooks_in_place_and_comes_back(new_home, values, indent, agent, order):
    with new_home() as home:
        home.write({HOOK_FILES[agent]: json.dumps(values, indent=indent)})
        before = home.tree()
        add_hooks(home, "router", agent)
        session = add_hooks(home, "alerts", agent)
        now = json.loads((home / HOOK_FILES[agent]).read_bytes())["hooks"]
        for event, groups in values.get("hooks", {}).items():
            assert now[event][: len(groups)] == groups
        for purpose in order:
            assert turn_off(session, purpose).number
        assert home.tree() == before


def test_nothing_is_on_unasked_and_a_dry_run_says_what_it_would_do(home):
    before = crowd(home).tree()
    plan = home.run("router", "on", "--dry-run").stdout
    assert all(words in plan for words in ("reads each prompt", "gives the model", "tokens", "3 skills"))
    assert (status_of(home)["on"], home.run("router", "off").exit_code, home.tree()) == (False, 0, before)


def test_on_is_one_change_that_offers_alerts_and_works(home):
    assert "`skillshelf alerts on`" in crowd(home).run("router", "on").stdout
    after = home.tree()
    assert (home.run("router", "on").exit_code, home.tree()) == (0, after)
    assert (len(home.json("history")["changes"]), status_of(home)["working"]) == (1, True)


@pytest.mark.parametrize("way_back", [("router", "off"), ("undo",)], ids=["off", "undo"])
def test_hooks_that_the_user_added_later_stay(home, way_back):
    add_hooks(crowd(home))
    edit_hooks(home, CLAUDE, lambda hooks: hooks[PROMPT_EVENT].append(group("later")))
    assert home.run(*way_back).exit_code == 0
    assert json.loads((home / HOOK_FILES[CLAUDE]).read_bytes())["hooks"] == {PROMPT_EVENT: [group("later")]}


@pytest.mark.parametrize("agent", HOOK_FILES)
def test_a_hook_that_the_user_put_into_our_group_stays(home, agent):
    add_hooks(home, agent=agent)
    edit_hooks(home, agent, lambda hooks: hooks[PROMPT_EVENT][0]["hooks"].extend(group("mine")["hooks"]))
    home.run("router", "off", "--agent", agent)
    assert (commands(home, PROMPT_EVENT, agent), commands(home, START_EVENT, agent)) == (["mine"], [])


def test_a_moved_install_is_named_and_replaced_but_never_run(home):
    add_hooks(crowd(home))
    file = home / HOOK_FILES[CLAUDE]
    ours = commands(home, PROMPT_EVENT)
    file.write_text(file.read_text().replace(sys.executable, f"touch {home / 'ran'}; /moved/python"))
    assert "another copy" in status_of(home)["problem"]
    turn_on(home)
    assert (commands(home, PROMPT_EVENT), (home / "ran").exists()) == (ours, False)


def test_later_hooks_keep_the_position_by_which_codex_trusts_them(home):
    add_hooks(home, agent=CODEX)
    edit_hooks(home, CODEX, lambda hooks: hooks[PROMPT_EVENT].append(group("later")))

    def groups():
        return json.loads((home / HOOK_FILES[CODEX]).read_bytes())["hooks"][PROMPT_EVENT]

    when_on = groups()
    home.run("router", "off", "--agent", CODEX)
    assert [one["hooks"] for one in groups()] == [[], group("later")["hooks"]]
    add_hooks(home, agent=CODEX)
    assert groups() == when_on


def test_the_hash_is_the_one_that_codex_records():
    entry = {"type": "command", "command": "'/a b/é/python' -m x 2>/dev/null || true", "timeout": 5}
    hook = InstalledHook("router", PROMPT_EVENT, {"hooks": [entry]}, group_index=1, hook_index=0)
    assert trust_hash(hook) == "sha256:4d9d8ae50d4c432c56beba15a104272ef7c544564fb79f76844aa3fb3bb1f405"


def test_trust_is_left_to_the_user_and_its_lack_is_named(home):
    config = home.write({".codex/config.toml": ""}) / ".codex/config.toml"
    turn_on(home, agent=CODEX)
    assert (config.read_text(), "trust" in status_of(home, CODEX)["problem"]) == ("", True)

    trusted = ""
    for hook, event in zip(
        installed_hooks(home.view(CODEX), "router"), ["session_start", "user_prompt_submit"], strict=True
    ):
        trusted += f'[hooks.state."{home / HOOK_FILES[CODEX]}:{event}:0:0"]\ntrusted_hash = "{trust_hash(hook)}"\n'
    config.write_text(trusted)
    assert status_of(home, CODEX)["working"]
    config.write_text(f"{trusted}enabled = false\n")
    assert "switched off" in status_of(home, CODEX)["problem"]
    config.write_text(f"{trusted}[features]\nhooks = false\n")
    assert "features.hooks" in status_of(home, CODEX)["problem"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_hooks_file_that_codex_cannot_read_is_named(home, encoding):
    own = json.dumps({"hooks": {"Stop": [group("echo café")]}}, ensure_ascii=False)
    home.write({HOOK_FILES[CODEX]: own.encode(encoding)})
    assert "Save it as UTF-8" in home.run("router", "on", "--agent", CODEX, "--dry-run").stdout
    add_hooks(home, agent=CODEX)
    assert "Save it as UTF-8" in status_of(home, CODEX)["problem"]


def test_disable_all_hooks_is_named_with_its_file(home):
    crowd(home).write({"work/app/.claude/settings.json": {"json": {"disableAllHooks": True}}})
    turned_on = home.run("router", "on")
    assert (turned_on.exit_code, "disableAllHooks" in turned_on.output) == (1, True)
    assert "disableAllHooks is set in ~/work/app/.claude/settings.json" in status_of(home)["problem"].replace("\\", "/")
    assert [alert["kind"] for alert in home.json("status")["alerts"]] == ["router"]


@pytest.mark.parametrize(
    ("agent", "file", "policy"),
    [
        (CLAUDE, f"{MANAGED}/managed-settings.json", '{"allowManagedHooksOnly": true}'),
        (CLAUDE, f"{MANAGED}/managed-settings.json", '{"disableAllHooks": true}'),
        (CODEX, "etc/codex/requirements.toml", "allow_managed_hooks_only = true"),
    ],
)
def test_a_managed_policy_is_named(home, agent, file, policy):
    add_hooks(home, agent=agent)
    home.write({f"system/{file}": policy})
    shelf = home.shelf(system_root=str(home / "system"), environment={"PROGRAMDATA": str(home / "system/etc")})
    view = shelf.view(Choice(agent))
    problem = hook_status(Session(shelf, view), view, "router").problem
    assert file.rpartition("/")[2] in problem.explanation
    assert "manages this machine" in problem.fix


def test_a_hook_that_is_gone_is_named(home):
    add_hooks(crowd(home))
    edit_hooks(home, CLAUDE, lambda hooks: hooks.pop(START_EVENT))
    assert f"{START_EVENT} hook is gone" in status_of(home)["problem"]


def test_a_hook_that_gets_no_index_does_not_count_as_working(home):
    turn_on(crowd(home))
    sql(home, "UPDATE alembic_version SET version_num = '9999'")
    change_settings(home, model="opus")
    problem = status_of(home)["problem"]
    assert (DATA in problem, "a newer skillshelf wrote it" in problem) == (True, True)


@pytest.mark.parametrize("content", ["{broken", '{"hooks": []}', '{"hooks": {"SessionStart": 1}}'])
def test_a_file_that_cannot_take_hooks_is_left_alone(home, content):
    before = home.write({HOOK_FILES[CLAUDE]: content}).tree()
    assert (home.run("router", "on", "--agent", CLAUDE).exit_code, home.tree()) == (1, before)


def test_an_agent_without_hooks_and_a_container_are_refused(home, monkeypatch):
    before = crowd(home).tree()
    assert "has no hooks for" in home.run("router", "on", "--agent", "gemini").stderr
    monkeypatch.setenv(CONTAINER_VARIABLE, "1")
    assert ("container" in home.run("router", "on").stderr, home.tree()) == (True, before)
