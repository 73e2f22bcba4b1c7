"""The few changes that would help most, each with its simulated effect."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import State
from skillshelf.model.plan import Target
from skillshelf.model.wording import count
from skillshelf.plans.effect import Effect, effect
from skillshelf.plans.fit.goal import states
from skillshelf.plans.fit.packs import coverage
from skillshelf.plans.fit.planner import Fit
from skillshelf.plans.fit.steps import step_groups
from skillshelf.plans.fit.wording import consequences
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest, supported_targets

_SHOWN = 3
_WORTHWHILE = 0.05  # of the descriptions that are cut; to bring back fewer is not worth a suggestion


class Suggestion(NamedTuple):
    id: str
    title: str
    requests: Sequence[SwitchRequest] = ()  # all to one target; none where the action is one of the Fit page's ways
    gain: str = ""  # for the goal
    consequences: str = ""


def suggestions(view: View, fit: Fit, raised: Fit | None) -> list[Suggestion]:
    """The planner's ways first; then what describes most of the goal, then most skills, then saves most."""
    before, goal = view.catalog, fit.goal
    had = sum(state is State.DESCRIBED for state in states(view, goal.skills).values())
    worthwhile = max(1, (len(before.own) - before.whole) * _WORTHWHILE)
    scored: list[tuple[tuple[int, int, int], Suggestion]] = []

    def offer(action: Suggestion, after: Catalog, described: int, change: Effect) -> None:
        gained = sum(
            (entry.state is State.DESCRIBED) - (earlier.state is State.DESCRIBED)
            for entry in after.own
            if (earlier := before.by_file.get(entry.placement.file))
        )
        saved = before.needed - after.needed
        if described > had or (described == had and (gained >= worthwhile or 0 < before.shortfall <= saved)):
            gain = f"Describes {described:,} of your {goal.label}, up from {had:,}." if described > had else ""
            score = (-described, -gained, -saved) if action.requests else (-described - 1, 0, 0)
            scored.append((score, action._replace(gain=gain, consequences=consequences(view, change))))

    if fit.steps and (goal.pinned or coverage(view).enough):  # else the clean-up asks what matters
        title = f"Make room for your {goal.label}, in {count(len(step_groups(fit.steps)), 'decision')}"
        offer(Suggestion("plan", title), fit.catalog, fit.described, fit.effect)
    if raised and raised.reached:
        title = f"Raise the budget to {raised.catalog.window.budget:,} {view.window.unit}"
        offer(Suggestion("budget", title), raised.catalog, raised.described, raised.effect)
    for action in _tidying(view, fit):
        try:
            after = view.after(plan_switches(view.inventory, action.requests))
        except RefusalError:
            continue
        described = sum(state is State.DESCRIBED for state in states(after, goal.skills).values())
        offer(action, after.catalog, described, effect(view, after))
    return [action for _, action in sorted(scored, key=lambda pair: pair[0])[:_SHOWN]]


def _tidying(view: View, fit: Fit) -> Iterator[Suggestion]:
    inventory, agent, entries = view.inventory, view.agent.id, view.catalog.by_file
    wanted = set(fit.goal.skills)
    copies = [
        SwitchRequest(copy.skill, Target.OFF, agent)
        for copy in find_duplicates(view).identical
        if copy.exact and copy.frees and copy.skill not in wanted
    ]
    if copies:
        yield Suggestion("copies", f"Switch off {count(len(copies), 'spare copy', 'spare copies')}", copies)
    listed = [inventory.by_file[file] for file, entry in entries.items() if not entry.built_in]
    quiet = [skill for skill in listed if skill not in wanted and not view.usage.of(skill).uses]
    if len(quiet) == len(listed) or not coverage(view).enough or view.catalog.whole == len(view.catalog.own):
        return  # without a long record of uses nothing marks a skill as spare, and with nothing cut there is no need
    manual = [s for s in quiet if Target.MANUAL_ONLY in supported_targets(inventory, s, agent)]
    if manual:
        title = f"Make {count(len(manual), 'skill')} with no use seen manual only"
        yield Suggestion("manual", title, [SwitchRequest(skill, Target.MANUAL_ONLY, agent) for skill in manual])
    plugins = inventory.switches(agent).plugins
    busy = {p.source.plugin for s in inventory.skills if s in wanted or view.usage.of(s).uses for p in s.placements}
    sizes = Counter[str]()
    for entry in entries.values():
        if (key := entry.placement.source.plugin) in plugins and key not in busy:
            sizes[key] += entry.full_cost
    for key, _ in sizes.most_common(1):
        title = f"Switch off the plugin {key}, which shows no use"
        yield Suggestion("plugin", title, [SwitchRequest(plugins[key], Target.OFF, agent)])
