"""The fixes for one skill that simulation shows to work, the least disruptive first."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.analysis.findings.facts import FACTS
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.search.lookup import resolve
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ACTIVE, ENABLED, WITH_TEXT, State, is_switchable
from skillshelf.model.plan import Plan, Target
from skillshelf.model.wording import count, some
from skillshelf.plans.edits.descriptions import plan_description, written_description
from skillshelf.plans.edits.guards import file_after
from skillshelf.plans.edits.linking import plan_links
from skillshelf.plans.edits.repairs import plan_repair
from skillshelf.plans.fit.goal import Goal, states
from skillshelf.plans.fit.packs import coverage, listed_packs
from skillshelf.plans.fit.planner import find_fit, headroom
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import Budget, SwitchRequest

_SHORTEST = 60  # characters; less cannot say what a skill does and when
_TRIES = 3  # simulations for each kind of fix
_NAMED = 3
_HELD_BACK = (State.OFF, State.NOT_LOADED, State.MANUAL_ONLY, State.NAME_ONLY)


class Remedy(StrEnum):
    """The values are what `why --json` prints."""

    ON = "on"
    REPAIR = "repair"
    LINK = "link"
    RIVAL = "rival"
    USE = "use"
    SHORTEN = "shorten"
    COPY = "copy"
    PACK = "pack"
    USE_AND_BUDGET = "use-and-budget"
    BUDGET = "budget"


class Fix(NamedTuple):
    kind: Remedy
    action: str  # a sentence on what to do
    price: str  # sentences on what else follows
    plan: Plan | None = None  # None where skillshelf has nothing to write
    command: Sequence[str] = ()  # the words after the program's name
    limit: int | None = None  # the length that a description may have

    @property
    def steps(self) -> int:
        return 1 + (self.kind is Remedy.USE_AND_BUDGET)


def fixes_for(view: View, skill: Skill, pins: Collection[Skill] = ()) -> Iterator[Fix]:
    """Each is simulated only when it is asked for. None makes room by costing a pin its description."""
    if not view.catalog.known or view.agent not in view.inventory.present or skill.file not in view.inventory.by_file:
        return
    fixer, entry = _Fixer(view, skill, pins), view.catalog.by_file.get(skill.file)
    ways: list[Callable[[], Fix | None]] = [fixer.switch_on, fixer.repair]
    if entry is None:
        ways += [fixer.link, fixer.rival]
    elif entry.state is State.DROPPED or entry.cost < entry.full_cost:
        room = _Room(view, skill, pins, entry)
        ways = [room.use, room.shorten, room.copy, room.pack, room.use_and_budget, room.budget, fixer.repair]
    for way in ways:
        with suppress(RefusalError):
            if fix := way():
                yield fix


class _Fixer:
    def __init__(self, view: View, skill: Skill, pins: Collection[Skill]) -> None:
        self.view, self.skill, self.agent = view, skill, view.agent.id
        self.placement = skill.placement(self.agent)
        self.name = (self.placement or skill).name
        self.pins = {pin.file for pin in pins if view.state(pin) is State.DESCRIBED}

    def typed(self, skill: Skill) -> str:
        """What a command takes for it: its name, unless that would mean another skill."""
        with suppress(RefusalError):
            if resolve(self.view.inventory, skill.name, self.agent) is skill:
                return skill.name
        return skill.file if skill.has_file else skill.name

    def switch_on(self) -> Fix | None:
        """Its own switch or its plugin's; for this project alone if that is where it is held back."""
        inventory, placement = self.view.inventory, self.placement
        if not placement or placement.state not in _HELD_BACK or not is_switchable(placement):
            return None
        plugin = inventory.switches(self.agent).plugins.get(placement.source.plugin)
        if plugin and not plugin.on:
            request, words = SwitchRequest(plugin, Target.ON, self.agent), ["--plugin", plugin.name]
            action = f"Switch on its plugin, {plugin.name}."
        else:
            request = SwitchRequest(self.skill, Target.BACK_ON, None if placement.parked else self.agent)
            words, action = [self.typed(self.skill)], "Switch it on."
        words += ["--agent", self.agent] if request.agent else []
        for here in (False, True):
            plan = plan_switches(inventory, [request._replace(here=here)])
            if not plan.is_empty and self._state_after(plan) is not self.view.state(self.skill):
                return self._loading(Fix(Remedy.ON, action, "", plan, ("enable", *words, *["--here"] * here)))
        return None

    def repair(self) -> Fix | None:
        placement = self.placement
        if not placement or (placement.state in ENABLED and not misreading(self.view.inventory, placement)):
            return None
        plan = plan_repair(self.view.inventory, [self.skill])
        action = f"Repair its file: {''.join(plan.notes).removeprefix(f'{self.skill.name}: ')}"
        return self._loading(Fix(Remedy.REPAIR, action, "", plan, ("repair", self.typed(self.skill))))

    def link(self) -> Fix | None:
        plan = plan_links(self.view.inventory, [self.skill], self.agent)
        action = "".join(f"{link.sentence(self.view.inventory.workspace.shorten)}." for link in plan.links)
        return self._loading(Fix(Remedy.LINK, action, "", plan, ("link", self.typed(self.skill))))

    def rival(self) -> Fix | None:
        if not self.placement or self.placement.state is not State.SHADOWED:
            return None
        inventory = self.view.inventory
        winners = (p for p in self.view.setup.placements if p.state in ACTIVE)
        if not (winner := next((p for p in winners if p.name == self.name and p.file != self.skill.file), None)):
            return None
        rival = inventory.by_file[winner.file]
        plan = plan_switches(inventory, [SwitchRequest(rival, Target.OFF, self.agent)])
        if plan.is_empty or self._state_after(plan) in (State.SHADOWED, State.OFF):
            return None
        action = f"Switch off its rival, {inventory.workspace.shorten(winner.path) or 'the built-in one'}."
        return self._loading(Fix(Remedy.RIVAL, action, "", plan, ("disable", self.typed(rival), "--agent", self.agent)))

    def _state_after(self, plan: Plan) -> State:
        after = self.view.after(plan)
        skill = after.inventory.by_file.get(file_after(plan, self.skill.file), self.skill)
        return states(after, [skill])[skill]

    def _loading(self, fix: Fix) -> Fix | None:
        """For a fix that gets the skill read, after which it may still lack room."""
        if not fix.plan or fix.plan.is_empty or (state := self._state_after(fix.plan)) not in ENABLED:
            return None
        return fix._replace(price=" ".join([f"It is then {state}.", *fix.plan.cautions]))


class _Room(_Fixer):
    """For a skill that is listed, and cut for the budget."""

    def __init__(self, view: View, skill: Skill, pins: Collection[Skill], entry: Entry) -> None:
        super().__init__(view, skill, pins)
        self.entry = entry

    def _losers(self, after: Catalog) -> str | None:
        """A sentence on who pays; None unless the skill is described in this catalog, with every pin that was."""
        if any((e := after.by_file.get(f)) is None or e.state is not State.DESCRIBED for f in self._wanted):
            return None
        had = (entry for entry in self.view.catalog.own if entry.state in WITH_TEXT)
        lost = [
            e.placement.name for e in had if (now := after.by_file.get(e.placement.file)) and now.state not in WITH_TEXT
        ]
        if not lost:
            return "No other skill loses its description."
        return f"{some(lost, _NAMED)} would lose {'their descriptions' if lost[1:] else 'its description'}."

    @property
    def _wanted(self) -> set[str]:
        return {self.skill.file, *self.pins}

    def _after_use(self, view: View) -> Catalog:
        """Only in memory: the agent's own counts are never written."""
        now, file = view.inventory.now, self.skill.file
        used = (p._replace(uses=p.uses + 1, last_used=now) if p.file == file else p for p in view.setup.placements)
        return replace(view.setup, placements=tuple(used)).catalog(view.window, now)

    def _can_be_typed(self) -> bool:
        disk = self.view.inventory.disk
        try:
            return not self.skill.has_file or "user-invocable" not in disk.read(self.skill.file, FACTS).fields
        except UnreadableError:
            return False

    def use(self) -> Fix | None:
        if not self._can_be_typed() or not (price := self._losers(self._after_use(self.view))):
            return None
        action = f"Use it once: type /{self.name} in {self.view.agent.title}, which gives room by recent use."
        return Fix(Remedy.USE, action, f"It is described from the next conversation on. {price}")

    def shorten(self) -> Fix | None:
        view, entry = self.view, self.entry
        first = {
            other.placement.file for other in view.agent.checks.served_before(view.catalog, entry, view.inventory.now)
        }
        later = sum(
            e.cost - e.bare_cost for e in view.catalog.entries if e.placement.file not in first and not e.protected
        )
        room = (view.window.budget or 0) - view.catalog.used + later
        text = written_description(view.inventory.disk, self.skill)
        # A first guess, in characters. What an agent adds to the description stays.
        share = room / max(1, entry.full_cost - entry.bare_cost)
        fitting = len(entry.sent_text) or int(share * len(entry.placement.text))
        limit = min(len(text) - 1, fitting - max(0, len(entry.placement.description) - len(text)))
        for length in (n for n in (limit, limit - 10, limit * 3 // 4) if n >= _SHORTEST):
            plan = plan_description(view.inventory, self.skill, text[:length])
            if price := self._losers(view.after(plan).catalog):
                action = f"Shorten its description from {len(text):,} to {count(length, 'character')}."
                command = ("describe", self.typed(self.skill), "SHORTER TEXT")
                return Fix(Remedy.SHORTEN, action, " ".join([price, *plan.cautions]), None, command, length)
        return None

    def _first_that_works(self, options: Iterable[tuple[Sequence[Skill], Sequence[SwitchRequest], Fix]]) -> Fix | None:
        """Each option has the skills that leave. The quick model picks those that are worth a simulation."""
        view = self.view
        if not (build := view.agent.fit_model):
            return None
        model = build(view.setup, view.catalog, self._wanted, view.inventory.now)

        def helps(skills: Sequence[Skill]) -> bool:
            for skill in skills:
                model.put(skill.file, Target.OFF)
            fits = model.fits(view.window.budget or 0)
            for skill in skills:
                model.put(skill.file, Target.ON)
            return fits

        spare = (option for option in options if self._wanted.isdisjoint(skill.file for skill in option[0]))
        for _, requests, fix in islice((option for option in spare if helps(option[0])), _TRIES):
            plan = plan_switches(view.inventory, requests)
            if not plan.skipped and (price := self._losers(view.after(plan).catalog)):
                return fix._replace(plan=plan, price=" ".join([fix.price, price, *plan.cautions]))
        return None

    def copy(self) -> Fix | None:
        entries = self.view.catalog.by_file

        def option(spare: Skill, kept: Skill) -> tuple[Sequence[Skill], Sequence[SwitchRequest], Fix]:
            goes, stays = (entries[skill.file].placement for skill in (spare, kept))
            action = f"Switch off the spare copy {goes.name} ({goes.source.label})."
            price = f"{stays.name} ({stays.source.label}) is the same, and stays."
            fix = Fix(Remedy.COPY, action, price, None, ("disable", self.typed(spare), "--agent", self.agent))
            return [spare], [SwitchRequest(spare, Target.OFF, self.agent)], fix

        copies = (copy for copy in find_duplicates(self.view).identical if copy.exact)
        listed = (copy for copy in copies if copy.skill.file in entries and copy.kept.file in entries)
        return self._first_that_works(option(copy.skill, copy.kept) for copy in listed)

    def pack(self) -> Fix | None:
        if not (logs := coverage(self.view)).enough:
            return None
        options = []
        for pack in sorted((p for p in listed_packs(self.view) if not p.uses), key=lambda pack: len(pack.skills)):
            action = f"Switch off {pack.name}, which shows no use."
            price = f"You give up {', '.join([count(len(pack.skills), 'skill'), *pack.extras])}. {logs.sentence}"
            words = ["--plugin", pack.name] if pack.plugin else map(self.typed, pack.skills)
            fix = Fix(Remedy.PACK, action, price, None, ("disable", *words, "--agent", self.agent))
            options.append((pack.skills, pack.off(self.agent), fix))
        return self._first_that_works(options)

    def use_and_budget(self) -> Fix | None:
        """A used skill is served early, so it needs far less of a raise than one at the back of the queue."""
        view = self.view
        if not self._can_be_typed() or not view.agent.fit_model or self._losers(self._after_use(view)):
            return None
        needs = [
            view.agent.fit_model(view.setup, catalog, self._wanted, view.inventory.now).enough
            for catalog in (self._after_use(view), view.catalog)
        ]
        if (amount := needs[0] + headroom(view)) >= needs[1] or amount <= (view.window.budget or 0):
            return None
        plan = plan_switches(view.inventory, [], Budget(self.agent, view.window, amount, False))
        after = view.after(plan)
        plan = replace(plan, title=self._raising(after))
        if not self._losers(self._after_use(after)):
            return None
        action = f"Type /{self.name} once in {view.agent.title}, and then {plan.title.lower()}."
        return Fix(Remedy.USE_AND_BUDGET, action, _token_price(view, after), plan, self._raising_command)

    def budget(self) -> Fix | None:
        inventory = self.view.inventory
        goal = Goal(tuple(inventory.by_file[file] for file in sorted(self._wanted)), pinned=True)
        fit = find_fit(self.view, goal, raise_budget=True, switching=False)
        if not fit.reached or not fit.budget:
            return None
        after = self.view.after(fit.plan)
        plan = replace(fit.plan, title=self._raising(after))
        return Fix(Remedy.BUDGET, f"{plan.title}.", _token_price(self.view, after), plan, self._raising_command)

    @property
    def _raising_command(self) -> Sequence[str]:
        skills = (self.view.inventory.by_file[file] for file in sorted(self._wanted))
        return (
            "fit",
            *(word for skill in skills for word in ("--keep", self.typed(skill))),
            "--raise-budget",
            "--apply",
        )

    def _raising(self, after: View) -> str:
        return f"Raise the budget from {self.view.window.budget:,} to {after.window.budget:,} {after.window.unit}"


def _token_price(before: View, after: View) -> str:
    """In each window, as the setting holds for all of them."""
    prices = [
        f"{new.estimated_tokens - old.estimated_tokens:,}" + (f" at {new.window.label}" if new.window.tokens else "")
        for old, new in zip(before.catalogs, after.catalogs, strict=True)
    ]
    return f"Every request then carries more tokens: an estimated {' and '.join(prices)}."
