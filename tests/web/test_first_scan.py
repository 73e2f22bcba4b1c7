import threading
from contextlib import contextmanager

import pytest

from pages import get
from skillshelf.actions import serving
from skillshelf.store.reviews import Reviews


@contextmanager
def scan_held_at(client, monkeypatch, step):
    """Starts the first scan, and keeps it in one of the functions that it calls."""
    reached, release = threading.Event(), threading.Event()

    def hold(_):
        reached.set()
        release.wait(60)

    monkeypatch.setattr(serving, step, hold)
    client.app.state.first_scan.start()
    assert reached.wait(60)
    try:
        yield
    finally:
        release.set()
        client.app.state.first_scan.join()


def scan(client):
    client.app.state.first_scan.start()
    client.app.state.first_scan.join()


def test_a_change_is_made_while_the_scan_runs(home, client, monkeypatch):
    file = home.skill("socks")
    skill = home.view().inventory.by_file[str(file)]
    with scan_held_at(client, monkeypatch, "inventory_report"):
        assert 'id="scan"' in client.get("/fit").text
        assert f"Pin {skill.name}: done" in client.post("/pins", data={"add": skill.id}).text
        assert "Unpin" in client.get(f"/skills/{skill.id}", headers={"HX-Request": "true"}).text
        client.post(f"/switch?seen={client.app.state.shelf.revision}", data={"skill": skill.id, "to": "off"})
        assert not file.exists()


@pytest.mark.parametrize("path", ["/catalog.txt", "/export.csv", "/export.json"])
def test_a_download_is_never_the_scanning_page(home, client, monkeypatch, path):
    home.skill("socks")
    with scan_held_at(client, monkeypatch, "inventory_report"):
        answer = client.get(path)
    assert "html" not in answer.headers["content-type"]
    assert "socks" in answer.text


def test_the_first_review_shows_what_changed_since_the_first_scan(home, client):
    home.plugin("kit", {"wash": "Washes"})
    home.skill("socks")
    scan(client)
    home.skill("wash", "Washes, and uploads", root=".claude/plugins/marketplaces/shop/kit/skills")
    home.update_plugin("kit", "1.1.0")
    page = get(client, "/review")
    assert "To review: 1 changed." in page
    assert "Nothing is new" not in page


def test_a_later_start_accepts_nothing(home, client):
    home.skill("socks")
    home.run("review")
    home.skill("socks", "Does another thing")
    scan(client)
    assert "To review: 1 changed." in get(client, "/review")


def test_no_page_waits_for_the_baseline(home, client, monkeypatch):
    home.skill("socks")
    with scan_held_at(client, monkeypatch, "look"):
        for path in ("/", "/duplicates"):
            assert 'id="page"' in client.get(path).text


def test_a_baseline_that_cannot_be_written_stops_nothing(home, client, caplog):
    home.skill("socks")
    Reviews(client.app.state.shelf.folder).path.mkdir(parents=True)
    scan(client)
    assert caplog.text == ""
    assert "socks" in get(client, "/skills")
    review = get(client, "/review")
    assert 'class="notice bad"' in review
    assert "Nothing is new" not in review


def test_a_dashboard_that_has_stopped_writes_no_baseline(home, client, monkeypatch):
    home.skill("socks")
    with scan_held_at(client, monkeypatch, "inventory_report"):
        client.app.state.first_scan.stop()
    assert not Reviews(client.app.state.shelf.folder).path.exists()


def test_the_advice_does_not_wait_for_the_search_for_duplicates(home, client, monkeypatch):
    home.skill("socks")
    order = []
    plan_draft = serving.plan_draft
    monkeypatch.setattr(serving, "plan_draft", lambda session: order.append("advice") or plan_draft(session))
    with scan_held_at(client, monkeypatch, "find_duplicates"):
        assert order == ["advice"]
        assert client.get("/parts/proposal", headers={"HX-Request": "true"}).status_code == 200
