"""Random switches, edits, repairs, links, undos, updates and git clean-ups in several projects keep the five rules."""

import json
import os
import re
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
from skillshelf.actions.changing import Consent
from skillshelf.actions.edits import describe, link, repair
from skillshelf.actions.session import Session
from skillshelf.actions.switching import reapply, switch, undo
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import ACTIVE, is_switchable
from skillshelf.model.plan import Target
from skillshelf.plans.edits.descriptions import meant_description
from skillshelf.plans.switching.requests import current_target, level_of
from switch_homes import every_kind, git, hook, named

SETTINGS = ("settings.json", "settings.local.json", "config.toml", "opencode.json", "opencode.jsonc")
PLACES = [".claude/skills/folder", ".agents/skills/shared", f"{PROJECT}/.claude/skills/draft", ".claude/skills/stored"]
WEB, WORKTREE, OTHER = f"{PROJECT}/web", "work/second", "work/other"
PROJECTS = [PROJECT, WEB, WORKTREE, OTHER]
NEEDED = [".claude/skills/hooked/hook.sh", ".agents/skills/served/server.py"]
SOURCED, IMPORTED = ".claude/skills/office/lib.sh", ".claude/skills/imported/skill.md"
HARD_LINK = "backup/twin.md"
# Each pre-approves a tool, which is in force only while Claude Code reads its frontmatter.
ARMED = {
    "gapped": (".claude/skills/gapped/SKILL.md", "\n"),
    "lower": (".claude/skills/lower/skill.md", ""),
    "imported": (IMPORTED, ""),
    "foreign": (".codex/skills/foreign/SKILL.md", ""),
}
EDITED = [*ARMED, "twin", "folder", "shared", "team", "office", "served"]
IN_A_PROJECT = st.sampled_from([PROJECT, *PROJECTS])


def without_description(content):
    """A link's target stays as it is."""
    if isinstance(content, str):
        return content
    return re.sub(rb"description: .*\n", b"", content.lstrip(b"\n"))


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
        self.add_skills_to_edit()
        self.shelf = home.shelf()
        self.first_tree = self.tree()
        self.files = self.contents()
        self.outside_keys = []
        self.versions = 1
        self.untouched = True

    def add_skills_to_edit(self):
        home = self.home
        for name, (file, start) in ARMED.items():
            home.write(
                {file: f"{start}---\nname: {name}\ndescription: About {name}\nallowed-tools: Bash\n---\nSteps.\n"}
            )
        for name in ("office", "report"):
            named(home, name, ".claude/skills")
        home.write({SOURCED: "true", ".claude/skills/report/scripts/make.sh": f'. "$HOME/{SOURCED}"'})
        home.write({".claude/CLAUDE.md": f"@~/{IMPORTED}\n", "backup": {"dir": True}})
        (home / HARD_LINK).hardlink_to(named(home, "twin", ".claude/skills"))

    def tree(self):
        return {path: value for path, value in self.home.tree().items() if "/.git/" not in path}

    def contents(self):
        """But for settings, what an edit may change, and the plugins' copies, which an update replaces."""
        found = Counter()
        for path, (content, _) in self.tree().items():
            if content and "/plugins/" not in path and os.path.basename(path) not in SETTINGS:
                found[without_description(content)] += 1
        return found

    def armed(self):
        """The skills whose pre-approved tool is in force."""
        placements = self.session().view.inventory.setup("claude-code").placements
        active = (p for p in placements if p.name in ARMED and p.state in ACTIVE)
        return {p.name for p in active if Path(p.file).read_text().startswith("---")}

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
        armed = self.armed()
        try:
            outcome = action(session)
        except RefusalError:
            assert self.tree() == tree
            assert not any(past.failure for past in session.history.changes)
            return None
        assert not outcome.missed
        warnings = " ".join(outcome.plan.cautions)
        assert all(name in warnings for name in self.armed() - armed)
        assert self.tree()[HARD_LINK] == tree[HARD_LINK] or "hard link" in warnings
        for step in outcome.plan.links:
            self.files += Counter({step.target: -1 if step.removed else 1})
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
        keys, before = [skills[pick % min(len(skills), 26)].key for pick in picks], self.levels()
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

    def edit(self, name, action, then_undo):
        """Its warnings come before its first write, and an undo restores every byte."""
        skills = [skill for skill in self.session().view.inventory.skills if skill.name == name]
        if not skills:
            return None
        tree, warnings = self.tree(), []

        def warn(text):
            assert self.tree() == tree
            warnings.append(text)

        outcome = self.attempt(lambda session: action(session, skills[0].key, Consent(warn=warn)))
        if not outcome or not outcome.number:
            assert self.tree() == tree
            return None
        assert warnings == list(outcome.plan.cautions)
        if then_undo:
            assert self.attempt(lambda session: undo(session, outcome.number), OTHER).succeeded
            assert self.tree() == tree
            return None
        return outcome

    @rule(name=st.sampled_from(EDITED), text=st.sampled_from(["New", "a: b #c", "x --- y"]), then_undo=st.booleans())
    def describe(self, name, text, then_undo):
        outcome = self.edit(name, lambda session, key, consent: describe(session, key, text, "", consent), then_undo)
        if outcome:
            assert meant_description(Path(outcome.plan.splices[0].file).read_text()) == text

    @rule(name=st.sampled_from(list(ARMED)), then_undo=st.booleans())
    def repair(self, name, then_undo):
        self.edit(name, lambda session, key, consent: repair(session, [key], consent), then_undo)

    @rule(
        name=st.sampled_from(["foreign", *EDITED]),
        agent=st.sampled_from(["claude-code", "codex"]),
        then_undo=st.booleans(),
    )
    def link(self, name, agent, then_undo):
        def link_into_agent(session, key, consent):
            return link(Session(self.shelf, session.view.for_agent(agent)), [key], consent)

        if self.edit(name, link_into_agent, then_undo):
            assert name in self.home.names(agent=agent)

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
        self.files = Counter({text: n for text, n in self.files.items() if "name: private" not in str(text)})
        self.untouched = False

    @rule(place=st.sampled_from(PLACES))
    def reinstall(self, place):
        if not os.path.lexists(self.home / place):
            name, text = os.path.basename(place), f"Version {self.files.total()}"
            path = self.home.skill(name, text, extra=f"name: {name}\n", root=os.path.dirname(place), body=text)
            self.files[without_description(path.read_bytes())] += 1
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

    @invariant()
    def imports_and_scripts_find_their_files(self):
        assert (self.home / IMPORTED).exists()
        assert (self.home / SOURCED).exists()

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
TestSwitching.settings = settings(max_examples=12, stateful_step_count=18)
