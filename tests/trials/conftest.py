import pytest

from scripted_agent import ScriptedAgents, laundry


@pytest.fixture
def agents(home, monkeypatch):
    return ScriptedAgents(laundry(home), monkeypatch)
