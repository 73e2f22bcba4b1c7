"""A taken port, a second instance and Ctrl-C each get a clear outcome."""

import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

from lacking import WINDOWS, need
from skillshelf.web import listening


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
