"""Every kind of plan is checked for what it breaks, what it brings alive and what else it writes."""

import json

import pytest

from homes import PROJECT, skill_text
from lacking import need
from skillshelf.actions import changing
from skillshelf.actions.changing import Consent, change
from skillshelf.actions.session import Session
from skillshelf.analysis.search.lookup import resolve
from skillshelf.changes.apply import apply_plan
from skillshelf.disk import mounts
from skillshelf.model.choices import Choice
from skillshelf.model.plan import Link, Move, Plan, RecordEdit
from switch_homes import hook, named

SKILLS = ".claude/skills"
ALIVE = "hooks, commands or tools"
ARMED = {
    "tool": {"extra": "name: setup\nallowed-tools: Bash\n"},
    "substitution": {"extra": "name: setup\n", "body": "!`date`\n"},
    "hook": {"extra": f"name: setup\nhooks: {json.dumps(hook('true')['hooks'])}\n"},
}
FILES_OF_ANOTHER_SKILL = {
    "scripts/make.sh": '. "$HOME/.claude/skills/office/lib.sh"',
    "scripts/near.sh": '. "$(dirname "$0")/../../office/lib.sh"',
    "scripts/make.py": 'open(os.path.join(home, ".claude", "skills", "office", "lib.sh"))',
    "scripts/make.js": 'require("../../office/lib")',
    "references/how.md": "First read ../../office/lib.sh.",
}


def session_of(home):
    shelf = home.shelf()
    return Session(shelf, shelf.view(Choice()))


@pytest.mark.parametrize("file", FILES_OF_ANOTHER_SKILL)
@pytest.mark.parametrize("holder", ["report", "office"])
def test_a_folder_stays_for_a_file_of_another_skill_but_not_for_its_own(home, file, holder):
    home.skill("report")
    home.skill("office")
    home.write({f"{SKILLS}/office/lib.sh": "true", f"{SKILLS}/{holder}/{file}": FILES_OF_ANOTHER_SKILL[file]})
    assert home.run("disable", "office").exit_code == 0
    assert home.names() == ["report"]
    assert (home / SKILLS / "office").exists() == (holder == "report")


def test_a_script_that_was_written_after_the_last_plan_counts(home, client):
    home.skill("report")
    home.skill("office")
    home.write({f"{SKILLS}/report/make.sh": "true"})
    form = {"skill": resolve(home.view().inventory, "office").id}
    client.post("/switch", data=form | {"to": "off"})
    assert not (home / SKILLS / "office").exists()
    home.run("enable", "office")
    home.write({f"{SKILLS}/report/make.sh": "cat ../office/SKILL.md"})
    client.post("/switch", data=form | {"to": "off"})
    assert (home.names(), (home / SKILLS / "office").exists()) == (["report"], True)


def test_a_plugins_skill_that_a_siblings_script_needs_goes_off_only_with_that_sibling(home):
    kit = home.plugin("kit", {"office": "Office", "report": "Report", "other": "Other"})
    home.write({kit / "skills/report/make.sh": "cat ../office/SKILL.md"})
    result = home.run("disable", "office")
    assert (result.exit_code, "make.sh in the skill kit:report" in result.stderr) == (1, True)
    result = home.run("disable", "office", "report")
    assert (home.names(), "will miss" in result.stdout) == (["kit:other"], False)


def test_a_needed_folder_that_must_move_to_come_on_is_named(home):
    home.skill("notes")
    home.run("disable", "notes")
    home.settings(**hook("cat ~/.claude/skills-disabled/notes/SKILL.md"))
    assert "“hooks” in ~/.claude/settings.json will miss files" in home.run("enable", "notes", "--dry-run").stdout


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".claude/CLAUDE.md", f"@~/{SKILLS}/style/skill.md"),
        (".claude/settings.json", json.dumps(hook(f"cat ~/{SKILLS}/style/skill.md"))),
        (f"{SKILLS}/other/SKILL.md", skill_text("Other", body="Read ../style/skill.md.")),
    ],
)
def test_a_file_that_is_needed_by_its_name_is_not_renamed_and_holds_up_no_other(home, file, text):
    need("names that differ only in case")
    home.write({f"{SKILLS}/{name}/skill.md": skill_text("Writes") for name in ("style", "free")} | {file: text})
    result = home.run("repair", "style", "free")
    assert (result.exit_code, "Skipped style. skill.md is not renamed" in result.stderr) == (1, True)
    assert (home / SKILLS / "style/skill.md").exists()
    assert (home / SKILLS / "free/SKILL.md").exists()


def test_a_rename_is_skipped_whichever_planner_made_it(home):
    file = home.skill("style")
    tree = home.write({".claude/CLAUDE.md": f"@~/{SKILLS}/style/SKILL.md"}).tree()
    outcome = change(session_of(home), lambda _: Plan("Rename", moves=(Move(str(file), f"{file}.old"),)))
    assert (outcome.number, outcome.succeeded, home.tree()) == (None, False, tree)
    assert "~/.claude/CLAUDE.md" in outcome.plan.skipped[0].reason


def test_an_undo_keeps_a_link_that_a_hook_has_come_to_need(home):
    need("symbolic links")
    named(home.settings(), "setup", ".codex/skills")
    home.run("link", "setup", "--agent", "claude-code")
    result = home.settings(**hook(f"cat ~/{SKILLS}/setup/SKILL.md")).run("undo")
    assert (result.exit_code, "The link stays" in result.stderr, home.names()) == (1, True, ["setup"])


@pytest.mark.parametrize("kind", [*ARMED, "nothing"])
def test_a_link_says_what_it_brings_alive(home, kind):
    need("symbolic links")
    home.settings().skill("setup", root=".codex/skills", **ARMED.get(kind, {"extra": "name: setup\n"}))
    plan = home.json("link", "setup", "--agent", "claude-code", "--dry-run")
    assert plan["links"]
    assert (ALIVE in " ".join(plan["notes"])) == (kind in ARMED)


def test_a_switch_says_what_it_brings_alive_and_whose_place_it_takes(home):
    home.skill("setup", root=f"{PROJECT}/{SKILLS}", **ARMED["tool"])
    personal = home.skill("setup", extra="name: setup\n")
    assert ALIVE in home.run("disable", personal).stdout  # the project's copy was shadowed
    said = home.run("undo").stdout
    assert (ALIVE in said, f"takes the place of ~/{PROJECT}/{SKILLS}/setup" in said) == (False, True)


def test_a_switch_says_what_it_brings_alive_in_another_project(home):
    home.know("work/other").skill("setup", root=f"work/other/{SKILLS}", **ARMED["hook"])
    home.skill("setup", extra="name: setup\n")
    warnings = [note for note in home.json("disable", "setup", "--dry-run")["notes"] if ALIVE in note]
    assert [warning.endswith("in ~/work/other.") for warning in warnings] == [True]


def test_an_edit_of_what_was_in_force_already_wakes_nothing(home):
    home.skill("setup", **ARMED["tool"])
    assert home.json("describe", "setup", "New")["notes"] == []


def test_a_second_way_to_a_repaired_file_is_not_reported_as_shadowed(home):
    need("symbolic links")
    home.settings().write(
        {
            ".copilot/settings.json": "{}",
            f"{PROJECT}/{SKILLS}": {"link": "../.agents/skills"},
            f"{PROJECT}/.agents/skills/glaze/SKILL.md": '---\nname: glaze\ndescription: "Glazes\npots."\n---\nSo.\n',
        }
    )
    result = home.run("repair", "glaze")
    assert (result.exit_code, "shadowed" in result.stdout, home.names(agent="copilot")) == (0, False, ["glaze"])


@pytest.mark.parametrize(
    ("file", "command"),
    [
        (f"{SKILLS}/dry/SKILL.md", ["describe", "dry", "New"]),
        (f"{SKILLS}/dry/SKILL.md", ["repair", "dry"]),
        (".claude/settings.json", ["disable", "dry", "--to", "name-only"]),
    ],
)
@pytest.mark.parametrize("linked", [True, False])
def test_a_write_that_reaches_a_hard_linked_copy_says_so(home, file, command, linked):
    home.settings().write({f"{SKILLS}/dry/SKILL.md": "---\ndescription: Dries #1 socks\n---\n"})
    if linked:
        (home / "copy").hardlink_to(home / file)
    warning = f"~/{file} is a hard link, so this also changes 1 other copy of it."
    assert home.run(*command).stdout.count(warning) == linked
    assert home.run("undo").stdout.count(warning) == linked


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_command_warns_before_it_writes(home, monkeypatch, options):
    def fail(*_):
        raise KeyboardInterrupt

    (home / "copy").hardlink_to(home.skill("dry"))
    monkeypatch.setattr(changing, "apply_plan", fail)
    result = home.run("describe", "dry", "New", *options)
    assert "hard link" in (result.stderr if options else result.stdout)
    assert "done" not in result.output


def test_steps_that_were_agreed_to_without_their_warning_are_shown_again(home):
    need("symbolic links")
    folder = home.settings().skill("setup", root="store", **ARMED["tool"]).parent
    plan = Plan("Link", links=(Link(str(home / SKILLS / "setup"), str(folder)),))
    shown = change(session_of(home), lambda _: plan, Consent(shown=plan.fingerprint))
    assert (shown.number, ALIVE in shown.plan.cautions[0], home.names()) == (None, True, [])
    assert change(session_of(home), lambda _: plan, Consent(shown=shown.plan.fingerprint)).number
    assert home.names() == ["setup"]


def mount(monkeypatch, home, folder):
    """Lists a folder in the system's table of mounts, as a bind mount or a container's volume is."""
    escaped = str(home / folder).replace("\\", "\\134").replace(" ", "\\040")
    table = home / ".local/mountinfo"
    table.parent.mkdir(exist_ok=True)
    table.write_text(f"36 35 98:0 /volume {escaped} rw - ext4 /dev/root rw\n")
    monkeypatch.setattr(mounts, "MOUNT_TABLE", str(table))


@pytest.mark.parametrize(
    ("folder", "moves"),
    [(SKILLS, False), (f"{SKILLS}/my socks", False), (f"{SKILLS}-disabled", False), (".claude", True)],
)
def test_a_skill_on_another_mount_than_the_disabled_folder_goes_off_by_a_setting(home, monkeypatch, folder, moves):
    home.settings().skill("my socks")
    mount(monkeypatch, home, folder)
    result = home.json("disable", "my socks")
    assert (result["applied"], bool(result["moves"]), bool(result["edits"])) == (True, moves, not moves)
    assert home.names() == []


def test_a_skill_that_cannot_return_across_mounts_gets_no_plan(home, monkeypatch):
    home.skill("socks", root=f"{SKILLS}-disabled")
    mount(monkeypatch, home, SKILLS)
    result = home.run("enable", "socks", "--dry-run")
    assert (result.exit_code, "another file system" in result.stderr) == (1, True)


def test_every_plugin_that_goes_off_whole_is_named(home):
    names = [f"kit{number}" for number in range(12)]
    for name in names:
        home.plugin(name, {"only": "The only one"})
    notes = " ".join(home.json("disable", *(f"{name}:only" for name in names), "--dry-run")["notes"])
    assert [name for name in names if f"{name}@shop" not in notes] == []


@pytest.mark.parametrize("written_over", [True, False])
def test_edits_of_a_stored_file_are_read_back(home, monkeypatch, written_over):
    def apply(*arguments):
        applied = apply_plan(*arguments)
        if written_over:
            file.write_text('{"version": 1, "items": ["a"]}')
        return applied

    session = session_of(home)
    file = session.shelf.folder / "items.json"
    edits = (RecordEdit(str(file), "items", None, "a", "Add a"), RecordEdit(str(file), "items", "a", "b", "Make it b"))
    monkeypatch.setattr(changing, "apply_plan", apply)
    outcome = change(session, lambda _: Plan("Edit", records=edits))
    assert (outcome.plan.records, bool(outcome.number), bool(outcome.missed)) == (edits, True, written_over)
