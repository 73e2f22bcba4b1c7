"""Causes for a skill that the agent means to list."""

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis, Shortfall
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Entry
from skillshelf.model.checks import Fault
from skillshelf.model.inventory import Skill
from skillshelf.model.logs import UNEXPLAINED
from skillshelf.model.placement import WITH_TEXT, Placement, State
from skillshelf.model.wording import count

_NAMED = 3
_WHOLLY_LOST = (Fault.INVALID_YAML, Fault.NO_FRONTMATTER, Fault.ENCODING)
_BUDGET_HEADLINES = {
    State.SHORTENED: "Its description is shortened to fit the budget.",
    State.NAME_ONLY: "Its description is dropped for budget: the model sees only its name.",
    State.DROPPED: "It is dropped for budget: the model is not told of it.",
}


def diagnose_listed(view: View, skill: Skill, entry: Entry) -> Diagnosis:
    placement = entry.placement
    if placement.source == UNEXPLAINED:
        explanation = "The last conversation in this project was sent this entry, and nothing on disk accounts for it."
        return Diagnosis(
            Cause.UNKNOWN, "It is unexplained.", explanation, "See the self-check.", command=("selfcheck",)
        )
    if ignored := view.agent.checks.ignored_switch(view.setup, placement):
        headline = f"{view.agent.title} ignores its switch, and still lists it."
        return Diagnosis(Cause.IGNORED_SWITCH, headline, *ignored)
    misread = misreading(view.inventory, placement)
    # While none of a description is sent, a few lost words matter less than that. A wrong text is not worth room.
    if misread and (entry.state in WITH_TEXT or misread.fault in _WHOLLY_LOST):
        unsent = "" if entry.state in WITH_TEXT else " At present not even that is sent."
        lost = misread.written.removeprefix(placement.description).strip()
        explanation = f"{misread.cause} {misread.effect}{unsent}"
        return Diagnosis(Cause.MISREAD, "Its description is misread.", explanation, misread.fix, lost)
    if entry.state is State.DROPPED or entry.cost < entry.full_cost:
        return _over_budget(view, entry)
    if entry.state is State.NAME_ONLY:
        fix = view.agent.checks.fix(view.setup, placement) or "Change that setting."
        explanation = placement.reason or " ".join(view.setup.notes)
        return Diagnosis(Cause.NAME_ONLY, "A setting sends only its name.", explanation, fix, placement.description)
    if placement.text != placement.description and entry.lost_text:
        return _capped(view, entry)
    return _failing_start(view, skill, placement) or _visible(view, skill, placement)


def _over_budget(view: View, entry: Entry) -> Diagnosis:
    catalog, unit, budget = view.catalog, view.window.unit, view.window.budget or 0
    first = view.agent.checks.served_before(catalog, entry, view.inventory.now)
    # Bare names count only where there is room for no description at all.
    behind = [other for other in first if other.state in WITH_TEXT] or [other for other in first if other.cost]
    behind.sort(key=lambda other: -other.cost)
    short = Shortfall(entry.full_cost - entry.cost, budget - catalog.used, catalog.needed - budget, behind)
    sentences = [f"The catalog is {short.over:,} {unit} over its budget of {budget:,}."]
    if short.left < 0:
        sentences.append(
            f"This skill needs {short.needs:,} more, and what is never cut is {-short.left:,} over already."
        )
    elif short.left < short.needs:
        sentences.append(f"This skill needs {short.needs:,} more, with {short.left:,} left.")
    else:
        sentences.append(f"This skill needs {short.needs:,} more.")
    sentences.append(view.agent.checks.sharing_rule(catalog))
    if behind:
        biggest = ", ".join(f"{other.placement.name} ({other.cost:,})" for other in behind[:_NAMED])
        which = f", the biggest being {biggest}" if len(behind) > _NAMED else f": {biggest}"
        place = "shares the room with" if entry.state is State.SHORTENED else "is behind"
        sentences.append(f"It {place} {count(len(behind), 'entry', 'entries')}{which}.")
    fix = "Fit finds the least disruptive plan that makes room for it, and keeps it pinned."
    explanation = " ".join(filter(None, sentences))
    return Diagnosis(Cause.BUDGET, _BUDGET_HEADLINES[entry.state], explanation, fix, _lost_words(entry), short)


def _capped(view: View, entry: Entry) -> Diagnosis:
    length = len(entry.placement.description)
    kept = length - len(entry.lost_text)
    return Diagnosis(
        Cause.CAPPED,
        "Its description is cut at the cap.",
        f"{view.agent.title} sends the first {kept:,} of its {length:,} characters, however large the budget.",
        f"Shorten the description to {kept:,} characters, or move the words that should trigger it to the front.",
        _lost_words(entry),
    )


def _lost_words(entry: Entry) -> str:
    """With the start of a word that the cut went through, which is lost with it."""
    description, lost = entry.placement.description, entry.lost_text
    _, space, broken = description[: len(description) - len(lost)].rpartition(" ")
    return (broken + lost if space and lost[:1].isalnum() else lost).strip()


def _failing_start(view: View, skill: Skill, placement: Placement) -> Diagnosis | None:
    """The last logged call decides. With none, the skill's text and the permissions can only suggest it."""
    usage, agent = view.usage.of(skill), view.agent.id
    started = max((tally.last for tally in usage.tallies if tally.subject.agent == agent), default=0)
    has_failed = any(call.failed and call.subject.agent == agent and call.moment > started for call in usage.refused)
    if (started and not has_failed) or not (
        found := view.agent.checks.failing_start(view.setup, placement, has_failed)
    ):
        return None
    headline = "A command in it stopped its last call." if has_failed else "A command in it is not permitted."
    return Diagnosis(Cause.FAILING, headline, *found)


def _visible(view: View, skill: Skill, placement: Placement) -> Diagnosis:
    explanation = f"The model sees its whole description. {view.usage.verdict(skill)}"
    usage = view.usage.of(skill)
    here = [tally for tally in usage.tallies if tally.subject.agent == view.agent.id]
    # An agent's own count does not say who called the skill, so uses beyond the logged ones may be the model's.
    unlogged = view.usage.own_count(skill, placement) > sum(tally.uses for tally in here)
    if usage.hook or unlogged or any(not tally.typed for tally in here):
        fix = "If it misses some request, try that request to see which skills match it better."
        return Diagnosis(Cause.IN_USE, "Nothing holds it back.", explanation, fix)
    if any(call.subject.agent == view.agent.id for call in usage.refused):
        fix = "Call it again. If you are asked for permission, give it."
        return Diagnosis(Cause.UNKNOWN, "A call of it was refused, but no rule refuses it now.", explanation, fix)
    if skill.built_in:
        fix = "Ask for it by name, or switch it off to free its room."
    else:
        fix = "Try a request that should trigger it, and put that request's words in its description."
    if view.usage.history.complete and view.usage.was_described(skill, view.agent.id):
        headline = f"It is visible, but was not chosen in the logged conversations of {view.agent.title}."
        return Diagnosis(Cause.NEVER_CHOSEN, headline, explanation, fix)
    headline = f"It is visible. No log shows yet whether the model chooses it in {view.agent.title}."
    return Diagnosis(Cause.VISIBLE, headline, explanation, fix)
