"""Learns the mode, the fixed text, the account's skills and the model from a catalog that was sent."""

from collections.abc import Iterator, Mapping, Sequence

from skillshelf.agents.codex.client import profile_files
from skillshelf.agents.codex.config import MODE_SETTING, Layer
from skillshelf.agents.codex.config_file import read_config_file
from skillshelf.agents.codex.fitting import cost_in
from skillshelf.agents.codex.layouts import COMPRESSED_INTRO_LENGTH, INTRO_LENGTHS
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.logs.catalog_text import parse_intro
from skillshelf.agents.codex.logs.extra_entries import find_account_skills, find_unexplained
from skillshelf.agents.codex.observations import Observations, UnexplainedSkill, intro_key
from skillshelf.model.agent_setup import Setup
from skillshelf.model.logs import ChangedSince, Learner, SentCatalog, usual_model, with_model
from skillshelf.model.wording import count

_NEARLY_FULL = 0.9  # of the budget


class CodexLearner(Learner):
    """Adds what each sent catalog shows to the observations."""

    observations = Observations
    drops = True

    def learn(self, earlier: Observations, sent: SentCatalog, setup: Setup, changed: ChangedSince) -> Observations:
        assert isinstance(setup, CodexSetup)
        settings_changed = any(changed(file) for file in self.settings_files(setup))
        if settings_changed:
            changed = _always_changed  # other settings may explain any entry, so no new one counts as unexplained
        observations = earlier._replace(
            account=list(find_account_skills(sent, earlier.account)),
            tails={**earlier.tails, sent.model: sent.tail.removesuffix("\n")},
            unexplained=_unexplained_by_project(earlier, sent, setup, changed),
        )

        intro, aliased = parse_intro(sent.head)
        names_only = _was_names_only(sent, intro, setup)
        is_compressed = len(intro) == COMPRESSED_INTRO_LENGTH
        if names_only is not None and not is_compressed:
            intros = {**earlier.intros, intro_key(names_only, aliased): intro}
            observations = observations._replace(intros=intros)

        if settings_changed:
            return observations  # what the settings said at the time is not known
        return _with_defaults(observations, sent, setup, names_only)

    def summary(self, observations: Observations) -> Iterator[str]:
        if observations.intros:
            yield "The text of Codex's introduction."
        if not observations.names_only:
            yield "Your Codex sends descriptions, unless a setting says otherwise."
        if observations.account:
            entries = count(len(observations.account), "entry", "entries")
            names = ", ".join(skill.name for skill in observations.account)
            yield f"{entries} from your account: {names}."
        if model := usual_model(observations.models):
            yield f"Your default model is {model}, unless a setting names another."

    def settings_files(self, setup: Setup) -> Sequence[str]:
        assert isinstance(setup, CodexSetup)
        return [layer.path for layer in setup.config.layers]

    def cost(self, line: str, unit: str) -> int:
        return cost_in(unit)(line)


def _always_changed(path: str) -> bool:
    return True


def _unexplained_by_project(
    earlier: Observations, sent: SentCatalog, setup: CodexSetup, changed: ChangedSince
) -> Mapping[str, Sequence[UnexplainedSkill]]:
    """Returns the unexplained entries of every project that has some, with this project's taken from the catalog."""
    project = setup.workspace.project
    found = find_unexplained(sent, setup.placements, earlier.unexplained.get(project, ()), changed)
    by_project = {**earlier.unexplained, project: list(found)}
    return {folder: skills for folder, skills in by_project.items() if skills}


def _was_names_only(sent: SentCatalog, intro: str, setup: CodexSetup) -> bool | None:
    """Returns whether the client was set to leave out all descriptions, or None if the catalog does not tell."""
    if any(entry.text for entry in sent.entries):
        return False
    for names_only, lengths in INTRO_LENGTHS.items():
        if len(intro) in lengths:
            return names_only

    # A full budget leaves bare names too, so they tell only where there was room for more.
    window = setup.window(sent.model or None)
    cost = cost_in(window.unit)
    used = sum(cost(entry.line) for entry in sent.entries)
    if 0 < used < _NEARLY_FULL * (window.budget or 0):
        return True
    return None


def _with_defaults(
    observations: Observations, sent: SentCatalog, setup: CodexSetup, names_only: bool | None
) -> Observations:
    """Takes the catalog's mode and model for the client's defaults, unless a setting may have chosen them."""
    # A log does not say which profile it ran with, so any of them may have.
    profiles = _all_profiles(setup)

    mode_is_set = setup.config.get(*MODE_SETTING) is not None
    a_profile_has_the_mode = any(profile.get(*MODE_SETTING) == names_only for profile in profiles)
    if names_only is not None and not mode_is_set and not a_profile_has_the_mode:
        observations = observations._replace(names_only=names_only)

    a_profile_has_the_model = any(profile.get("model") == sent.model for profile in profiles)
    if not setup.config.get("model") and not a_profile_has_the_model:
        observations = observations._replace(models=with_model(observations.models, sent))
    return observations


def _all_profiles(setup: CodexSetup) -> list[Layer]:
    files = profile_files(setup.disk, setup.workspace).values()
    return [Layer(file, read_config_file(setup.disk, file, problems=[])) for file in files]
