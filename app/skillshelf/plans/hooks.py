"""The plans that add skillshelf's hooks to the agents' settings, and take them out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from skillshelf.analysis.routing import hooks_of, installed_hooks, is_cut, ours_among
from skillshelf.analysis.view import View
from skillshelf.formats import settings_edits
from skillshelf.model.errors import RefusalError
from skillshelf.model.hooks import EVENTS, HOOK_MODULE, HookEntry, Hooks, InstalledHook
from skillshelf.model.notes import ALERTS, PROMPT_TOKENS, PYTHON_OPTIONS, ROUTER
from skillshelf.model.plan import Edit, Plan, Skipped
from skillshelf.model.wording import count
from skillshelf.plans.switching.planner import AlreadySoError

TITLES = {ROUTER: "the router", ALERTS: "alerts"}
_WHAT_IT_DOES = {
    ROUTER: (
        "It reads each prompt on this machine. It stores no prompt and sends none.",
        "It gives the model cut descriptions: your pins' at the start, and up to ten that match a prompt.",
        f"It costs about {PROMPT_TOKENS} tokens on a prompt that matches, plus the note on pins. No skill moves.",
    ),
    ALERTS: (
        "As a conversation starts, you get one line if an update undid a switch or an edit, a pin cannot reach the "
        "model, or a change brought an error or a danger.",
        "It reads your skills and settings, tells each piece of news once, and costs no tokens.",
    ),
}


class Install(NamedTuple):
    """The copy of skillshelf that the hooks are to run."""

    python: str
    data_folder: str

    def words(self, purpose: str, agent: str) -> list[str]:
        return [self.python, *PYTHON_OPTIONS, "-m", HOOK_MODULE, purpose, agent, self.data_folder]


def views_with_hooks(view: View) -> list[View]:
    """Returns a view for the chosen agent, or else for each one present that can have hooks."""
    if view.choice.agent:
        candidates = [view]
    else:
        candidates = [view, *view.other_agents]
    views = [candidate for candidate in candidates if candidate.agent.hooks]
    if not views:
        able = " and ".join(agent.title for agent in view.inventory.agents.values() if agent.hooks)
        raise RefusalError(f"skillshelf has no hooks for {view.agent.title}. It has them for {able}.")
    return views


def plan_hooks_on(views: Sequence[View], purpose: str, install: Install) -> Plan:
    """Returns the plan that adds the hooks, and replaces any that another install has left."""
    plan = Plan(f"Turn {TITLES[purpose]} on")
    for view in views:
        plan = plan.then(_for_one_agent(view, purpose, install))
    if plan.is_empty and not plan.skipped:
        raise AlreadySoError(f"The hooks for {TITLES[purpose]} are already installed.")
    if plan.is_empty:
        return plan
    return replace(plan, notes=(*_WHAT_IT_DOES[purpose], *plan.notes))


def plan_hooks_off(views: Sequence[View], purpose: str) -> Plan:
    plan = Plan(f"Turn {TITLES[purpose]} off")
    for view in views:
        plan = plan.then(_for_one_agent(view, purpose, install=None))
    if plan.is_empty and not plan.skipped:
        raise AlreadySoError(f"No hooks for {TITLES[purpose]} are installed.")
    return plan


def turns_on(plan: Plan, purpose: str) -> bool:
    """Returns whether the plan adds skillshelf's hooks for this purpose, other than by an undo."""
    if plan.undoes:
        return False
    added_groups = [edit.value for edit in plan.edits if edit.is_for_hooks and edit.action == "add"]
    return any(ours_among(added_groups, event="", purpose=purpose))


def _for_one_agent(view: View, purpose: str, install: Install | None) -> Plan:
    """Returns the plan that leaves the agent with this install's hooks, or with none."""
    hooks = hooks_of(view)
    if hooks is None:
        return Plan("")
    wanted = hooks.entry(install.words(purpose, view.agent.id)) if install else None
    edits: list[Edit] = []
    for event in EVENTS[purpose]:
        installed = [hook for hook in installed_hooks(view, purpose) if hook.event == event]
        edits.extend(_edits_for_event(hooks, event, installed, wanted))
    try:
        _check_editable(view, hooks, edits)
    except RefusalError as refusal:
        return Plan("", skipped=(Skipped(view.agent.title, str(refusal)),))
    if not edits or install is None:
        return Plan("", edits=tuple(edits))
    return _with_outlook(view, purpose, Plan("", edits=tuple(edits)))


def _edits_for_event(
    hooks: Hooks[Any], event: str, installed: Sequence[InstalledHook], wanted: HookEntry | None
) -> list[Edit]:
    if [hook.entry for hook in installed] == [wanted]:
        return []
    add = Edit(
        file=hooks.disk.resolve(hooks.file),
        syntax="json",
        keys=("hooks", event),
        value=None,
        action="add",
        placeholder=hooks.placeholder,
    )
    ours = [hook.entry for hook in installed]
    edits = []
    for group in {hook.group_index: hook.group for hook in installed}.values():
        edits.append(add._replace(action="drop", value=group))
        # The user may have put hooks of their own into our group.
        theirs = [entry for entry in group["hooks"] if entry not in ours]
        if theirs:
            edits.append(add._replace(value={**group, "hooks": theirs}))
    if wanted:
        edits.append(add._replace(value={"hooks": [wanted]}))
    return edits


def _check_editable(view: View, hooks: Hooks[Any], edits: Sequence[Edit]) -> None:
    """Refuses a file that cannot be read, since it may hold hooks, or one that the edits do not fit."""
    content = settings_edits.content_of(view.inventory.disk, hooks.file)
    settings_edits.parse(view.inventory.workspace.shorten(hooks.file), "json", content)
    if edits:
        settings_edits.edited(content, edits)


def _with_outlook(view: View, purpose: str, plan: Plan) -> Plan:
    """Returns the plan with what the hooks would do in this agent, and what would keep them from it."""
    after = view.after(plan)
    hooks = hooks_of(after)
    if hooks is None:
        return plan
    notes = []
    if purpose == ROUTER:
        cut = sum(is_cut(entry) for entry in view.catalog.own)
        notes.append(f"{view.agent.title} cuts the descriptions of {count(cut, 'skill')} here.")
    if hooks.consent:
        notes.append(hooks.consent)
    obstacle = hooks.obstacle(installed_hooks(after, purpose))
    cautions = [f"{view.agent.title} will not run the hooks. {obstacle.explanation} {obstacle.fix}"] if obstacle else []
    return replace(plan, notes=tuple(notes), cautions=tuple(cautions))
