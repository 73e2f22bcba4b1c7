import pytest

from hooks import crowd, turn_on, wait_for_refreshes


@pytest.fixture
def home(home):
    yield home
    wait_for_refreshes(home)


@pytest.fixture
def routed(home):
    """A home whose catalog has only names, with the router on for Claude Code."""
    return turn_on(crowd(home))
