"""Finds the first obstacle between a skill's file and the model's choice of it, and one way past that obstacle."""

from collections.abc import Sequence

from skillshelf.analysis.diagnosis.absent import diagnose_absent
from skillshelf.analysis.diagnosis.elsewhere import diagnose_elsewhere, is_elsewhere
from skillshelf.analysis.diagnosis.listed import diagnose_listed
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.diagnosis.unlisted import diagnose_unlisted
from skillshelf.analysis.findings.broken_calls import BrokenCalls, stranded_callers
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ACTIVE
from skillshelf.model.wording import some


def diagnose(view: View, skill: Skill) -> Diagnosis:
    """Returns why the skill does not fire in the view's agent, or that nothing holds it back."""
    if absent := diagnose_absent(view, skill):
        return absent
    if is_elsewhere(skill):
        return diagnose_elsewhere(view, skill)

    diagnosis = _diagnose_in_inventory(view, skill)
    sentences = [diagnosis.explanation]
    hook = view.usage.of(skill).hook
    if hook and hook not in diagnosis.explanation:
        sentences.append(f"{hook} loads it at each start all the same.")
    sentences += _sentences_on_calls(view, skill)
    sentences += _sentences_on_outdated_copy(view, skill)
    return diagnosis._replace(explanation=" ".join(sentences))


def _sentences_on_calls(view: View, skill: Skill) -> Sequence[str]:
    """Names the calls that fail in this agent: those of the skill by others, and its own of others."""
    inventory = view.inventory
    sentences = []
    if callers := stranded_callers(inventory, skill, view.agent.id):
        names = some(caller.name for caller in callers)
        sentences.append(f"It is called by {names}, and the model cannot load it for that.")
    sentences += BrokenCalls(inventory).of(skill, [view.agent.id])
    return sentences


def _sentences_on_outdated_copy(view: View, skill: Skill) -> Sequence[str]:
    """Tells an author why an edit in the marketplace has not reached the agent."""
    placement = skill.placement(view.agent.id)
    if placement is None:
        return ()
    outdated = view.agent.checks.outdated_copy(view.setup, placement)
    if outdated is None:
        return ()
    return outdated.explanation, outdated.fix


def _diagnose_in_inventory(view: View, skill: Skill) -> Diagnosis:
    """Returns the first cause that applies. A deny rule goes first, as it blocks a skill that is listed too."""
    entry = view.catalog.by_file.get(skill.file)
    placement = entry.placement if entry else skill.placement(view.agent.id)
    if placement and placement.state in ACTIVE:
        denial = view.agent.checks.denial(view.setup, placement)
        if denial:
            return Diagnosis(
                cause=Cause.DENIED,
                headline=denial.headline or "A deny rule blocks it.",
                explanation=denial.explanation,
                fix=denial.fix,
            )

    if entry:
        return diagnose_listed(view, skill, entry)
    return diagnose_unlisted(view, skill)
