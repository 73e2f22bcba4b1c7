import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homes import PROJECT
from skillshelf.actions.changing import change
from skillshelf.actions.session import Session
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.plans.profiles import capture, compare, plan_profile
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.store.profile_file import parse_profile, profile_file
from switch_homes import every_kind, git, listed, named

PROFILES = ".local/share/skillshelf/profiles"
SWITCHES = st.lists(
    st.tuples(
        st.integers(0, 999),
        st.sampled_from([Target.OFF, Target.OFF, Target.OFF, *Target]),
        st.sampled_from([None, None, None, "claude-code", "codex", "opencode", "gemini"]),
        st.sampled_from([False, False, False, True]),
    ),
    max_size=8,
)


def catalogs(view):
    return {v.agent.id: [catalog.text for catalog in v.catalogs] for v in (view, *view.other_agents)}


@settings(max_examples=25)
@given(first=SWITCHES, second=SWITCHES)
def test_a_profile_brings_back_the_same_catalogs_after_any_switches(new_home, first, second):
    with new_home() as home:
        named(every_kind(home, others=True), "folder", f"{PROJECT}/.claude/skills")
        shelf = home.shelf()

        def apply(make_plan):
            with suppress(RefusalError):
                change(Session(shelf, shelf.view(Choice())), lambda view: make_plan(view.inventory))
            return shelf.view(Choice())

        def switch(switches):
            for pick, *how in switches:
                inventory = shelf.view(Choice()).inventory
                found = [*inventory.plugins.values(), *inventory.skills]
                own = [s for s in found if not getattr(s, "built_in", False) or s.name in ("loop", "imagegen")]
                own.sort(key=lambda subject: SwitchRequest(subject, Target.ON).name)
                apply(
                    lambda inventory, wish=SwitchRequest(own[pick % len(own)], *how): plan_switches(inventory, [wish])  # noqa: B008
                )
            return shelf.view(Choice())

        view = switch(first)
        saved, expected = parse_profile(profile_file(capture(view.inventory, "saved"))), catalogs(view)
        assert plan_profile(switch(second).inventory, saved).skipped == ()
        view = apply(lambda inventory: plan_profile(inventory, saved))
        assert catalogs(view) == expected
        assert compare(saved, capture(view.inventory)) == []


def test_switching_is_previewed_and_is_one_change_that_undo_takes_back(home):
    every_kind(home).run("profile", "save", "all")
    everything = listed(home)
    home.run("disable", "folder", "zinc:wash", "tin:cut", "--plugin", "solo")
    home.run("disable", "tracked", "--to", "name-only")
    tree = home.tree()
    assert home.json("profile", "apply", "all", "--dry-run")["applied"] is False
    assert home.tree() == tree
    assert home.json("profile", "apply", "all")["change"] == 3
    assert listed(home) == everything
    assert home.run("profile", "apply", "all").exit_code == 0
    home.run("undo")
    assert home.tree() == tree


def test_a_profile_for_one_project_leaves_the_others_and_names_what_the_agent_cannot_do(home):
    every_kind(home).run("disable", "folder", "shared", "zinc:wash")
    home.run("profile", "save", "small")
    home.run("undo")
    result = home.json("profile", "apply", "small", "--here")
    assert {skipped["name"] for skipped in result["skipped"]} == {"shared", "zinc:wash"}
    assert any("Codex has no switch for it in one project" in skipped["reason"] for skipped in result["skipped"])
    assert not {("claude-code", "folder"), ("claude-code", "shared")} & listed(home)
    elsewhere = home.shelf("work").view(Choice())
    assert {"folder", "shared"} <= {entry.placement.name for entry in elsewhere.catalog.sent}
    assert git(home, "status", "--short", "--untracked-files=no") == ""


def test_a_file_works_in_another_home_and_after_a_plugin_update(home, new_home):
    every_kind(home).run("disable", "folder", "zinc:wash", "stored")
    home.run("profile", "save", "Маленький")
    text = home.run("profile", "export", "Маленький").stdout
    assert ("Маленький" in text, str(home.path.parent) in text, '"/' in text, "1.0.0" in text) == (1, 0, 0, 0)
    with new_home() as other:
        every_kind(other).write({"p.json": text})
        plugins = other / ".claude/plugins"
        (plugins / "cache/shop/zinc/1.0.0").rename(plugins / "cache/shop/zinc/2.0.0")
        record = plugins / "installed_plugins.json"
        record.write_text(record.read_text().replace("zinc/1.0.0", "zinc/2.0.0"))
        (other / ".claude/skills/stored").unlink()
        (other / ".claude/skills/folder").rename(other / ".claude/skills/was-folder")
        named(other, "folder", ".claude/skills")
        other.run("profile", "import", other / "p.json")
        notes = other.json("profile", "apply", "Маленький")["notes"]
        assert notes[:2] == [
            "In the profile, but missing or not loaded here: stored.",
            "Not in the profile, and so left alone: 1 skill.",
        ]
        assert listed(other) == listed(home) | {("claude-code", "was-folder")}


def test_a_skill_in_another_folder_is_matched_unless_it_has_a_namesake(home):
    named(every_kind(home), "moved", ".codex/skills")
    home.run("disable", "moved")
    home.run("profile", "save", "p")
    shutil.rmtree(home / ".codex/skills-disabled")
    named(home, "moved", ".agents/skills")
    assert len(home.json("profile", "apply", "p", "--dry-run")["moves"]) == 1
    named(home, "moved", ".agents/skills/group")
    assert home.json("profile", "apply", "p", "--dry-run")["moves"] == []


def test_an_agent_that_the_profile_does_not_know_is_left_alone(home):
    entry = {"name": "shared", "source": "personal", "states": {"claude-code": "off", "gemini": "off"}}
    every_kind(home).write({"p.json": {"json": {"version": 1, "name": "p", "skills": [entry]}}})
    home.run("profile", "import", home / "p.json")
    assert "not on this machine: Gemini CLI" in home.run("profile", "apply", "p").stdout
    assert {agent for agent, name in listed(home) if name == "shared"} == {"codex"}


def test_comparing_shows_each_state_that_differs_and_what_one_side_lacks(home):
    every_kind(home).run("profile", "save", "a")
    home.run("disable", "folder", "--to", "manual-only")
    named(home, "new", ".claude/skills")
    home.run("profile", "save", "b")
    for other in (["b"], []):
        found = home.json("profile", "compare", "a", *other)["differences"]
        assert [(d["name"], d["first"], d["second"]) for d in found] == [
            ("folder", "on", "manual only"),
            ("new", None, "on"),
        ]


def test_saving_over_or_deleting_keeps_the_earlier_version(home):
    every_kind(home).run("profile", "save", "p")
    first = home.run("profile", "export", "p").stdout
    assert home.json("profile", "save", "p")["kept"] is None
    home.run("disable", "folder")
    replaced = home.json("profile", "save", "p")["kept"]
    second = home.run("profile", "export", "p").stdout
    deleted = home.json("profile", "delete", "p")["kept"]
    assert home.json("profile", "list") == {"profiles": []}
    for kept, text in ((replaced, first), (deleted, second)):
        home.run("profile", "import", kept)
        assert home.run("profile", "export", "p").stdout == text


@pytest.mark.parametrize("name", ["../../x", "/etc/x", "CON", "a:b*?", "<b>é</b>", "👩\u200d💻"])
def test_a_name_is_text_and_never_a_path(home, client, name):
    tree = home.tree()
    client.post("/profiles", data={"name": name})
    (file,) = (home / PROFILES).glob("*.json")
    assert (home.tree(), len(file.stem)) == (tree, 12)
    assert [profile["name"] for profile in home.json("profile", "list")["profiles"]] == [name]
    assert "<b>é" not in client.get("/fit").text
    assert "/" not in client.get(f"/profiles/{file.stem}/export").headers["content-disposition"]


@pytest.mark.parametrize("content", ["{", '{"version": 3, "name": "p", "skills": []}'])
def test_a_damaged_or_newer_profile_is_named_and_never_overwritten(home, client, content):
    home.run("profile", "save", "p")
    (file,) = (home / PROFILES).glob("*.json")
    file.write_text(content)
    home.run("profile", "save", "sound")
    assert (home.run("profile", "save", "p").exit_code, file.read_text()) == (1, content)
    listing, page = home.run("profile", "list"), client.get("/fit").text
    assert all((file.name in listing.stderr, "sound" in listing.stdout, file.name in page, "sound" in page))


def document(*skills, **more):
    return json.dumps({"version": 1, "name": "p", "skills": skills} | more).encode()


PDF = {"name": "pdf", "source": "personal", "states": {"codex": "off"}}
REFUSED = {
    "at most 8,000,000 bytes": b" " * 8_000_001,
    "at most 50,000 entries": document(*[0] * 50_001),
    "JSON": b"[" * 100_000,
    "valid JSON": b"\xff\x00\x01",
    "same key twice": b'{"version": 1, "version": 1}',
    "JSON object": b"[]",
    "newer skillshelf": document(version=3),
    "needs a name": document(name="\x1b[2J"),
    "unknown field “plugin”": document(plugin=[]),
    "Entry 2 .* unknown state": document(PDF, PDF | {"states": {"codex": ["off"]}}),
    "Choose from: on, off": document(plugins=[{"name": "x", "states": {"codex": "name only"}}]),
    'text as its "source"': document(PDF | {"source": 1}),
    "two states": document(PDF, PDF | {"states": {"codex": "on"}}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_the_cause(cause):
    with pytest.raises(RefusalError, match=cause):
        parse_profile(REFUSED[cause])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    clean = profile_file(profile := parse_profile(document(PDF, name="Ünï")))
    assert parse_profile(clean.decode().replace("\n", "\r\n").encode(encoding)) == profile


@given(st.text(st.characters(), min_size=1))
def test_any_skill_name_survives_the_file_and_cannot_drive_a_terminal(name):
    content = profile_file(profile := parse_profile(document(PDF | {"name": name})))
    assert parse_profile(content) == profile
    assert content.decode().replace("\n", "").isprintable()


def as_version_1(home, *entries):
    home.write({"p.json": document(*entries)}).run("profile", "import", home / "p.json")


def test_a_profile_with_no_project_leaves_a_state_that_holds_in_this_one(home):
    home.settings().skill("pdf")
    home.run("disable", "pdf", "--here")
    as_version_1(home, {"name": "pdf", "source": "personal", "states": {"claude-code": "off"}})
    assert "pdf" not in [found["name"] for found in home.json("profile", "compare", "p")["differences"]]
    tree = home.tree()
    assert (home.json("profile", "apply", "p")["applied"], home.tree()) == (False, tree)
    home.run("undo")
    assert "pdf" in [found["name"] for found in home.json("profile", "compare", "p")["differences"]]
    assert home.json("profile", "apply", "p")["applied"]


def test_a_built_in_with_a_namesake_is_not_missing(home):
    home.settings().skill("loop")
    on = {"states": {"claude-code": "on"}}
    names = [("loop", "personal"), ("loop", "built in"), ("retired", "built in")]
    as_version_1(home, *({"name": name, "source": source} | on for name, source in names))
    found = home.json("profile", "compare", "p")["differences"]
    assert [difference["name"] for difference in found if difference["second"] is None] == ["retired"]


def test_a_profile_leaves_out_the_budget_and_says_so(home):
    home.settings(skillListingBudgetFraction=0.05).skill("a")
    assert "leaves out the budget" in home.run("profile", "save", "roomy").output
    home.settings(skillListingBudgetFraction=0.02).run("disable", "a")
    budget = home.view().window.budget
    home.run("profile", "apply", "roomy")
    assert (home.names(), home.view().window.budget) == (["a"], budget)
