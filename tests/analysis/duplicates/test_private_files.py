"""What the comparison of two copies may print of their files."""

import pytest

from copies import only_cluster, prose
from lacking import need

SKILLS = ".claude/skills"


@pytest.fixture
def copies(home):
    for name in ("kept", "copy"):
        home.skill(name, body=prose(1))
    return home


def printed(home):
    return home.run("duplicates", "kept").stdout


@pytest.mark.parametrize("name", ["token.json", "auth/credentials.yml", ".env", "me.pem", "state/now.json"])
@pytest.mark.parametrize("holders", [["copy"], ["kept", "copy"]])
def test_a_private_file_is_named_and_not_printed(copies, name, holders):
    for holder in holders:
        copies.write({f"{SKILLS}/{holder}/{name}": f"MADE-UP in {holder}", f"{SKILLS}/{holder}/.gitignore": "state/"})
    assert "MADE-UP" not in printed(copies)
    assert f"Not shown: {name}." in printed(copies)


def test_a_file_that_only_its_owner_may_read_is_not_printed(copies):
    need("POSIX permissions")
    copies.write({f"{SKILLS}/copy/notes.txt": "MADE-UP"})
    assert "MADE-UP" in printed(copies)
    (copies / SKILLS / "copy/notes.txt").chmod(0o600)
    assert "MADE-UP" not in printed(copies)


def test_a_key_in_a_script_is_masked_and_the_copies_still_differ(copies):
    for number, holder in enumerate(("kept", "copy")):
        copies.write({f"{SKILLS}/{holder}/run.sh": f"API_KEY=MADE-UP-{number}\necho {holder}\n"})
    text = printed(copies)
    assert "MADE-UP" not in text
    assert "+echo copy" in text
    assert "<withheld>, so a difference in one does not show" in text


def test_a_skill_file_that_is_a_link_to_some_other_file_is_not_printed(home):
    need("symbolic links")
    home.skill("mail")
    home.write({"account.ini": "MADE-UP", ".claude/commands": {"dir": True}})
    (home / ".claude/commands/mail.md").symlink_to(home / "account.ini")
    text = home.run("duplicates", home / SKILLS / "mail").stdout
    assert "1 cluster" in text
    assert "MADE-UP" not in text


def test_a_link_counts_as_a_file_and_installed_packages_do_not_count(copies):
    need("symbolic links")
    for holder in ("kept", "copy"):
        copies.write({f"{SKILLS}/{holder}/scripts/run.py": "1", f"{SKILLS}/{holder}/node_modules/{holder}.js": ""})
    (copies / SKILLS / "copy/bin").symlink_to("scripts")
    (copies / SKILLS / "copy/.venv").symlink_to("scripts")
    cluster = only_cluster(copies)
    kept, copy = sorted(cluster.skills, key=lambda skill: skill.name != "kept")
    assert tuple(cluster.keeping(kept).other_files(copy)) == (["bin"], [], [], "")
