"""Copies across agents."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from copies import prose
from homes import PROJECT
from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.model.placement import ENABLED, State

CLAUDE, CODEX, SHARED = ".claude/skills", ".codex/skills", ".agents/skills"
AGENTS = ("claude-code", "codex")


def copy(home, root, name="wash", extra=""):
    home.write({".codex/config.toml": ""}).settings()
    return home.skill(name, extra=f"name: {name}\n{extra}", root=root, body=prose(1))


def test_a_copy_that_each_agent_needs_is_no_waste(home):
    copy(home, CLAUDE)
    copy(home, CODEX)
    for agent in AGENTS:
        found = find_duplicates(home.view(agent))
        (cluster,) = found.clusters
        assert (found.frees, found.redundant, found.identical) == (0, [], [])
        assert [cluster.advice(skill).word for skill in cluster.skills] == ["needed", "needed"]
        for kept, other in (cluster.skills, cluster.skills[::-1]):
            assert "would be left without the skill" in cluster.keeping(kept).verdicts.needed[other]


def test_a_copy_linked_into_both_agents_replaces_the_one_that_a_single_agent_reads(home):
    shared, single = copy(home, SHARED), copy(home, CODEX)
    home.write({f"{CLAUDE}/wash": {"link": f"../../{SHARED}/wash"}})
    (in_claude,), (in_codex,) = (find_duplicates(home.view(agent)).redundant for agent in AGENTS)
    assert (in_codex.skill.file, in_codex.kept.file) == (str(single), str(shared))
    assert in_claude.frees == 0 < in_codex.frees


def test_a_spare_copy_names_the_one_that_its_own_agent_keeps(home):
    copy(home, CLAUDE, "a")
    copy(home, CODEX, "bb")
    copy(home, CODEX, "ccc")
    assert [(r.skill.name, r.kept.name) for r in find_duplicates(home.view()).redundant] == [("ccc", "bb")]


def best_states(home):
    """For each agent, whether it lists a copy, and whether it has one at all."""
    views = [home.view(agent) for agent in AGENTS]
    states = [{p.state for p in view.setup.placements if p.path} & ENABLED - {State.SHADOWED} for view in views]
    return [(State.DESCRIBED in found, bool(found)) for found in states]


ROOTS = (CLAUDE, CODEX, SHARED, f"{PROJECT}/{CLAUDE}", f"{PROJECT}/{SHARED}")
PLACES = st.tuples(st.sampled_from(ROOTS), st.sampled_from(["wash", "rinse"]))
MANUAL_BY_PLACE = st.dictionaries(PLACES, st.booleans(), min_size=2, max_size=6)


@settings(max_examples=15)
@given(copies=MANUAL_BY_PLACE, pick=st.integers(0, 5), tracked=st.booleans())
def test_whichever_copy_is_kept_no_agent_loses_the_skill(new_home, copies, pick, tracked):
    with new_home() as home:
        for (root, name), manual in copies.items():
            copy(home, root, name, "disable-model-invocation: true\n" * manual)
        if tracked:
            for step in (["init", "-q"], ["add", "."]):
                subprocess.run(["git", "-C", home.project, *step], check=True)
        before = best_states(home)
        (cluster,) = find_duplicates(home.view()).clusters
        if spare := cluster.keeping(cluster.skills[pick % len(copies)]).verdicts.replaceable:
            assert home.run("disable", *(skill.file for skill in spare)).exit_code == 0
        assert best_states(home) == before
