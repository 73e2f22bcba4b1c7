"""The fixes that make room for one skill that is listed, and cut for the budget."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.findings.facts import FACTS
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.fit_model import FitModel
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import WITH_TEXT, State
from skillshelf.model.plan import Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count, some
from skillshelf.plans.edits.descriptions import plan_description, written_description
from skillshelf.plans.fit.budget import cheapest_budget, headroom, highest_budget, plan_budget, token_price
from skillshelf.plans.fixes.fix import Fix, Remedy, typed_name
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest

_SHORTEST = 60  # characters; less cannot say what a skill does and when
_SIMULATIONS = 3  # for each kind of fix
_NAMED = 3


class _Removal(NamedTuple):
    """Something to switch off in order to make room."""

    leaving: Sequence[Skill]  # the skills that leave the catalog
    subjects: Sequence[Skill | Plugin]
    fix: Fix  # without its plan


class RoomFixes:
    """Each method returns its fix, or None if that does not apply or does not work."""

    def __init__(self, view: View, skill: Skill, entry: Entry) -> None:
        self._view = view
        self._agent = view.agent.id
        self._skill = skill
        self._entry = entry
        described_pins = {pin.file for pin in view.pinned_skills if view.state(pin) is State.DESCRIBED}
        self._wanted = {skill.file, *described_pins}  # the files that must be described afterwards

    def use(self) -> Fix | None:
        """Has the user type the skill's name, in an agent that gives room by recent use."""
        if not self._can_be_typed():
            return None
        catalog = self._after_one_use(self._view)
        if not self._describes_all(catalog):
            return None
        name = self._entry.placement.name
        action = f"Use it once: type /{name} in {self._view.agent.title}, which gives room by recent use."
        return Fix(Remedy.USE, action, f"It is described from the next conversation on. {self._who_pays(catalog)}")

    def shorten(self) -> Fix | None:
        view = self._view
        text = written_description(view.inventory.disk, self._skill)
        guess = self._length_that_may_fit(text)
        for length in (guess, guess - 10, guess * 3 // 4):
            if length < _SHORTEST:
                continue
            plan = plan_description(view.inventory, self._skill, text[:length])
            catalog = view.after(plan).catalog
            if self._describes_all(catalog):
                return Fix(
                    kind=Remedy.SHORTEN,
                    action=f"Shorten its description from {len(text):,} to {count(length, 'character')}.",
                    price=" ".join([self._who_pays(catalog), *plan.cautions]),
                    command=["describe", typed_name(view, self._skill), "SHORTER TEXT"],
                    limit=length,
                )
        return None

    def _length_that_may_fit(self, written: str) -> int:
        """Returns a first guess, in characters, from the room that is left when the skill's turn comes."""
        view = self._view
        entry = self._entry
        served_first = view.agent.checks.served_before(view.catalog, entry, view.inventory.now)
        served_files = {other.placement.file for other in served_first}
        room = (view.window.budget or 0) - view.catalog.used
        for other in view.catalog.entries:
            if other.placement.file not in served_files and not other.protected:
                room += other.cost - other.bare_cost

        share_that_fits = room / max(1, entry.full_cost - entry.bare_cost)
        fitting = len(entry.sent_text) or int(share_that_fits * len(entry.placement.text))
        added_by_agent = max(0, len(entry.placement.description) - len(written))
        return min(len(written) - 1, fitting - added_by_agent)

    def copy(self) -> Fix | None:
        """Switches off one spare copy."""
        if not self._one_entry_may_be_enough():
            return None  # which spares the search for duplicates, for which every skill is read
        entries = self._view.catalog.by_file
        removals = []
        for copy in advice_for(self._view).spare_copies:
            goes = entries[copy.skill.file].placement
            stays = entries[copy.kept.file].placement
            fix = Fix(
                kind=Remedy.COPY,
                action=f"Switch off the spare copy {goes.name} ({goes.source.label}).",
                price=f"{stays.name} ({stays.source.label}) is the same, and stays.",
            )
            removals.append(_Removal([copy.skill], [copy.skill], fix))
        return self._first_that_works(removals)

    def _one_entry_may_be_enough(self) -> bool:
        """Returns False if the catalog asks for too much even without its biggest entry."""
        catalog = self._view.catalog
        model = self._model(catalog)
        claims = [model.claim(file).least for file in catalog.by_file]
        unclaimed = min(0, catalog.overhead)  # an agent may send no line end after the last entry
        return sum(claims) - max(claims) + unclaimed <= (self._view.window.budget or 0)

    def pack(self) -> Fix | None:
        """Switches off the smallest unused pack that is enough."""
        advice = advice_for(self._view)
        needed = advice.needed_by_others([self._skill]) if advice.unused_packs else set()
        removals = []
        for pack in sorted(advice.unused_packs, key=lambda pack: len(pack.skills)):
            if needed.isdisjoint(pack.skills):
                action = f"Switch off {pack.name}, which shows no use."
                price = f"You give up {count(len(pack.skills), 'skill')}. {advice.coverage.sentence}"
                removals.append(_Removal(pack.skills, pack.subjects, Fix(Remedy.PACK, action, price)))
        return self._first_that_works(removals)

    def _first_that_works(self, removals: Iterable[_Removal]) -> Fix | None:
        """Simulates the first few that the quick model expects to help."""
        view = self._view
        model = self._model(view.catalog)
        promising = (removal for removal in removals if self._seems_to_help(model, removal.leaving))
        for removal in islice(promising, _SIMULATIONS):
            requests = [SwitchRequest(subject, Target.OFF, self._agent) for subject in removal.subjects]
            plan = plan_switches(view.inventory, requests)
            catalog = view.after(plan).catalog
            if plan.skipped or not self._describes_all(catalog):
                continue
            price = " ".join([removal.fix.price, self._who_pays(catalog), *plan.cautions])
            return removal.fix._replace(plan=plan, price=price, command=self._disabling(removal.subjects))
        return None

    def _seems_to_help(self, model: FitModel, leaving: Sequence[Skill]) -> bool:
        files = [skill.file for skill in leaving]
        if not self._wanted.isdisjoint(files):
            return False
        for file in files:
            model.put(file, Target.OFF)
        fits = model.fits(self._view.window.budget or 0)
        for file in files:
            model.put(file, Target.ON)
        return fits

    def _disabling(self, subjects: Sequence[Skill | Plugin]) -> list[str]:
        command = ["disable"]
        for subject in subjects:
            if isinstance(subject, Plugin):
                command += ["--plugin", subject.name]
            else:
                command.append(typed_name(self._view, subject))
        return [*command, "--agent", self._agent]

    def use_and_budget(self) -> Fix | None:
        """Raises the budget by less, as a skill that was just used is served early."""
        view = self._view
        if not self._can_be_typed():
            return None
        after_use = self._after_one_use(view)
        amount = self._model(after_use).enough + headroom(view)
        is_smaller_raise = (view.window.budget or 0) < amount < self._model(view.catalog).enough
        if self._describes_all(after_use) or not is_smaller_raise:
            return None
        plan, after = self._raised_to(amount)
        # The cheapest setting can give more than was asked for, and then the use adds nothing.
        if self._describes_all(after.catalog) or not self._describes_all(self._after_one_use(after)):
            return None
        name = self._entry.placement.name
        action = f"Type /{name} once in {view.agent.title}, and then {plan.title.lower()}."
        return Fix(Remedy.USE_AND_BUDGET, action, token_price(view, after), plan, self._raising_command(amount))

    def budget(self) -> Fix | None:
        view = self._view
        amount = highest_budget(view, self._model(view.catalog).enough + headroom(view), here=False)
        plan, after = self._raised_to(amount)
        if not self._describes_all(after.catalog):
            return None
        return Fix(Remedy.BUDGET, f"{plan.title}.", token_price(view, after), plan, self._raising_command(amount))

    def _raised_to(self, amount: int) -> tuple[Plan, View]:
        view = self._view
        plan = plan_budget(view, cheapest_budget(view, amount, here=False))
        after = view.after(plan)
        title = f"Raise the budget from {view.window.budget:,} to {after.window.budget:,} {after.window.unit}"
        return replace(plan, title=title), after

    def _raising_command(self, amount: int) -> list[str]:
        return ["fit", "--budget", str(amount), "--apply"]

    def _model(self, catalog: Catalog) -> FitModel:
        view = self._view
        if view.agent.fit_model is None:
            raise RefusalError(f"{view.agent.title} has no budget.")
        return view.agent.fit_model(view.setup, catalog, self._wanted, view.inventory.now)

    def _can_be_typed(self) -> bool:
        if not self._skill.has_file:
            return True
        try:
            facts = self._view.inventory.disk.read(self._skill.file, FACTS)
        except UnreadableError:
            return False
        return "user-invocable" not in facts.fields  # the field is listed only where it is not the default

    def _after_one_use(self, view: View) -> Catalog:
        """Returns the catalog with one more use of the skill. That is only in memory: no count is ever written."""
        now = view.inventory.now
        placements = []
        for placement in view.setup.placements:
            if placement.file == self._skill.file:
                placement = placement._replace(uses=placement.uses + 1, last_used=now)
            placements.append(placement)
        return replace(view.setup, placements=tuple(placements)).catalog(view.window, now)

    def _describes_all(self, catalog: Catalog) -> bool:
        """Returns whether the catalog describes the skill, and every pin that is described now."""
        entries = [catalog.by_file.get(file) for file in self._wanted]
        return all(entry and entry.state is State.DESCRIBED for entry in entries)

    def _who_pays(self, after: Catalog) -> str:
        """Returns a sentence on the skills that stay listed and lose their descriptions."""
        losers = []
        for before in self._view.catalog.own:
            now = after.by_file.get(before.placement.file)
            if now and before.state in WITH_TEXT and now.state not in WITH_TEXT:
                losers.append(before.placement.name)
        if not losers:
            return "No other skill loses its description."
        what = "its description" if len(losers) == 1 else "their descriptions"
        return f"{some(losers, _NAMED)} would lose {what}."
