"""Random switches, undos and outside edits never lose a file."""

import json
import os
import tempfile
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from homes import PROJECT, Home
from skillshelf.analysis.view import Choice
from skillshelf.plans.comebacks import plan_reapply
from skillshelf.plans.switching import plan_wishes
from skillshelf.plans.undo import plan_undo
from skillshelf.plans.wishes import Wish, current_target
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.plan import Target
from skillshelf.switchboard import change, history
from switch_homes import every_kind

SETTINGS = ("settings.json", "settings.local.json", "config.toml", "opencode.json", "opencode.jsonc", "exclude")
PLACES = [".claude/skills/folder", ".agents/skills/shared", f"{PROJECT}/.claude/skills/draft", ".claude/skills/stored"]


def states(inventory):
    return {(p.agent, p.path or p.name, p.state) for a in inventory.present for p in inventory.loadout(a.id).placements}


class Switching(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.home = every_kind(Home(Path(self.folder.name).resolve() / "home"), others=True)
        self.shelf = self.home.shelf()
        self.first_tree = self.home.tree()
        self.files = self.contents()
        self.outside_keys = []
        self.untouched = True

    def contents(self):
        return Counter(c for path, (c, _) in self.home.tree().items() if c and os.path.basename(path) not in SETTINGS)

    def view(self):
        self.shelf.reconcile()
        return self.shelf.view(Choice())

    def attempt(self, make_plan):
        """A plan does what its simulation says, and a refusal does nothing."""
        view, tree = self.view(), self.home.tree()
        try:
            plan = make_plan(view.inventory)
            predicted = states(view.inventory.after(plan))
            change(self.shelf, view, lambda _: plan)
        except RefusalError:
            assert self.home.tree() == tree
            assert not any(past.failure for past in history(self.shelf).changes)
            return None
        assert states(self.view().inventory) == predicted
        return plan

    @rule(
        picks=st.lists(st.integers(0, 99), min_size=1, max_size=4),
        to=st.sampled_from([Target.OFF, Target.OFF, Target.BACK_ON, *Target]),
        agent=st.sampled_from([None, None, None, "claude-code", "codex", "opencode"]),
        here=st.sampled_from([False, False, True]),
    )
    def switch(self, picks, to, agent, here):
        skills = sorted(self.view().inventory.skills, key=lambda skill: (skill.built_in, skill.name, skill.file))
        skills = [skill for skill in skills if skill.enabled == (to is Target.OFF)] or skills
        chosen = [skills[pick % min(len(skills), 16)] for pick in picks]
        replaced = history(self.shelf).replaced
        wishes = [Wish(skill, to, agent, here) for skill in chosen]
        plan = self.attempt(lambda inventory: plan_wishes(inventory, wishes, replaced=replaced))
        if plan and to is Target.OFF and not plan.skipped:
            after = self.view().inventory
            for skill in filter(None, (after.by_file.get(skill.file) for skill in chosen)):
                agents = [agent] if agent else [present.id for present in after.present]
                assert {current_target(after, skill, name) for name in agents} == {Target.OFF}

    @rule(number=st.none() | st.integers(1, 6))
    def undo(self, number):
        self.attempt(lambda inventory: plan_undo(inventory, history(self.shelf), number))
        self.untouched = self.untouched and number is None

    @rule()
    def reapply(self):
        self.attempt(lambda inventory: plan_reapply(inventory, history(self.shelf)))

    @rule(place=st.sampled_from(PLACES))
    def reinstall(self, place):
        if not os.path.lexists(self.home / place):
            name, text = os.path.basename(place), f"Version {self.files.total()}"
            path = self.home.skill(name, text, extra=f"name: {name}\n", root=os.path.dirname(place))
            self.files[path.read_bytes()] += 1
            self.untouched = False

    @rule(place=st.sampled_from(PLACES))
    def move_back_by_hand(self, place):
        with suppress(FileNotFoundError):
            if not os.path.lexists(self.home / place):
                (self.home / place.replace("skills/", "skills-disabled/")).rename(self.home / place)
                self.untouched = False

    @rule()
    def the_agents_write_their_settings(self):
        self.outside_keys.append(key := f"key{len(self.outside_keys)}")
        claude, codex = self.home / ".claude/settings.json", self.home / ".codex/config.toml"
        claude.write_text(json.dumps(json.loads(claude.read_text()) | {key: 1}, indent=2))
        codex.write_text(f"{codex.read_text()}\n# about {key}\n[{key}]\n")
        self.untouched = False

    @invariant()
    def nothing_is_lost(self):
        assert self.contents() == self.files
        claude, codex = (
            (self.home / ".claude/settings.json").read_text(),
            (self.home / ".codex/config.toml").read_text(),
        )
        for key in self.outside_keys:
            assert key in json.loads(claude).keys() & tomllib.loads(codex).keys()
            assert f"# about {key}" in codex
        assert "SECRET-TOKEN" in claude
        assert "SECRET-TOKEN" in codex

    def teardown(self):
        try:
            if self.untouched:
                while self.attempt(lambda inventory: plan_undo(inventory, history(self.shelf))):
                    pass
                assert self.home.tree() == self.first_tree
        finally:
            self.home.close()
            self.folder.cleanup()


TestSwitching = Switching.TestCase
TestSwitching.settings = settings(max_examples=15, stateful_step_count=20)
