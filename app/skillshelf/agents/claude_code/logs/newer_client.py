"""Tells from a newer client's catalog whether it uses a settings file that the checked version would ignore."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from skillshelf.agents.claude_code.json_files import read_object
from skillshelf.agents.claude_code.loading import ClaudeSetup, load
from skillshelf.agents.claude_code.observations import Observations
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.agents.claude_code.settings_validity import faults_in
from skillshelf.model.logs import ChangedSince, SentCatalog

Faults = Mapping[str, Sequence[str]]  # by settings file


def accepted_faults(earlier: Faults, sent: SentCatalog, setup: ClaudeSetup, changed: ChangedSince) -> Faults:
    """Returns the faults that the client does not mind. `setup` is the one with nothing learned.

    A file counts as used unless the catalog is nearer to the preview without it.
    """
    accepted = dict(earlier)
    for file in setup.places.settings_files:
        if changed(file):
            continue  # the client saw another text
        accepted.pop(file, None)
        if file in setup.settings.layers:
            continue
        values = read_object(setup.disk, file, problems=[], is_settings=True)
        if not values:
            continue
        with_file = accepted | {file: list(faults_in(values))}
        if _distance(sent, accepting(setup, with_file)) <= _distance(sent, accepting(setup, accepted)):
            accepted = with_file
    return accepted


def accepting(setup: ClaudeSetup, faults: Faults) -> ClaudeSetup:
    """Returns the setup of a client that does not mind these faults, with nothing else learned."""
    if not faults:
        return setup
    learned = {AGENT_ID: Observations(accepted_faults=faults)}
    return load(setup.disk, replace(setup.workspace, learned=learned))


def _distance(sent: SentCatalog, setup: ClaudeSetup) -> tuple[int, int]:
    """Returns how many names only one side lists, and then how many entries have a text on only one side."""
    catalog = setup.catalog(setup.window(sent.model or None), sent.moment)
    predicted = {entry.placement.name: bool(entry.sent_text) for entry in catalog.sent}
    logged = {entry.name: bool(entry.text) for entry in sent.entries}
    own_names = {entry.placement.name for entry in catalog.own} & logged.keys()
    cut_differently = [name for name in own_names if predicted.get(name) != logged[name]]
    return len(predicted.keys() ^ logged.keys()), len(cut_differently)
