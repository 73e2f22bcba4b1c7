"""A bad index, a read-only folder, a taken port and Ctrl-C each get a clear outcome, and lose nothing."""

import json
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest

from lacking import WINDOWS, need
from skillshelf.actions import serving as first_scan
from skillshelf.web import listening

INDEX = ".local/share/skillshelf/index.sqlite3"


@pytest.fixture
def used_home(home):
    home.settings().skill("kept", "Kept")
    for number in range(40):
        home.skill(f"parked-{number}", "x" * 500, root=".claude/skills-disabled")
    home.skill("off")
    home.run("disable", "off")
    return home


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"not a database" * 100, lambda old: old[:10_000], lambda old: old[:8192] + bytes(len(old) - 8192)],
    ids=["overwritten", "cut short", "zeroed"],
)
def test_a_damaged_index_is_set_aside_and_rebuilt(used_home, damage):
    index = used_home / INDEX
    index.write_bytes(damaged := damage(index.read_bytes()))
    result = used_home.run("catalog")
    assert (result.stdout, "was damaged" in result.stderr) == ("- kept: Kept\n", True)
    assert [path.read_bytes() for path in index.parent.glob("damaged-*.sqlite3")] == [damaged]
    undone = used_home.run("undo")
    assert (undone.exit_code, undone.stderr) == (0, "")


def test_an_index_from_a_newer_version_is_left_alone(used_home):
    with closing(sqlite3.connect(used_home / INDEX)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (used_home / INDEX).read_bytes()
    result = used_home.run("catalog")
    assert (result.stdout, "a newer skillshelf wrote it" in result.stderr) == ("- kept: Kept\n", True)
    assert (used_home / INDEX).read_bytes() == before


def test_with_a_read_only_data_folder_looking_works_and_a_change_is_refused(used_home):
    folder = (used_home / INDEX).parent
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o500)
    before = used_home.tree()
    listed, refused = used_home.spawn("list", "--json"), used_home.spawn("disable", "kept")
    for path in paths:
        path.chmod(0o700)
    assert (len(json.loads(listed.stdout)["skills"]), "read-only" in listed.stderr) == (42, True)
    assert (refused.returncode, "Nothing was changed" in refused.stderr) == (1, True)
    assert used_home.tree() == before


def test_a_read_only_home_can_be_looked_at(home):
    home.settings().skill("kept", "Kept")
    home.path.chmod(0o500)
    done = home.spawn("catalog")
    home.path.chmod(0o700)
    assert (done.stdout, "Permission denied" in done.stderr) == ("- kept: Kept\n", True)


def test_a_port_that_another_program_has_is_refused_if_asked_for_and_else_passed_over(home, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = home.run("serve", "--port", port, "--no-browser")
        assert (result.exit_code, "another program is using it" in result.stderr) == (1, True)
        monkeypatch.setattr(listening, "DEFAULT_PORT", port)
        with listening.listening(tmp_path, "127.0.0.1", None) as listener:
            assert port < listener.getsockname()[1] < port + 10


@contextmanager
def running(home):
    command = [sys.executable, "-m", "skillshelf", *home.arguments("serve", "--port", 0, "--no-browser")]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A background job inherits it ignored.
        preexec_fn=None if WINDOWS else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            yield server, next(line.strip() for line in server.stdout if line.startswith("http"))
        finally:
            server.kill()


def test_a_second_instance_points_to_the_first(home):
    with running(home) as (_, link):
        result = home.run("serve", "--port", link.split(":")[2].partition("/")[0], "--no-browser")
    assert (result.exit_code, result.stdout.splitlines()[1]) == (0, link)
    assert "already running" in result.stdout


def test_ctrl_c_stops_it_quietly(home):
    need("POSIX signals")
    with running(home) as (server, _):
        server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=60), server.returncode) == (("Stopped.\n", ""), 0)


def test_pages_show_progress_until_the_first_scan_ends(home, client, monkeypatch):
    home.skill("socks")
    reached, release = threading.Event(), threading.Event()
    monkeypatch.setattr(first_scan, "find_duplicates", lambda _: reached.set() or release.wait(60))
    client.app.state.first_scan.start()
    reached.wait(60)
    assert "Step 2 of 3. 1 file read" in client.get("/duplicates").text
    assert "hx-refresh" in client.get("/scanning?step=1").headers
    assert 'id="verdict"' in client.get("/").text
    release.set()
    while "hx-refresh" not in client.get("/scanning").headers:
        pass
    assert "Step " not in client.get("/duplicates").text


def test_the_data_folder_stays_out_of_a_home_that_is_a_git_repository(home):
    subprocess.run(["git", "init", "-q", home.path], check=True)
    home.run("list")
    assert ".local" not in subprocess.check_output(["git", "-C", home.path, "status", "--short"], text=True)
