"""Finds skills for the draft, by name or by a request."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.actions.looking import search_skills
from skillshelf.actions.matching import try_request
from skillshelf.actions.session import Session
from skillshelf.analysis.search.rows import Row, row_for
from skillshelf.analysis.search.scoring import REQUEST_LIMIT
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Target
from skillshelf.plans.fit.goal import read_by_agent
from skillshelf.plans.fit.planner import Planner
from skillshelf.plans.switching.requests import current_target, supported_targets
from skillshelf.web.fit.own_changes import switch_words

_RESULTS_SHOWN = 5


class OtherChoice(NamedTuple):
    """A button that puts a switch or a description of one skill into the draft."""

    id: str
    label: str
    route: str  # below /draft
    fields: Mapping[str, str]


class Result(NamedTuple):
    row: Row
    is_chosen: bool
    drafted: str  # the switch that the draft has for it
    choices: Sequence[OtherChoice]


class Search(NamedTuple):
    typed: str
    results: Sequence[Result]
    total: int
    is_by_request: bool  # no name or description holds the text, so its words were matched


def search_results(session: Session, planner: Planner, typed: str) -> Search:
    """Returns the first matches among the skills that the chosen agent loads, or would if they were on."""
    text = typed.strip()[:REQUEST_LIMIT]
    if not text:
        return Search(typed, results=[], total=0, is_by_request=False)
    skills = read_by_agent(session.view, [row.skill for row in search_skills(session, text)])
    is_by_request = not skills
    if is_by_request:
        skills = read_by_agent(session.view, _matching_request(session, text))
    results = [_result(planner, skill) for skill in skills[:_RESULTS_SHOWN]]
    return Search(typed, results, total=len(skills), is_by_request=is_by_request)


def _matching_request(session: Session, request: str) -> list[Skill]:
    ranking = try_request(session, request)
    if ranking.is_weak:
        return []
    by_file = session.view.inventory.by_file
    return [by_file[match.placement.file] for match in ranking.full if match.placement.file in by_file]


def _result(planner: Planner, skill: Skill) -> Result:
    draft = planner.draft
    drafted = [switch_words(switch) for switch in draft.switches if switch.key == skill.key]
    return Result(
        row=row_for(planner.view, skill),
        is_chosen=skill in planner.goal.skills,
        drafted=", ".join(drafted),
        choices=other_choices(planner.view, skill, draft.options.here),
    )


def other_choices(view: View, skill: Skill, here: bool) -> list[OtherChoice]:
    """Returns what the draft can hold for a skill in the chosen agent, beside wanting it described."""
    agent = view.agent.id
    if not read_by_agent(view, [skill]):
        return []
    fields = {"skill": skill.id}
    now = current_target(view.inventory, skill, agent)
    choices = []
    for target in supported_targets(view.inventory, skill, agent, here):
        if target != now:
            choices.append(OtherChoice(target.name.lower(), target.capitalize(), "switch", fields | {"to": target}))
    if Target.ON in supported_targets(view.inventory, skill, agent, here=True):
        only_here = fields | {"to": Target.ON, "only_here": "1"}
        choices.append(OtherChoice("only-here", "Only in this project", "switch", only_here))
    if skill.has_file and not skill.built_in:
        choices.append(OtherChoice("shorten", "Shorter description", "shorten", fields))
    return choices
