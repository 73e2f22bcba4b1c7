"""A project that the user has not trusted plays no part in a trial."""

from pathlib import Path

import pytest

from scripted_agent import trial, trust

both = pytest.mark.parametrize("agent", ["claude-code", "codex"])
PROJECT_MODELS = {
    "work/app/.claude/settings.json": {"json": {"model": "project-model"}},
    "work/app/.codex/config.toml": 'model = "project-model"\n',
}


@both
@pytest.mark.parametrize("trusted", [(), ("work/other",), ("work",), ("work/app/package",)])
def test_no_client_starts_in_an_untrusted_project(home, agents, agent, trusted):
    trust(home, *trusted).write(PROJECT_MODELS)
    result = trial(home, "rival-first", agent=agent)
    assert (result["fired"], result["in_project"], result["stale"]) == (1, False, False)
    (folder,) = {Path(call["cwd"]) for call in agents.calls}
    assert not folder.is_relative_to(home.project)
    assert folder.is_relative_to(home.path)
    assert list(folder.iterdir()) == []
    assert "--model=project-model" not in agents.runs[0]["arguments"]


@both
@pytest.mark.parametrize("folder", ["work/app", "work/app/package"])
def test_a_trusted_project_keeps_its_say(home, agents, agent, folder):
    home.write(PROJECT_MODELS | {"work/app/package/.claude/settings.json": {"json": {"model": "project-model"}}})
    result = trial(home.at(folder), "rival-first", agent=agent)
    assert (result["in_project"], result["model"]) == (True, "project-model")
    assert {call["cwd"] for call in agents.calls} == {str(home / folder)}


@both
def test_the_consent_says_where_the_runs_start(home, agents, agent):
    arguments = ("trial", "socks", "--agent", agent, "--request", "x")
    assert "not trusted" not in home.run(*arguments).stderr
    terms = trust(home).run(*arguments).stderr
    assert "in an empty folder" in terms
    assert "You have not trusted ~/work/app" in terms


@pytest.mark.parametrize(("agent", "root"), [("claude-code", ".claude/skills"), ("codex", ".agents/skills")])
def test_the_skill_of_an_untrusted_project_is_refused(home, agents, agent, root):
    trust(home).skill("hats", "Blocks hats", root=f"work/app/{root}")
    done = home.run("trial", "hats", "--agent", agent, "--request", "x", "--yes")
    assert (done.exit_code, agents.calls) == (1, [])
    assert "trust the project" in done.stderr
