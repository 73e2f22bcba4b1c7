"""Prepares a plan and its effect for the macros in templates/parts/plan.html."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from skillshelf.actions.changing import Outcome
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.model.catalog import Catalog
from skillshelf.model.plan import Change, Operation, Plan, Splice, shown_steps
from skillshelf.model.wording import count, joined
from skillshelf.plans.effect import Effect, can_change_catalog, changes_only_hooks
from skillshelf.web.parts.diffs import DiffLine, diff_lines
from skillshelf.web.parts.lists import Excerpt, excerpt

Shorten = Callable[[str], str]  # writes a path as the user would
_STEPS_SHOWN = 500
_STEPS_UNFOLDED = 6
_DIFF_LINES_SHOWN = 40
_REMARKS_UNFOLDED = 3


class ShownStep(NamedTuple):
    sentence: str
    diff: Excerpt[DiffLine] | None  # only for an edit of a skill's file


class Writes(NamedTuple):
    """What a plan, or a change in the history, does to files."""

    tally: str  # such as "2 moves and 1 setting"
    steps: Excerpt[ShownStep]
    starts_open: bool


class Remarks(NamedTuple):
    """What the user should read beside a plan's steps."""

    cautions: Sequence[str]
    reach: Sequence[str]  # a sentence on where it holds, if there is one to give
    notes: Sequence[str]
    folded_notes: Sequence[str]
    refusals: Sequence[tuple[str, str]]  # each skill that cannot be changed, with the reasons
    refusals_start_open: bool


class EffectRow(NamedTuple):
    """One agent's catalog in one window, before and after a plan."""

    agent: str
    before: Catalog
    after: Catalog


class PlanDetails(NamedTuple):
    sentence: str
    effects: Sequence[EffectRow]
    remarks: Remarks
    writes: Writes | None  # None if the plan is empty


def plan_details(outcome: Outcome, shorten: Shorten, other_effects: Sequence[Effect] = ()) -> PlanDetails:
    """Returns all that is shown of a plan before it is applied. `other_effects` are those in other agents."""
    plan = outcome.plan
    sentence = ""
    effects: list[EffectRow] = []
    if can_change_catalog(plan):
        sentence = outcome.effect.sentence(done=outcome.number is not None)
        effects = effect_rows([outcome.effect, *other_effects])
    return PlanDetails(
        sentence=sentence,
        effects=effects,
        remarks=remarks_of(plan, shorten, outcome.pin_warning),
        writes=writes_of(plan, shorten),
    )


def effect_rows(effects: Iterable[Effect]) -> list[EffectRow]:
    rows = []
    for effect in effects:
        for window in effect.windows:
            rows.append(EffectRow(effect.agent, window.before, window.after))
    return rows


def remarks_of(plan: Plan, shorten: Shorten, warnings: Sequence[str] = (), is_applied: bool = False) -> Remarks:
    """Returns a plan's remarks. Any of them can be the one that matters, so none folds away until it is applied."""
    notes_shown = _REMARKS_UNFOLDED if is_applied else len(plan.notes)
    refusals = _refusals(plan)
    return Remarks(
        cautions=[*warnings, *plan.cautions],
        reach=plan.reach(shorten),
        notes=plan.notes[:notes_shown],
        folded_notes=plan.notes[notes_shown:],
        refusals=refusals,
        refusals_start_open=not is_applied or len(refusals) <= _REMARKS_UNFOLDED,
    )


def _refusals(plan: Plan) -> list[tuple[str, str]]:
    """Returns each skipped skill once, in the order of the names, though each agent can have its own reason."""
    reasons_by_name: dict[str, list[str]] = {}
    for skipped in plan.skipped:
        reasons = reasons_by_name.setdefault(skipped.name, [])
        if skipped.reason not in reasons:
            reasons.append(skipped.reason)
    return [(name, " ".join(reasons)) for name, reasons in sorted(reasons_by_name.items())]


def writes_of(plan: Plan | Change, shorten: Shorten, most_steps: int = _STEPS_SHOWN) -> Writes | None:
    """Returns the steps of a plan or a change, or None if it has none."""
    shown = shown_steps(plan)
    if not shown:
        return None
    operations = excerpt(shown, most_steps)
    steps = [_shown_step(operation, shorten) for operation in operations.items]
    is_easy_to_read = len(shown) <= _STEPS_UNFOLDED and not changes_only_hooks(plan)
    return Writes(
        tally=_tally(plan),
        steps=Excerpt(steps, operations.more),
        starts_open=bool(plan.splices) or is_easy_to_read,
    )


def _shown_step(operation: Operation, shorten: Shorten) -> ShownStep:
    sentence = operation.sentence(shorten)
    if not isinstance(operation, Splice):
        return ShownStep(sentence, diff=None)
    lines = excerpt(operation.diff(), _DIFF_LINES_SHOWN)
    visible = diff_lines(reveal(line) for line in lines.items)
    return ShownStep(sentence, diff=Excerpt(visible, lines.more))


def _tally(plan: Plan | Change) -> str:
    numbers = {
        "edit": len(plan.splices),
        "move": len(plan.moves),
        "link": len(plan.links),
        "setting": len(plan.edits),
        "record": sum(1 for record in plan.records if record.summary),
    }
    return joined([count(number, noun) for noun, number in numbers.items() if number])
