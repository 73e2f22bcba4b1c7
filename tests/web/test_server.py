import socket
import threading
import time

from skillshelf.actions.serving import load_token
from skillshelf.model.choices import Choice
from skillshelf.web.server import dashboard


def test_stopping_during_a_slow_page_prints_no_traceback(home, capfd):
    shelf, started = home.settings().shelf(), threading.Event()

    def slow():
        started.set()
        time.sleep(2)

    with socket.create_server(("127.0.0.1", 0)) as listener, dashboard(shelf, Choice()) as server:
        server.config.app.get("/slow")(slow)
        server.config.timeout_graceful_shutdown = 0.01
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        with socket.create_connection(listener.getsockname()) as client:
            client.sendall(
                f"GET /{load_token(shelf.database.folder)}/slow HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode()
            )
            was_started = started.wait(30)
            server.should_exit = True
            thread.join()
    assert (was_started, capfd.readouterr().err) == (True, "")
