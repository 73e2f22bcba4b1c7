import pytest

from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.search.lookup import resolve


def misread(home, content):
    view = home.write({".claude/skills/socks/SKILL.md": content}).view()
    return misreading(view.inventory, resolve(view.inventory, "socks").placement("claude-code"))


@pytest.mark.parametrize(
    ("content", "fault", "read"),
    [
        ("---\ndescription: Fixes bug #12 fast\n---\n", "yaml-syntax-in-text", "Fixes bug"),
        ("---\ndescription: &more socks\n---\n", "yaml-syntax-in-text", "socks"),
        ("---\ndescription: Sorts --- and folds\n---\n", "dashes", "Sorts"),
        ("---\ndescription: Sorts: all\n  and folds\n---\n# Socks\n", "invalid-yaml", "Socks"),
        ("\n---\ndescription: Sorts\n---\n", "no-frontmatter", "---"),
        ("---\nname: socks\n---\n# Socks\n", "no-description", "Socks"),
        ("---\ndescription: Café\n---\n".encode("cp1252"), "encoding", "Caf\ufffd"),
    ],
)
def test_a_misread_description_comes_with_its_cause_and_what_the_agent_reads(home, content, fault, read):
    found = misread(home, content)
    assert (found.fault, found.effect) == (fault, f"Claude Code reads the description as “{read}”.")


@pytest.mark.parametrize(
    "content",
    [
        "---\ndescription: Writes C# code\n---\n",
        '---\ndescription: "Fixes bug #12"\n---\n',
        "---\ndescription: Sorts socks  # keep this short\n---\n",
        "---\ndescription: Sorts: <all> & folds #1\n---\n",
        '---\ndescription: "Sorts \\ud83e\\udde6\\nand folds"\n---\n',
        "\ufeff---\r\ndescription: Sorts\r\n---\r\n",
        "---\ndescription: Sorts\n---\nCafé".encode("cp1252"),
    ],
)
def test_a_description_that_arrives_whole_is_not_misread(home, content):
    assert misread(home, content) is None
