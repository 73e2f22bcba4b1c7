"""What the pages show while the first scan runs."""

import threading

from skillshelf.actions import serving as first_scan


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
