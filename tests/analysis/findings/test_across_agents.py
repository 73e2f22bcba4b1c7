"""Findings where several agents share a skill."""

import pytest

from skillshelf.agents import known_agents

FILE = ".agents/skills/socks/SKILL.md"
GOOD = "---\nname: socks\ndescription: Use when sorting\n---\nSteps.\n"
CODEX, COPILOT, GEMINI, OPENCODE = "Codex", "Copilot CLI", "Gemini CLI", "OpenCode"


@pytest.fixture
def shared(home):
    folders = {name: {"dir": True} for name in (".codex", ".copilot", ".gemini", ".config/opencode", ".cursor")}
    return home.write(folders | {".claude/skills/socks": {"link": "../../.agents/skills/socks"}})


def errors(result):
    return {finding["code"]: finding["effects"] for finding in result["findings"] if finding["severity"] == "error"}


def with_field(line):
    return GOOD.replace("\n---\n", f"\n{line}\n---\n")


def test_every_agent_has_its_checks():
    assert all(agent.checks for agent in known_agents().values())


@pytest.mark.parametrize(
    ("content", "fault", "rejecting"),
    [
        ("\ufeff" + GOOD, "byte-order-mark", [CODEX]),
        (GOOD.encode() + b"\xe9", "encoding", [CODEX]),
        (GOOD.encode("utf-16"), "encoding", [CODEX, COPILOT, OPENCODE]),
        ("Steps.", "no-frontmatter", [CODEX, COPILOT, GEMINI, OPENCODE]),
        (GOOD.replace("sorting", "sorting: red"), "invalid-yaml", [COPILOT]),
        (with_field("description: Twice when sorting"), "invalid-yaml", [CODEX, COPILOT, OPENCODE]),
        ("---\nname: socks\n---\n", "no-description", [CODEX, GEMINI]),
        (GOOD.replace("name: socks\n", ""), "no-name", [GEMINI, OPENCODE]),
        (GOOD.replace("socks", "s" * 65), "long-name", [CODEX, COPILOT]),
        (GOOD.replace("socks", "socks!"), "name-form", [COPILOT]),
        (GOOD.replace("sorting", "s" * 1024), "long-description", [COPILOT]),
    ],
    ids=lambda value: value if isinstance(value, str) and value.islower() and " " not in value else "",
)
def test_a_rejection_is_listed_under_its_cause(shared, content, fault, rejecting):
    found = errors(shared.write({FILE: content}).json("check"))
    assert list(found) == [fault]
    assert [effect.removesuffix(" rejects it.") for effect in found[fault] if "rejects" in effect] == rejecting


def test_a_rejection_for_another_reason_is_not_blamed_on_a_harmless_fault(shared):
    content = with_field("argument-hint: [file]").replace("name: socks", "name: Socks")
    expected = "Copilot CLI rejects it. Its argument-hint is not text. Put the value in quotes."
    assert errors(shared.write({FILE: content}).json("check")) == {"rejected": [expected]}
    assert shared.write({FILE: with_field('argument-hint: "[file]"')}).json("check")["findings"] == []


def test_an_agent_that_reads_utf16_is_not_said_to_misread_it(shared):
    assert GEMINI not in str(errors(shared.write({FILE: GOOD.encode("utf-16")}).json("check")))


def test_a_field_that_only_some_of_the_sharing_agents_act_on_is_a_hint(home):
    home.write({FILE: with_field("disable-model-invocation: true"), ".claude/skills": {"link": "../.agents/skills"}})
    assert home.json("check")["findings"] == []
    (finding,) = home.write({".codex": {"dir": True}}).json("check")["findings"]
    assert (finding["code"], finding["severity"]) == ("unshared-field", "hint")
    assert finding["detail"] == "disable-model-invocation works in Claude Code, but not in Codex."
    assert home.write({FILE: with_field("disable-model-invocation: false")}).json("check")["findings"] == []
    policy = {".agents/skills/socks/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}
    assert home.write({FILE: with_field("disable-model-invocation: true")} | policy).json("check")["findings"] == []


def test_a_skill_that_one_agent_misses_by_accident_is_an_error(shared):
    shared.write({FILE: {"link": "../../../socks.md"}, "socks.md": GOOD, ".gemini/skills/all/socks/SKILL.md": GOOD})
    effects = [finding["effects"][0] for finding in shared.json("check")["findings"]]
    assert sorted(effect.partition(" does not load it.")[0] for effect in effects) == [CODEX, GEMINI]


def test_each_link_to_a_missing_skill_is_named(shared):
    shared.write({".codex/skills/socks": {"link": "../../.agents/skills/socks"}})
    paths = [finding["path"] for finding in shared.json("check")["findings"]]
    assert paths == [str(shared / ".claude/skills/socks"), str(shared / ".codex/skills/socks")]


def test_a_pack_is_checked_and_costed_for_every_agent_unless_one_is_chosen(home):
    home.write({"pack/a/SKILL.md": GOOD.replace("socks", "a"), "pack/socks/SKILL.md": "\ufeff" + GOOD})
    result = home.write({"pack/docs/skill.md": "# About skills"}).json("check", home / "pack")
    assert errors(result) == {"byte-order-mark": ["Codex rejects it."]}
    entries = {row["agent"]: row["entries"] for row in result["install"]}
    assert entries == {"claude-code": 2, "codex": 1, "copilot": 2, "gemini": 2, "opencode": 2}
    assert home.run("check", home / "pack", "--agent", "gemini").exit_code == 0
