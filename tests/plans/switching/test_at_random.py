"""Random switches, undos, updates and git clean-ups on a machine with several projects keep the five rules."""

import json
import os
import sys
import tempfile
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from homes import PROJECT, Home
from lacking import need
from skillshelf.actions.session import Session
from skillshelf.actions.switching import reapply, switch, undo
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import is_switchable
from skillshelf.model.plan import Target
from skillshelf.plans.switching.requests import current_target, level_of
from switch_homes import every_kind, git, hook, named

SETTINGS = ("settings.json", "settings.local.json", "config.toml", "opencode.json", "opencode.jsonc")
PLACES = [".claude/skills/folder", ".agents/skills/shared", f"{PROJECT}/.claude/skills/draft", ".claude/skills/stored"]
WEB, WORKTREE, OTHER = f"{PROJECT}/web", "work/second", "work/other"
PROJECTS = [PROJECT, WEB, WORKTREE, OTHER]
NEEDED = [".claude/skills/hooked/hook.sh", ".agents/skills/served/server.py"]
IN_A_PROJECT = st.sampled_from([PROJECT, *PROJECTS])


class Switching(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        need("symbolic links", "git")  # before there is a folder to clean up
        self.folder = tempfile.TemporaryDirectory()
        self.home = home = every_kind(Home(Path(self.folder.name).resolve() / "home"), others=True)
        git(home, "worktree", "add", "--quiet", "../second")
        for name, root in (("hooked", ".claude"), ("served", ".agents"), ("sketch", f"{WORKTREE}/.claude")):
            named(home, name, f"{root}/skills")
        named(home, "private", f"{PROJECT}/.claude/skills")
        home.know(WEB, WORKTREE, OTHER).write(dict.fromkeys(NEEDED, "run"))
        home.write({f"{PROJECT}/.git/info/exclude": "/.claude/skills/private\n", f"{WEB}/index.html": "<p>"})
        home.write({f"{PROJECT}/.claude/settings.json": {"json": hook(f"sh ~/{NEEDED[0]}")}})
        home.write({f"{OTHER}/.mcp.json": {"json": {"mcpServers": {"x": {"command": f"{{HOME}}/{NEEDED[1]}"}}}}})
        home.plugin("user", {"needs": "Needs solo"}, dependencies=["solo"])
        self.shelf = home.shelf()
        self.first_tree = self.tree()
        self.files = self.contents()
        self.outside_keys = []
        self.versions = 1
        self.untouched = True

    def tree(self):
        return {path: value for path, value in self.home.tree().items() if "/.git/" not in path}

    def contents(self):
        """But for settings, and the plugins' copies, which an update replaces."""
        files = ((path, content) for path, (content, _) in self.tree().items() if "/plugins/" not in path)
        return Counter(content for path, content in files if content and os.path.basename(path) not in SETTINGS)

    def session(self, project=PROJECT):
        self.shelf.reconcile()
        return Session(self.shelf, self.shelf.view(Choice(), str(self.home / project)))

    def levels(self):
        """Where every switch stands, by project, agent and key."""
        inventories = {project: self.session(project).view.inventory for project in PROJECTS}
        return {
            (project, agent.id, key): level_of(inventory, agent.id, key)
            for project, inventory in inventories.items()
            for agent in inventory.present
            for key in (*inventory.placed(agent.id), *(key for key in inventory.plugins if key.agent == agent.id))
        }

    def attempt(self, action, project=PROJECT):
        """A refusal does nothing. A change is read back whole, and stays within the scope that it names."""
        session, tree, before = self.session(project), self.tree(), self.levels()
        try:
            outcome = action(session)
        except RefusalError:
            assert self.tree() == tree
            assert not any(past.failure for past in session.history.changes)
            return None
        assert not outcome.missed
        after, (kind, path) = self.levels(), outcome.plan.scope
        inside = {"everywhere": PROJECTS, "repository": [PROJECT, WEB, WORKTREE]}.get(kind)
        for place in (place for place in before.keys() & after.keys() if before[place] is not after[place]):
            assert place[0] in inside if inside else (self.home / place[0]).is_relative_to(path)
        return outcome

    @rule(
        picks=st.lists(st.integers(0, 99), min_size=1, max_size=4),
        to=st.sampled_from([Target.OFF, Target.OFF, Target.BACK_ON, *Target]),
        agent=st.sampled_from([None, None, None, "claude-code", "codex", "opencode"]),
        here=st.sampled_from([False, False, True]),
        project=IN_A_PROJECT,
        then=st.sampled_from(["", "", "undo", "update and undo"]),
    )
    def switch(self, picks, to, agent, here, project, then):
        inventory = self.session(project).view.inventory
        skills = sorted(inventory.skills, key=lambda skill: (skill.built_in, skill.name, skill.file))
        skills = [s for s in skills if any(map(is_switchable, s.placements))]
        skills = [skill for skill in skills if skill.enabled == (to is Target.OFF)] or skills
        keys, before = [skills[pick % min(len(skills), 20)].key for pick in picks], self.levels()
        outcome = self.attempt(lambda session: switch(session, keys, to, agent, here), project)
        if not outcome or not outcome.number:
            return
        if to is Target.OFF and outcome.succeeded:
            after = self.session(project).view.inventory
            for skill in map(after.subject, keys):
                agents = [agent] if agent else [present.id for present in after.present]
                assert {current_target(after, skill, name) for name in agents} == {Target.OFF}
        plugins = {place: now for place, now in self.levels().items() if not place[2].place}
        for name in ("zinc@shop", "solo@shop"):  # one has a hook and a server, and another plugin needs the other
            assert not any(now is Target.OFF is not before[p] for p, now in plugins.items() if p[2].plugin == name)
        if then == "update and undo":
            self.update_a_plugin(keep_old=here)
            self.reapply()
        if then:
            assert self.attempt(lambda session: undo(session, outcome.number), OTHER).succeeded
            touched, after = {decision.key for decision in outcome.plan.decisions}, self.levels()
            assert all(
                after.get(place) is was for place, was in before.items() if then == "undo" or place[2] in touched
            )

    @rule(number=st.none() | st.integers(1, 6), project=IN_A_PROJECT)
    def undo(self, number, project):
        self.attempt(lambda session: undo(session, number), project)
        self.untouched = self.untouched and number is None

    @rule()
    def reapply(self):
        self.attempt(reapply)

    @rule(keep_old=st.booleans())
    def update_a_plugin(self, keep_old):
        self.versions += 1
        new = self.home.update_plugin("zinc", f"{self.versions}.0.0", keep_old)
        self.home.write({new / "hooks/hooks.json": {"json": hook("true")}})
        self.untouched = False

    @rule()
    def git_cleans_up(self):
        """It may delete only what it ignored from the start."""
        git(self.home, "worktree", "remove", "../second", check=False)
        for project in (PROJECT, WORKTREE):
            git(self.home.at(project), "clean", "-fdX")
        self.files = Counter({text: n for text, n in self.files.items() if "About private" not in str(text)})
        self.untouched = False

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

    @invariant()
    def what_git_ignored_stays_out_of_a_commit(self):
        assert "private" not in git(self.home, "ls-files", "--others", "--exclude-standard")

    @invariant()
    def hooks_and_servers_still_run(self):
        assert all((self.home / path).exists() for path in NEEDED)

    def teardown(self):
        try:
            if self.untouched and not sys.exception():
                while self.attempt(undo):
                    pass
                assert self.tree() == self.first_tree
        finally:
            self.home.close()
            self.folder.cleanup()


TestSwitching = Switching.TestCase
TestSwitching.settings = settings(max_examples=12, stateful_step_count=15)
