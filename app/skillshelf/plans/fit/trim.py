"""Finds the mildest switches that make room for a goal. It searches a quick model, and a simulation checks it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from skillshelf.model.catalog import Window
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Skipped
from skillshelf.model.wording import count
from skillshelf.plans.fit.budget import headroom
from skillshelf.plans.fit.candidates import ORDER, Candidate, Candidates, Tier
from skillshelf.plans.fit.result import Fit
from skillshelf.plans.fit.search import Search
from skillshelf.plans.fit.steps import FitStep, steps_for

_ATTEMPTS = 8
_FIRST_RESERVE = 16


class TooSmallError(RefusalError):
    """The budget is too small for the goal, whatever is switched."""

    def __init__(self, message: str, short: int) -> None:
        super().__init__(message)
        self.short = short


def trimmed(start: Fit, candidates: Candidates, simulate: Callable[[Sequence[FitStep]], Fit]) -> Fit:
    """Returns the start with enough further steps. One simulation will do, unless it shows what the model cannot."""
    window = start.catalog.window
    budget = window.budget or 0
    reserve = 0  # room held back for side effects that the model does not know
    refused: set[str] = set()
    cause = ""
    for _ in range(_ATTEMPTS):
        options = candidates.in_order(refused)
        search = Search(candidates.model, budget - reserve)
        if not search.take_until_fit(options):
            raise _too_small(window, search.shortfall(), cause + _wider_way_out(candidates))

        search, spare = _with_headroom(candidates, search, options, budget - reserve)
        plugins = [candidates.listed(plugin) for plugin in candidates.members]
        search.prune([skills for skills in plugins if len(skills) > 1])
        steps = steps_for(candidates, search.chosen)
        fit = replace(simulate([*start.steps, *steps]), spare=spare)

        newly_skipped = [skipped for skipped in fit.plan.skipped if skipped not in start.plan.skipped]
        if newly_skipped:
            refused.update(_ids_of_skipped(steps, newly_skipped))
            cause = f" Some switches are refused: {newly_skipped[0].reason}"
        elif fit.does_all_it_can:
            return fit
        else:  # a switch had a side effect on some line, such as an alias that became free
            reserve = max(2 * reserve, _FIRST_RESERVE)
        search.reset()
    raise RefusalError(f"No plan that was tried reached the goal in its simulation.{cause}")


def _too_small(window: Window, short: int, further_sentences: str) -> TooSmallError:
    needed = (window.budget or 0) + short
    gap = f"{short:,} {window.unit} short of the {needed:,} that it takes"
    return TooSmallError(f"With every switch that may be used, the budget is still {gap}.{further_sentences}", short)


def _wider_way_out(candidates: Candidates) -> str:
    """Returns a further sentence for an agent that cannot be as narrow as the trim has to be, or "" if it can."""
    beyond = candidates.beyond_project()
    if not beyond:
        return ""
    title = candidates.view.agent.title
    return f" {title} can switch {count(len(beyond), 'more skill')}, but only for every project."


def _ids_of_skipped(steps: Sequence[FitStep], skipped: Sequence[Skipped]) -> Iterator[str]:
    """Yields the id of each step of which the plan has skipped a request."""
    skipped_names = {one.name for one in skipped}
    for step in steps:
        if any(request.name in skipped_names for request in step.requests):
            yield step.id


def _with_headroom(
    candidates: Candidates, tight: Search, options: Sequence[Candidate], budget: int
) -> tuple[Search, int]:
    """Returns a search that leaves room for the next install, and that room, or else one as tight as the given.

    Headroom is never worth a kind of step that the goal itself does not need, unless it is a mild one.
    """
    wanted = headroom(candidates.view)
    if not wanted:
        return tight, 0
    harshest_needed = max((ORDER[candidate.tier] for candidate in tight.chosen), default=0)
    harshest_allowed = max(harshest_needed, ORDER[Tier.UNUSED_OFF])
    allowed = [candidate for candidate in options if ORDER[candidate.tier] <= harshest_allowed]
    tight.reset()

    for spare in (wanted, wanted // 2):
        search = Search(candidates.model, budget - spare, with_room_to_spare=True)
        if search.take_until_fit(allowed):
            return search, spare
        search.reset()
    search = Search(candidates.model, budget)
    search.take_until_fit(options)
    return search, 0
