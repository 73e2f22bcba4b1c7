"""The causes that only the other agents have."""

import json

import pytest

SKILL = ".agents/skills/mine/SKILL.md"
CODEX = "[skills.bundled]\nenabled = false\n"
DESCRIBING = "[features]\nomit_skill_descriptions = false\n"


def text(name="mine", description="Does a thing"):
    return f"---\nname: {name}\ndescription: {description}\n---\nSteps.\n"


@pytest.fixture
def home(home):
    folders = (".claude", ".copilot", ".gemini", ".config/opencode", ".cursor")
    return home.write({folder: {"dir": True} for folder in folders} | {".codex/config.toml": CODEX + DESCRIBING})


def why(home, agent, name="mine"):
    return home.json("why", name, "--agent", agent)


POLICY = {SKILL: text(), ".agents/skills/mine/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}
NO_CATALOG = {SKILL: text(), ".codex/config.toml": "[skills]\ninclude_instructions = false\n"}


@pytest.mark.parametrize(
    ("agent", "files", "cause", "explained", "fix"),
    [
        ("codex", {SKILL: text(), ".codex/config.toml": ""}, "name only", "no descriptions", "~/.codex/config.toml"),
        ("codex", {SKILL: "\ufeff" + text()}, "rejected", "byte-order mark", "without a byte-order mark"),
        ("codex", {SKILL: text(description="word " * 300)}, "cut at the cap", "first 1,021 of", "Shorten"),
        ("codex", POLICY, "manual only", "forbids implicit use", "Type $mine"),
        ("codex", NO_CATALOG, "manual only", "no catalog", "include_instructions = true"),
        ("codex", {"a.md": text(), SKILL: {"link": "{HOME}/a.md"}}, "not loaded", "itself a link", "folder instead"),
        ("codex", {".claude/skills/mine/SKILL.md": text()}, "not loaded", "does not look", "into ~/.codex/skills"),
        ("claude-code", {SKILL: text()}, "not loaded", "does not look", "Link its folder into ~/.claude/skills"),
        ("copilot", {SKILL: text(description="Use when: x")}, "rejected", "not valid YAML", "quotes"),
        ("gemini", {SKILL: "---\ndescription: D\n---\n"}, "rejected", "no name", "Add a name"),
        ("gemini", {SKILL: text()}, "visible", "Gemini CLI, OpenCode cannot be seen", "Try"),
        ("opencode", {SKILL: "---\nname: mine\n---\n"}, "manual only", "no description", "Add a description"),
        ("cursor", {SKILL: text()}, "unknown", "not known", "ask Cursor"),
    ],
)
def test_each_agent_gives_its_own_cause_and_fix(home, agent, files, cause, explained, fix):
    found = why(home.write(files), agent)
    assert found["cause"] == cause
    assert explained in found["explanation"]
    assert fix in found["fix"]


def crowd(home, length, codex_budget=10_000):
    home.write({".codex/config.toml": f"[skills]\nmax_context_tokens = {codex_budget}\n{CODEX}{DESCRIBING}"})
    names = [f"s{number:02}" for number in range(20)]
    home.write({f".agents/skills/{name}/SKILL.md": text(name, "word " * (length // 5) + "last") for name in names})
    return names


def test_codex_shortens_every_description_alike(home):
    names = crowd(home, 200, codex_budget=600)
    found = why(home, "codex", "s00")
    assert (found["cause"], found["state"]) == ("dropped for budget", "shortened")
    assert found["lost_text"].startswith("word ")
    assert found["lost_text"].endswith("last")
    assert sorted(entry["name"] for entry in found["shortfall"]["behind"]) == names[1:]


def test_codex_drops_a_skill_behind_the_names_that_it_kept(home):
    crowd(home, 200, codex_budget=80)
    found, sent = why(home, "codex", "s19"), home.view("codex").catalog.sent
    assert (found["cause"], found["state"]) == ("dropped for budget", "dropped")
    assert (
        {entry["name"] for entry in found["shortfall"]["behind"]} == {entry.placement.name for entry in sent} != set()
    )


def test_copilot_keeps_only_the_name_behind_those_that_filled_the_budget(home):
    names = crowd(home, 900)
    found = why(home, "copilot", "s19")
    assert (found["cause"], found["state"]) == ("dropped for budget", "name only")
    assert [entry["name"] for entry in found["shortfall"]["behind"]] == names[:14]


def test_another_agents_built_in_is_no_rival_for_a_name(home):
    home.write({".codex/config.toml": ""}).skill("skill-creator")
    assert why(home, "claude-code", "skill-creator")["path"] == str(home / ".claude/skills/skill-creator/SKILL.md")


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"role": "user", "content": "<command-name>/mine</command-name>"}, "visible"),
        (
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "t", "name": "Skill", "input": {"skill": "mine"}}],
            },
            "in use",
        ),
    ],
)
def test_only_the_models_own_choice_in_this_agent_counts_as_chosen(home, message, cause):
    home.write({SKILL: text(), ".claude/skills/mine": {"link": "../../.agents/skills/mine"}})
    line = {"type": message["role"], "uuid": "u", "timestamp": "2026-01-02T10:00:00Z", "cwd": "/", "message": message}
    home.write({".claude/projects/p/log.jsonl": json.dumps(line, separators=(",", ":")) + "\n"})
    found = why(home, "claude-code")
    assert found["cause"] == cause
    assert "Used 1 time" in found["explanation"]
    assert why(home, "codex")["cause"] == "visible"


def test_a_request_is_not_tried_on_a_catalog_that_is_not_known(home):
    refused = home.write({SKILL: text()}).run("try", "thing", "--agent", "cursor")
    assert (refused.exit_code, "cannot be predicted" in refused.stderr) == (1, True)
