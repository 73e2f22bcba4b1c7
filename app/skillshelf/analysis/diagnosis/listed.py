"""Diagnoses a skill that has an entry in the catalog, even if the budget dropped that entry."""

from collections.abc import Sequence

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis, Shortfall
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Entry
from skillshelf.model.checks import Fault
from skillshelf.model.inventory import Skill
from skillshelf.model.logs import UNEXPLAINED
from skillshelf.model.placement import WITH_TEXT, Placement, State
from skillshelf.model.wording import count

_RIVALS_NAMED = 3
_WHOLE_TEXT_WRONG = (Fault.INVALID_YAML, Fault.NO_FRONTMATTER, Fault.ENCODING, Fault.LINK_AS_FILE)
_BUDGET_HEADLINES = {
    State.SHORTENED: "Its description is shortened to fit the budget.",
    State.NAME_ONLY: "Its description is dropped for budget: the model sees only its name.",
    State.DROPPED: "It is dropped for budget: the model is not told of it.",
}


def diagnose_listed(view: View, skill: Skill, entry: Entry) -> Diagnosis:
    """Returns the first cause that applies. They are tried in the order in which the user should mend them."""
    placement = entry.placement
    if placement.source == UNEXPLAINED:
        return _unexplained()
    if ignored_switch := _ignored_switch(view, placement):
        return ignored_switch
    if misread := _misread(view, entry):
        return misread
    if entry.state is State.DROPPED or entry.cost < entry.full_cost:
        return _over_budget(view, entry)
    if entry.state is State.NAME_ONLY:
        return _name_only_by_setting(view, placement)
    if placement.text != placement.description and entry.lost_text:
        return _capped(view, entry)
    if failing_start := _failing_start(view, skill, placement):
        return failing_start

    visible = _visible(view, skill, placement)
    return _with_consent(view, skill, placement, visible)


def _unexplained() -> Diagnosis:
    return Diagnosis(
        cause=Cause.UNKNOWN,
        headline="It is unexplained.",
        explanation="The last conversation in this project was sent this entry, and nothing on disk accounts for it.",
        fix="See the self-check.",
        command=("selfcheck",),
    )


def _ignored_switch(view: View, placement: Placement) -> Diagnosis | None:
    obstacle = view.agent.checks.ignored_switch(view.setup, placement)
    if obstacle is None:
        return None
    return Diagnosis(
        cause=Cause.IGNORED_SWITCH,
        headline=f"{view.agent.title} ignores its switch, and still lists it.",
        explanation=obstacle.explanation,
        fix=obstacle.fix,
    )


def _misread(view: View, entry: Entry) -> Diagnosis | None:
    """Explains a description that the agent reads otherwise than it was written, if that is the thing to mend first."""
    misread = misreading(view.inventory, entry.placement)
    if misread is None:
        return None

    explanation = f"{misread.cause} {misread.effect}"
    if entry.state not in WITH_TEXT:
        # While none of a description is sent, a few lost words matter less than that. A wrong text is not worth room.
        if misread.fault not in _WHOLE_TEXT_WRONG:
            return None
        explanation += " At present not even that is sent."
    return Diagnosis(
        cause=Cause.MISREAD,
        headline="Its description is misread.",
        explanation=explanation,
        fix=misread.fix,
        lost_text=misread.written.removeprefix(entry.placement.description).strip(),
    )


def _over_budget(view: View, entry: Entry) -> Diagnosis:
    """Explains how much room the entry lacks, how the budget was shared out, and which entries got it."""
    catalog = view.catalog
    budget = view.window.budget or 0
    shortfall = Shortfall(
        needs=entry.full_cost - entry.cost,
        left=budget - catalog.used,
        over=catalog.needed - budget,
        behind=_rivals(view, entry),
    )

    sentences = [
        f"The catalog is {shortfall.over:,} {view.window.unit} over its budget of {budget:,}.",
        _sentence_on_need(shortfall),
    ]
    if sharing_rule := view.agent.checks.sharing_rule(catalog):
        sentences.append(sharing_rule)
    if shortfall.behind:
        sentences.append(_sentence_on_rivals(entry, shortfall.behind))

    return Diagnosis(
        cause=Cause.BUDGET,
        headline=_BUDGET_HEADLINES[entry.state],
        explanation=" ".join(sentences),
        fix="Fit finds the least disruptive plan that makes room for it.",
        lost_text=_lost_words(entry),
        shortfall=shortfall,
    )


def _rivals(view: View, entry: Entry) -> list[Entry]:
    """Returns the entries that took their share of the budget before this one, the biggest first."""
    served_before = view.agent.checks.served_before(view.catalog, entry, view.inventory.now)
    rivals = [other for other in served_before if other.state in WITH_TEXT]
    if not rivals:
        # Bare names count only where there is room for no description at all.
        rivals = [other for other in served_before if other.cost]
    return sorted(rivals, key=lambda other: -other.cost)


def _sentence_on_need(shortfall: Shortfall) -> str:
    need = f"This skill needs {shortfall.needs:,} more"
    if shortfall.left < 0:
        return f"{need}, and what is never cut is {-shortfall.left:,} over already."
    if shortfall.left < shortfall.needs:
        return f"{need}, with {shortfall.left:,} left."
    return f"{need}."


def _sentence_on_rivals(entry: Entry, rivals: Sequence[Entry]) -> str:
    relation = "shares the room with" if entry.state is State.SHORTENED else "is behind"
    how_many = count(len(rivals), "entry", "entries")
    biggest = ", ".join(f"{rival.placement.name} ({rival.cost:,})" for rival in rivals[:_RIVALS_NAMED])
    if len(rivals) > _RIVALS_NAMED:
        return f"It {relation} {how_many}, the biggest being {biggest}."
    return f"It {relation} {how_many}: {biggest}."


def _name_only_by_setting(view: View, placement: Placement) -> Diagnosis:
    return Diagnosis(
        cause=Cause.NAME_ONLY,
        headline="A setting sends only its name.",
        explanation=placement.reason or " ".join(view.setup.notes),
        fix=view.agent.checks.fix(view.setup, placement) or "Change that setting.",
        lost_text=placement.description,
    )


def _capped(view: View, entry: Entry) -> Diagnosis:
    """Explains a description that is longer than the agent ever sends."""
    length = len(entry.placement.description)
    kept = length - len(entry.lost_text)
    explanation = f"{view.agent.title} sends the first {kept:,} of its {length:,} characters, however large the budget."
    return Diagnosis(
        cause=Cause.CAPPED,
        headline="Its description is cut at the cap.",
        explanation=explanation,
        fix=f"Shorten the description to {kept:,} characters, or move the words that should trigger it to the front.",
        lost_text=_lost_words(entry),
    )


def _lost_words(entry: Entry) -> str:
    """Returns the part of the description that is not sent, from the start of any word that the cut went through."""
    lost = entry.lost_text
    sent = entry.placement.description.removesuffix(lost)
    _, space, last_word = sent.rpartition(" ")
    if space and lost[:1].isalnum():
        lost = last_word + lost
    return lost.strip()


def _failing_start(view: View, skill: Skill, placement: Placement) -> Diagnosis | None:
    """Explains a command in the skill that keeps it from starting.

    The last logged call decides. With none, the skill's text and the permissions can only suggest it.
    """
    agent = view.agent.id
    usage = view.usage.of(skill)
    starts = [tally.last for tally in usage.tallies if tally.subject.agent == agent]
    failures = [call.moment for call in usage.refused if call.failed and call.subject.agent == agent]
    last_start = max(starts, default=0)
    last_call_failed = any(moment > last_start for moment in failures)
    if last_start and not last_call_failed:
        return None

    obstacle = view.agent.checks.failing_start(view.setup, placement, last_call_failed)
    if obstacle is None:
        return None
    headline = "A command in it stopped its last call." if last_call_failed else "A command in it is not permitted."
    return Diagnosis(cause=Cause.FAILING, headline=headline, explanation=obstacle.explanation, fix=obstacle.fix)


def _with_consent(view: View, skill: Skill, placement: Placement, visible: Diagnosis) -> Diagnosis:
    """Adds that each call needs consent. That is the cause itself if the last logged call was refused."""
    consent = view.agent.checks.missing_consent(view.setup, placement)
    if consent is None:
        return visible

    agent = view.agent.id
    usage = view.usage.of(skill)
    starts = [tally.last for tally in usage.tallies if tally.subject.agent == agent and not tally.typed]
    refusals = [call.moment for call in usage.refused if not call.failed and call.subject.agent == agent]
    if max(refusals, default=0) > max(starts, default=0):
        return Diagnosis(Cause.DENIED, "The model's last call of it was refused.", consent.explanation, consent.fix)
    return visible._replace(explanation=f"{visible.explanation} {consent.explanation} {consent.fix}")


def _visible(view: View, skill: Skill, placement: Placement) -> Diagnosis:
    """Says what the logs show of a skill whose whole description the model sees."""
    agent = view.agent
    explanation = f"The model sees its whole description. {view.usage.verdict(skill)}"
    if _may_fire_unasked(view, skill, placement):
        fix = "If it misses some request, try that request to see which skills match it better."
        return Diagnosis(Cause.IN_USE, "Nothing holds it back.", explanation, fix)

    if any(call.subject.agent == agent.id for call in view.usage.of(skill).refused):
        fix = "Call it again. If you are asked for permission, give it."
        return Diagnosis(Cause.UNKNOWN, "A call of it was refused, but no rule refuses it now.", explanation, fix)

    if skill.built_in:
        fix = "Ask for it by name, or switch it off to free its room."
    else:
        fix = "Try a request that should trigger it, and put that request's words in its description."
    if view.usage.history.complete and view.usage.was_described(skill, agent.id):
        headline = f"It is visible, but was not chosen in the logged conversations of {agent.title}."
        return Diagnosis(Cause.NEVER_CHOSEN, headline, explanation, fix)
    headline = f"It is visible. No log shows yet whether the model chooses it in {agent.title}."
    return Diagnosis(Cause.VISIBLE, headline, explanation, fix)


def _may_fire_unasked(view: View, skill: Skill, placement: Placement) -> bool:
    """Returns whether there is a sign that the skill starts in this agent without the user typing its name."""
    usage = view.usage.of(skill)
    if usage.hook:
        return True

    tallies = [tally for tally in usage.tallies if tally.subject.agent == view.agent.id]
    if any(not tally.typed for tally in tallies):
        return True

    # An agent's own count does not say who called the skill, so uses beyond the logged ones may be the model's.
    logged_uses = sum(tally.uses for tally in tallies)
    return view.usage.own_count(skill, placement) > logged_uses
