"""What the agents make of shell text. Each value was seen in Claude Code 2.1.358 or Codex 0.177.4.

The clients were driven by a stand-in model. Claude Code ran under `-p`, with a harmless `npm` on its PATH.
"""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logs import Rollout
from skillshelf.agents.claude_code import AGENT, bash_rules
from skillshelf.agents.claude_code.settings import PermissionRule
from skillshelf.agents.codex.logs.shell_reads import files_read
from skillshelf.formats.shell import parse_shell

RECORDED = json.loads(Path(__file__).with_name("claude_code_substitutions.json").read_text("utf-8"))
UNSET = "unset"


def claude_setup(home):
    return home.view().inventory.setup(AGENT.id)


@pytest.mark.parametrize("rules", RECORDED["permissions"])
def test_a_substitution_stops_the_skills_that_it_stopped_in_the_client(home, rules):
    cases = [case for case in RECORDED["cases"] if rules not in case.get("not_followed", ())]
    home.settings(permissions=RECORDED["permissions"][rules])
    for number, case in enumerate(cases):
        home.skill(f"s{number}", body=f"!`{case['command']}`")
    setup = claude_setup(home)
    placements = {placement.name: placement for placement in setup.placements}
    starts = {
        case["command"]: AGENT.checks.failing_start(setup, placements[f"s{number}"], False) is None
        for number, case in enumerate(cases)
    }
    assert starts == {case["command"]: rules in case["starts"] for case in cases}


def test_why_names_the_rule_that_denies_a_command_after_an_ampersand(home):
    home.settings(permissions={"deny": ["Bash(npm publish:*)"]}).skill("mine", body="!`git status & npm publish`")
    found = home.json("why", "mine")
    assert found["cause"] == "fails to start"
    assert "Bash(npm publish:*)" in found["explanation"]


@pytest.mark.parametrize(
    ("command", "with_no_rule", "with_prefix_rule", "when_spelled_out", "when_edits_are_accepted"),
    [
        ('npm publish "on $(git status)"', False, True, True, True),
        ('npm publish "$(git status)"', False, False, True, False),
        ("git diff $(git rev-parse HEAD)", False, False, True, False),
        ("[ -d .git ] && echo yes || echo no", True, True, True, True),
        ("[[ -d .git ]] && echo yes", True, True, True, True),
        ("test -d .git && echo y", True, True, True, True),
        ("npm publish ~/x", False, True, True, True),
        ("for f in $(ls); do echo a; done", True, True, True, True),
        ("echo a > ~/out", False, False, False, False),
        ("echo a >&2", True, True, True, True),
        ("echo a &>out", False, False, False, True),
        ("echo a 2>out", False, False, False, True),
        ("cat <.git/HEAD", True, True, True, True),
        ("case a in a) echo b;; esac", False, False, True, False),
        ("echo $HOME", True, True, True, True),
        ('echo "$(git status) and more"', True, True, True, True),
        ('echo "$(pwd)/x"', True, True, True, True),
        ("git status 2>/dev/null || (echo a)", False, False, False, False),
        ("git status || { echo a; }", False, False, True, False),
        ("A=1; git status", True, True, True, True),
        ("if [ -d .git ]; then echo a; else echo b; fi", True, True, True, True),
        ("npm publish & git status", False, False, False, False),
        ("npm publish $(git status)", False, False, True, False),
        ("(npm publish)", False, False, False, False),
        ("npm publish > out", False, False, False, True),
        ('git log -1 --format="%h (%s)"', True, True, True, True),
        ("echo a | xargs echo", True, True, True, True),
        ("command -v git", False, False, True, False),
        ("git status &", False, False, False, False),
    ],
)
def test_what_each_kind_of_rule_allows(
    command, with_no_rule, with_prefix_rule, when_spelled_out, when_edits_are_accepted
):
    prefix = PermissionRule("Bash(npm publish:*)", os.devnull)
    spelled_out = PermissionRule(f"Bash({command})", os.devnull)
    assert bash_rules.is_allowed(command, [], accepts_edits=False) == with_no_rule
    assert bash_rules.is_allowed(command, [prefix], accepts_edits=False) == with_prefix_rule
    assert bash_rules.is_allowed(command, [spelled_out], accepts_edits=False) == when_spelled_out
    assert bash_rules.is_allowed(command, [prefix], accepts_edits=True) == when_edits_are_accepted


@pytest.mark.parametrize(("command", "rule_helps"), [("tool", True), ("tool &", False), ("tool > out", False)])
def test_a_rule_is_advised_only_where_it_would_help(home, command, rule_helps):
    home.settings().skill("mine", body=f"!`{command}`")
    found = home.json("why", "mine")
    assert found["cause"] == "fails to start"
    assert ("allowed-tools" in found["fix"]) == rule_helps


def write_layers(home, key, user, shared, local, **more):
    def layer(value):
        return {} if value == UNSET else {key: value}

    home.settings(**layer(user), **more)
    home.write({"work/app/.claude/settings.json": {"json": layer(shared)}})
    home.write({"work/app/.claude/settings.local.json": {"json": layer(local)}})


LAYERS = [
    (True, UNSET, UNSET, True),
    (True, None, UNSET, True),
    (True, False, UNSET, True),
    (True, UNSET, False, False),
    (False, True, UNSET, True),
    (UNSET, True, False, False),
    (UNSET, False, True, True),
]


@pytest.mark.parametrize(
    ("user", "shared", "local", "disabled"), [*LAYERS, (UNSET, True, None, True), (None, UNSET, UNSET, False)]
)
def test_which_file_switches_substitutions_off(home, user, shared, local, disabled):
    write_layers(home, "disableSkillShellExecution", user, shared, local)
    home.skill("mine", body="!`tool`")
    assert home.json("why", "mine")["cause"] == ("visible" if disabled else "fails to start")


@pytest.mark.parametrize(("user", "shared", "local", "disabled"), LAYERS)
def test_which_file_switches_hooks_off(home, user, shared, local, disabled):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "begin"}]}]}
    write_layers(home, "disableAllHooks", user, shared, local, hooks=hooks)
    assert len(AGENT.checks.start_hooks(claude_setup(home))) == (0 if disabled else 1)


@pytest.mark.parametrize(
    ("script", "is_read"),
    [
        ("cat > notes <<END\ntext\nEND\ncat {file}", True),
        ("cat <<'END' && cat {file}\nit's\nEND", True),
        ("cat <<'A-B'\nx\nA-B\ncat {file}", True),
        ("cat <<'A-B'\ncat {file}\nA-B", False),
        ("cat <<< {file}", False),
        ("bash <<'END'\ncat {file}\nEND", True),
        ("echo $((1<<2))\ncat {file}", True),
        ("true & cat {file}; wait", True),
        ("pwd # cat {file}", False),
        ("pwd # it's\ncat {file}", True),
        ('echo "$(cat {file})"', True),
        ("(cd {folder} && cat SKILL.md)", True),
        ("(cd {folder}); cat SKILL.md", False),
        ("pwd; cat <{file}", True),
        ("pwd; cat {file}>/dev/stdout", True),
        ("pwd; cat {file} 2>&1", True),
        ("if true; then cat {file}; fi", True),
        ("pwd; bash -lc 'cat {file}'", True),
    ],
)
def test_codex_has_used_the_skills_whose_text_the_shell_printed(home, script, is_read):
    file = home.skill("pdf", root=".agents/skills")
    command = {"type": "unknown", "cmd": script.format(file=file, folder=file.parent)}
    item = {"parsed_cmd": [command], "aggregated_output": "", "exit_code": 0}
    Rollout(home).line("event_msg", type="item_completed", item=item)
    used = [skill["name"] for skill in home.json("usage")["skills"]]
    assert used.count("pdf") == is_read


def test_a_here_document_can_follow_its_command_without_a_space():
    assert list(files_read("cat<<END\ncat inside\nEND\ncat after")) == ["after"]


def test_shells_inside_shells_are_followed_only_so_far():
    assert list(files_read("sh <<END\n" * 2000 + "cat file")) == []


def test_a_windows_path_keeps_its_backslashes():
    path = r"C:\Users\me\.agents\skills\_pdf\SKILL.md"
    [[command]] = parse_shell(f"Get-Content {path}", backslash_escapes=False)
    assert [word.text for word in command.words] == ["Get-Content", path]


@given(st.lists(st.sampled_from([*"&|;<>()`'\"\\ \n#{}$2", "<<", "<<<", "$(", "cat", "A=", "env", "time", "then"])))
def test_any_text_is_judged(pieces):
    text = "".join(pieces)
    rule = PermissionRule("Bash(npm publish:*)", os.devnull)
    assert not bash_rules.reaches(rule, text)
    assert bash_rules.is_allowed(text, [rule], False) == bash_rules.is_allowed(text, [], False)
    assert all(isinstance(path, str) for path in files_read(text))
