"""Draws the mode, the fixed text, the account's skills and the model from a catalog that was sent."""

from collections.abc import Iterator, Sequence

from skillshelf.agents.codex.client import profile_files
from skillshelf.agents.codex.config import MODE_SETTING, Layer
from skillshelf.agents.codex.config_file import read_config_file
from skillshelf.agents.codex.fitting import character_cost, token_cost
from skillshelf.agents.codex.layouts import COMPRESSED_INTRO_LENGTH, INTRO_LENGTHS, TABLE_HEADING, TITLE
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.logs.observations import AccountSkill, Observations, intro_key
from skillshelf.agents.codex.logs.rollouts import split_line
from skillshelf.agents.codex.logs.unexplained import find_unexplained
from skillshelf.agents.codex.windows import CHARACTERS
from skillshelf.model.agent_setup import Setup
from skillshelf.model.logs import ChangedSince, Learner, SentCatalog, usual_model, with_model
from skillshelf.model.wording import count

_NEARLY_FULL = 0.9


class CodexLearner(Learner):
    observations = Observations
    drops = True

    def learn(self, earlier: Observations, sent: SentCatalog, setup: Setup, changed: ChangedSince) -> Observations:
        assert isinstance(setup, CodexSetup)
        config, settled = setup.config, not any(map(changed, self.settings_files(setup)))
        intro, table, _ = sent.head.partition(TITLE)[2].partition(TABLE_HEADING)
        intro = intro.removesuffix("\n")
        tails = {**earlier.tails, sent.model: sent.tail.removesuffix("\n")}
        observations = earlier._replace(account=list(_account(earlier, sent)), tails=tails)
        project = setup.workspace.project
        before = earlier.unexplained.get(project, ())
        found = find_unexplained(sent, setup.placements, before, changed if settled else lambda _: True)
        unexplained = {**earlier.unexplained, project: list(found)}
        observations = observations._replace(
            unexplained={folder: skills for folder, skills in unexplained.items() if skills}
        )
        # A log does not say which profile it ran with, so what one of them sets is no evidence of a default.
        files = profile_files(setup.disk, setup.workspace).values()
        profiles = [Layer(file, read_config_file(setup.disk, file, [])) for file in files]
        if (names_only := self._mode(sent, intro, setup)) is not None:
            if len(intro) != COMPRESSED_INTRO_LENGTH:
                observations = observations._replace(
                    intros={**earlier.intros, intro_key(names_only, bool(table)): intro}
                )
            if (
                settled
                and config.get(*MODE_SETTING) is None
                and all(p.get(*MODE_SETTING) != names_only for p in profiles)
            ):
                observations = observations._replace(names_only=names_only)
        if settled and not config.get("model") and all(profile.get("model") != sent.model for profile in profiles):
            observations = observations._replace(models=with_model(earlier.models, sent))
        return observations

    def _mode(self, sent: SentCatalog, intro: str, setup: CodexSetup) -> bool | None:
        """Whether it was names-only. Bare names alone do not tell, as a full budget leaves them too."""
        if any(entry.text for entry in sent.entries):
            return False
        if known := [names_only for names_only, lengths in INTRO_LENGTHS.items() if len(intro) in lengths]:
            return known[0]
        window = setup.window(sent.model or None)
        used = sum(self.cost(entry.line, window.unit) for entry in sent.entries)
        return True if 0 < used < _NEARLY_FULL * (window.budget or 0) else None

    def summary(self, observations: Observations) -> Iterator[str]:
        if observations.intros:
            yield "The text of Codex's introduction."
        if not observations.names_only:
            yield "Your Codex sends descriptions, unless a setting says otherwise."
        if observations.account:
            names = ", ".join(skill.name for skill in observations.account)
            yield f"{count(len(observations.account), 'entry', 'entries')} from your account: {names}."
        if model := usual_model(observations.models):
            yield f"Your default model is {model}, unless a setting names another."

    def settings_files(self, setup: Setup) -> Sequence[str]:
        assert isinstance(setup, CodexSetup)
        return [layer.path for layer in setup.config.layers]

    def cost(self, line: str, unit: str) -> int:
        return character_cost(line) if unit == CHARACTERS else token_cost(line)


def _account(earlier: Observations, sent: SentCatalog) -> Iterator[AccountSkill]:
    """An entry with a file is never one of these, so a deleted skill is not mistaken for one."""
    texts = {skill.locator: skill.text for skill in earlier.account}
    for entry in sent.entries:
        if not entry.file and (parts := split_line(entry.line)):
            skill = AccountSkill(*parts)
            fuller = texts.get(skill.locator, "")
            yield skill._replace(text=fuller) if fuller.startswith(skill.text) else skill
