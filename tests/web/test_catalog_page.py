import pytest

from pages import get
from skillshelf.analysis.search.lookup import resolve


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot"])
def test_each_line_links_to_its_skill(home, client, agent):
    home.write({".codex/config.toml": "", ".copilot/settings.json": "{}"})
    home.skill(
        "alpha", "About alpha", "name: alpha\n", root=".claude/skills" if "claude" in agent else ".agents/skills"
    )
    skill = resolve(home.view().inventory, "alpha")
    assert f'/skills/{skill.id}?agent={agent}" >alpha</a>' in get(client, f"/catalog?agent={agent}")


@pytest.mark.parametrize("typed", ["alpha", "/alpha", "$alpha", " /ALPHA "])
def test_a_name_is_found_as_it_is_typed_in_a_conversation(home, client, typed):
    home.skill("alpha")
    page = get(client, f"/catalog?q={typed}")
    assert (">alpha</a>" in page, "No line matches" in page, 'id="unlisted"' in page) == (True, False, False)


def test_a_skill_with_no_line_is_named_with_the_cause(home, client):
    home.skill("alpha")
    home.skill("quiet", "Waits", "disable-model-invocation: true\n")
    page = get(client, "/catalog?q=/quiet")
    assert ("1 skill matches, and has no line" in page, "manual only" in page) == (True, True)
    assert "No line matches" not in page
    assert "No line matches" in get(client, "/catalog?q=nothing-like-it")
