import gc
import weakref

import pytest

from skillshelf.model.choices import Choice
from skillshelf.web.pages import frame
from skillshelf.web.server import collect_old_garbage_soon

YOUNGEST = 100_000


@pytest.fixture
def rare_collections():
    thresholds = gc.get_threshold()
    gc.collect()
    gc.set_threshold(YOUNGEST, 20, 20)
    yield
    gc.set_threshold(*thresholds)


@pytest.mark.parametrize("as_the_server_does", [True, False])
def test_a_page_drawn_during_a_collection_does_not_keep_its_inventory(
    home, client, monkeypatch, rare_collections, as_the_server_does
):
    def collecting_header(page):
        gc.collect(0)
        return frame.header_section(page)

    home.skill("socks")
    shelf = client.app.state.shelf
    client.get("/skills")  # so that its templates are compiled
    gc.collect()
    shelf.invalidate()
    if as_the_server_does:
        collect_old_garbage_soon()
    with monkeypatch.context() as patch:
        patch.setitem(client.app.state.sections, "header", [("parts/header.html", collecting_header)])
        client.get("/skills")
    outdated = weakref.ref(shelf.view(Choice()).inventory)
    shelf.invalidate()
    client.get("/skills")

    _ = [[] for _ in range(5 * YOUNGEST)]
    assert (outdated() is None) == as_the_server_does
