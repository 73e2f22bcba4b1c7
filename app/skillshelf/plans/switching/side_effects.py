"""Finds what a simulation switches that nobody asked for, and the requests that may have caused it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.projects import names_of
from skillshelf.model.disk import is_within, waypoints
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import Placement, SourceKind, State, is_switchable
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.request_steps import RequestSteps, StepsByRequest
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.plans.switching.simulation import Simulation, StateChange

# What ties a side effect to a request: a path, an agent with a skill's or a plugin's name, or an agent alone.
_Clue = Hashable


class SideEffect(NamedTuple):
    change: StateChange
    causes: Sequence[SwitchRequest]  # empty if no request can be blamed

    @property
    def is_harmless(self) -> bool:
        """Returns whether it only takes a shadowed namesake along, as a switch by name does.

        That is harmful only where one copy is to go off for every agent, so that the other can take its place.
        """
        placement = self.change.placement
        if placement.state is not State.SHADOWED:
            return False
        one_copy_goes_off = any(request.target is Target.OFF and not request.agent for request in self.causes)
        return not one_copy_goes_off or placement.source.kind is SourceKind.BUILT_IN


def side_effects(simulation: Simulation, steps: StepsByRequest) -> Iterator[SideEffect]:
    """Yields each state change of a skill that was not asked for, alone or with its plugin."""
    asked = {(request.subject.file, request.agent) for request in steps if isinstance(request.subject, Skill)}
    whole_plugins = [request.subject for request in steps if isinstance(request.subject, Plugin)]
    whole_plugins += dependent_plugins(simulation, steps)

    suspects = None  # made late, as most plans have no side effect
    for change in simulation.state_changes:
        if (change.file, None) in asked or (change.file, change.placement.agent) in asked:
            continue
        if any(_belongs_to(change.placement, plugin) for plugin in whole_plugins):
            continue
        if suspects is None:
            suspects = _requests_by_clue(steps)
        yield SideEffect(change, _causes(simulation, change, suspects))


def dependent_plugins(simulation: Simulation, steps: StepsByRequest) -> list[Plugin]:
    """Returns the plugins that go off or come on only because they depend on one whose switch is written."""
    written: list[Plugin] = []
    for request_steps in steps.values():
        written += request_steps.plugins
    written_keys = {plugin.key for plugin in written}
    related = names_of(simulation.before, written)
    changed = simulation.plugin_state_changes()
    return [plugin for plugin in changed if plugin.key not in written_keys and plugin.name in related]


def _belongs_to(placement: Placement, plugin: Plugin) -> bool:
    if placement.agent != plugin.agent:
        return False
    return placement.source.plugin == plugin.name or is_within(placement.path, plugin.folder)


def _causes(
    simulation: Simulation, change: StateChange, suspects: Mapping[_Clue, Sequence[SwitchRequest]]
) -> list[SwitchRequest]:
    """Returns the requests that the most telling kind of clue points to."""
    placement = change.placement
    inventory = simulation.after if change.rises else simulation.before  # the side that the placement is from
    clues_by_strength: list[Iterable[_Clue]] = [
        waypoints(inventory.disk, placement.path),
        [_name_clue(placement)],
        [_source_clue(placement)],
        [(placement.agent,)],
    ]
    for clues in clues_by_strength:
        requests: list[SwitchRequest] = []
        for clue in clues:
            requests += suspects.get(clue, ())
        if requests:
            return list(dict.fromkeys(requests))
    return []


def _requests_by_clue(steps: StepsByRequest) -> Mapping[_Clue, Sequence[SwitchRequest]]:
    found = defaultdict(list)
    for request, request_steps in steps.items():
        for clue in _clues_left_by(request, request_steps):
            found[clue].append(request)
    return found


def _clues_left_by(request: SwitchRequest, steps: RequestSteps) -> Iterator[_Clue]:
    """Yields the paths, names, plugins and agents that a request's steps touch."""
    for move in steps.moves:
        yield move.source
        yield move.destination
    for plugin in steps.plugins:
        yield (plugin.agent, plugin.name)
        yield (plugin.agent,)
    if not isinstance(request.subject, Skill):
        return
    for placement in request.subject.placements:
        if steps.edits and is_switchable(placement):
            yield _name_clue(placement)
            yield (placement.agent,)
        moves_in_plugin = placement.source.plugin and steps.moves
        sets_a_built_in = placement.source.kind is SourceKind.BUILT_IN and steps.edits
        if moves_in_plugin or sets_a_built_in:
            yield _source_clue(placement)


def _name_clue(placement: Placement) -> _Clue:
    return placement.agent, placement.name.casefold()


def _source_clue(placement: Placement) -> _Clue:
    return placement.agent, placement.source.plugin or placement.source.kind
