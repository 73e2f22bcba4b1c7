import contextlib
import os
import shutil
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlmodel import Session, SQLModel, select

from homes import skill_text
from lacking import need
from skillshelf.analysis.findings.report import inventory_report
from skillshelf.index.database import SCHEMA
from skillshelf.index.tables import Reading, engine_for, migrated_schema
from skillshelf.index.watcher import Watcher
from skillshelf.model.choices import Choice


def lines(shelf):
    return [entry.line for entry in shelf.view(Choice()).catalog.sent]


def settle():
    """A file written within the last clock tick is not trusted to be finished."""
    time.sleep(0.05)


@pytest.fixture
def engine(home):
    engine = engine_for(home.shelf().database.connect)
    yield engine
    engine.dispose()


def test_a_new_index_has_the_schema_that_the_tables_declare(engine):
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_the_migrations_build_the_schema_of_a_new_index():
    assert migrated_schema().splitlines() == SCHEMA.read_text("utf-8").splitlines()


def test_only_changed_files_are_read_again(home):
    need("change times")
    home.settings()
    for name in "abc":
        home.skill(name, "Old")
    settle()
    home.run("catalog")
    path = home / ".claude/skills/b/SKILL.md"
    times = path.stat()
    home.skill("b", "New")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # as `cp -p` and `rsync` leave it
    shelf = home.shelf()
    assert lines(shelf) == ["- a: Old", "- b: New", "- c: Old"]
    assert shelf.readings.files_read == {str(path)}


def test_the_revision_stands_while_nothing_changes(home):
    home.skill("a")
    settle()
    shelf = home.shelf()
    lines(shelf)
    revision = shelf.revision
    home.write({"notes.txt": "unrelated"})
    shelf.reconcile()
    assert shelf.revision == revision


def test_deleted_files_leave_the_index(home, engine):
    home.skill("kept")
    gone = home.skill("gone")
    settle()
    home.run("catalog")
    gone.unlink()
    shelf = home.shelf()
    shelf.readings.forget_deleted()
    with Session(engine) as session:
        assert [os.fsdecode(path).split(os.sep)[-2] for path in session.exec(select(Reading.path))] == ["kept"]


def test_a_name_that_is_not_utf8_hides_nothing(home, client):
    home.skill("fine")
    home.skill("caf\udce9")
    settle()
    assert len(home.json("list")["skills"]) == 2
    assert "fine" in client.get("/skills?show=all").text


@pytest.fixture
def watched(home):
    home.settings().skill("a", "A")
    home.skill("behind", "Behind", root="store")
    home.write({".claude/skills/link": {"link": "../../store/behind"}})
    shelf = home.shelf()
    watcher = Watcher(lambda: shelf.snapshot, shelf.reconcile, shelf.projects_aside)
    watcher.start()

    def expect(*expected):
        deadline = time.monotonic() + 20
        while lines(shelf) != list(expected) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert lines(shelf) == list(expected)

    expect("- a: A", "- link: Behind")
    yield expect
    watcher.stop()


def test_the_watcher_follows_skills_as_they_come_change_move_and_go(home, watched):
    home.skill("b", "B")
    watched("- a: A", "- b: B", "- link: Behind")
    home.skill("behind", "Edited", root="store")
    watched("- a: A", "- b: B", "- link: Edited")
    (home / ".claude/skills/a").rename(home / ".claude/skills/z")
    watched("- b: B", "- link: Edited", "- z: A")
    shutil.rmtree(home / ".claude/skills")
    watched()
    home.skill("again", "Again")
    watched("- again: Again")


def test_the_watcher_follows_new_roots_and_settings(home, watched):
    home.skill("p", "P", root="work/app/.claude/skills")
    watched("- a: A", "- link: Behind", "- p: P")
    home.write({"work/app/.claude/settings.local.json": {"json": {"skillOverrides": {"a": "name-only"}}}})
    watched("- a", "- link: Behind", "- p: P")


def test_a_rewrite_of_keys_that_do_not_matter_changes_no_revision(home):
    usage = {"a": {"usageCount": 1, "lastUsedAt": 1}}
    home.write({".claude.json": {"json": {"skillUsage": usage, "numStartups": 1}}}).skill("a")
    shelf = home.shelf()
    lines(shelf)
    revision = shelf.revision
    home.write({".claude.json": {"json": {"skillUsage": usage, "numStartups": 2}}})
    shelf.reconcile()
    assert shelf.revision == revision
    home.write({".claude.json": {"json": {"skillUsage": {}}}})
    shelf.reconcile()
    assert shelf.revision != revision


FOLDERS = [f"{root}/{name}" for root in (".claude/skills", ".claude/skills-disabled", "store") for name in "ab"]
FILES = [f"{folder}/{name}" for folder in FOLDERS for name in ("SKILL.md", "inner/SKILL.md", "notes.md")]
PATHS = st.sampled_from([".claude/skills", "store", *FOLDERS, *FILES])


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(["write", "remove", "rename", "link"]), PATHS, PATHS), min_size=4, max_size=12)
)
def test_whatever_happens_on_disk_a_reconciled_index_equals_a_new_one(new_home, steps):
    def seen(shelf):
        inventory = shelf.view(Choice()).inventory
        groups = inventory_report(inventory).groups
        return {s.file: s.placements for s in inventory.skills}, {f[:4] for group in groups for f in group.findings}

    with new_home() as home:
        for folder in FOLDERS[::2]:
            home.write({f"{folder}/SKILL.md": skill_text(folder, body="[Notes](notes.md)")})
        shelf = home.shelf()
        for number, (action, name, other) in enumerate(steps):
            seen(shelf)
            path = home / name
            with contextlib.suppress(OSError):
                if action in ("remove", "link"):
                    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
                if action == "link":
                    home.write({name: {"link": str(home / other)}})
                elif action == "rename":
                    path.rename(home / other)
                elif action == "write":
                    home.write({name if name in FILES else f"{name}/SKILL.md": skill_text(f"Step {number}")})
            shelf.reconcile()
            assert seen(shelf) == seen(home.shelf())


def test_a_burst_of_5000_events_leaves_the_index_right(home, watched):
    for number in range(2500):
        home.write({f".claude/skills/a/node_modules/m{number % 50}/{number}.js": ""})
        home.skill("b", f"Version {number}")
    watched("- a: A", "- b: Version 2499", "- link: Behind")


def test_a_catalog_from_a_warm_index_imports_none_of_the_slow_libraries(home, monkeypatch):
    home.skill("a", "A")
    settle()
    home.run("catalog")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = home.spawn("catalog")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "- a: A" in done.stdout
    assert imported & {"click", "alembic", "fastapi", "pydantic", "regex", "sqlalchemy", "yaml"} == {"click"}


@pytest.mark.parametrize("command", ["check", "list", "usage", "why a", "try a", "disable a"])
def test_only_a_migration_imports_the_database_libraries(home, monkeypatch, command):
    home.skill("a", "A")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = home.spawn(*command.split())
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert imported & {"click", "alembic", "sqlalchemy"} == {"click"}


def test_readings_of_an_earlier_version_are_not_used(home, engine):
    file = home.settings().skill("a", "New")
    settle()
    with Session(engine) as session:
        session.add(Reading(reader="claude-code fields", path=os.fsencode(file), stamp="1f 1:2:3:4", value='["Old"]'))
        session.commit()
    assert home.lines() == ["- a: New"]
