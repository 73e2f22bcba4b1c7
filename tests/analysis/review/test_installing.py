import pytest

from homes import skill_text

BODY = " ".join(f"word{n}" for n in range(60))


@pytest.mark.parametrize("manifest", [{}, {"pack/.claude-plugin/plugin.json": {"json": {"name": "big"}}}])
def test_the_skills_that_would_lose_their_description_are_those_that_do_once_it_is_installed(home, manifest):
    home.settings().plugin("kit", {f"mine{n}": "m" * 900 for n in range(6)})
    theirs = {f"a{n}": "t" * 900 for n in range(8)}
    home.write(manifest | {f"pack/skills/{name}/SKILL.md": skill_text(text) for name, text in theirs.items()})
    before, options = home.tree(), ("--window", "200k")

    def described():
        return {s["name"] for s in home.json("list", "--show", "described", *options)["skills"] if "mine" in s["name"]}

    had, result = described(), home.json("check", home / "pack", "--against-home", *options)
    assert home.tree() == before
    if manifest:
        home.plugin("big", theirs)
    else:
        home.write({f".claude/skills/{name}/SKILL.md": skill_text(text) for name, text in theirs.items()})
    assert {loss["name"] for loss in result["loses"] if loss["window"] == 200_000} == had - described()
    assert bool(result["loses"]) != bool(manifest)  # a later plugin is served last


def test_what_it_duplicates_shadows_and_replaces(home, client):
    home.settings().skill("original", body=BODY)
    home.skill("local", "Deploys", root="work/app/.claude/skills")
    home.skill("taken", "Mine")
    home.skill("apart", "Unrelated")
    home.write({".claude/commands/typed.md": "Mine", "pack/.claude/commands/other.md": "Theirs"})
    home.skill("renamed", root="pack", body=BODY)
    home.skill("local", "Something else", root="pack")
    home.skill("taken", "Theirs", root="pack")
    result = home.json("check", home / "pack", "--against-home")
    assert {(o["theirs"], o["relation"], o["name"]) for o in result["overlaps"]} == {
        ("renamed", "is identical to", "original"),
        ("local", "has the name of, and would shadow,", "local"),
        ("taken", "would replace", "taken"),
    }
    assert {loss["name"] for loss in result["loses"]} == {"local"}
    client.app.state.shelf.reconcile()
    assert "Its taken would replace your taken" in client.post("/review/install", data={"path": "~/pack"}).text
    assert client.post("/review/install", data={"path": "~/missing"}).status_code == 409
    assert "overlaps" not in home.json("check", home / "pack")
