"""What every change keeps, for random drafts on one home with a skill of each kind."""

from collections import Counter

from hypothesis import event, example, given, settings
from hypothesis import strategies as st

from drafts import OTHER, budget, pack_ids, pin_names, plan_shown, session_of, skills, start_hook
from homes import PROJECT
from lacking import need
from logs import Transcript
from skillshelf.actions import drafts
from skillshelf.actions.changing import Consent
from skillshelf.actions.fit import apply_draft, plan_draft
from skillshelf.actions.pins import pin_states
from skillshelf.model.draft import Fate, Way
from skillshelf.model.plan import Target

OWN = ["called", "caller", "hooked", "plain", "used"]
NAMES = [*OWN, "local", "kit:wash", "kit:dry", "set:cut", "set:bend"]
SHORTER = "Shorter"

_names = st.sampled_from(NAMES)
CHOICES = st.lists(
    st.one_of(
        st.tuples(st.just("want"), _names, st.booleans()),
        st.tuples(st.just("switch"), _names, st.sampled_from([Target.OFF, Target.NAME_ONLY, Target.MANUAL_ONLY])),
        st.tuples(st.just("only here"), _names, st.just(Target.ON)),
        st.tuples(st.just("pack"), st.sampled_from(["kit@shop", "set@shop"]), st.sampled_from(Fate)),
        st.tuples(st.just("describe"), _names, st.just(SHORTER)),
    ),
    max_size=4,
)


def build(home, columns):
    for name in OWN:
        body = "**REQUIRED SUB-SKILL:** Use `called` next.\n" if name == "caller" else name
        home.skill(name, f"{name} " * 12, body=body)
    home.skill("local", "local " * 12, root=f"{PROJECT}/.claude/skills")
    home.plugin("kit", {"wash": "wash " * 14, "dry": "dry " * 14})
    home.plugin("set", {"cut": "cut " * 14, "bend": "bend " * 14})
    home.write({".claude/skills/hooked/run.sh": "true", ".codex/config.toml": ""}).know(OTHER)
    home.skill("theirs", extra="name: theirs\n", root=".codex/skills")
    hook = start_hook("sh ~/.claude/skills/hooked/run.sh")
    budget(home, columns, enabledPlugins={"kit@shop": True, "set@shop": True}, **hook)
    Transcript(home).typed("used")


def choose(session, kind, name, value):
    if kind == "pack":
        drafts.choose_for_packs(session, pack_ids(session, name), value)
    elif kind == "want":
        drafts.want(session, skills(session, name), value)
    elif kind == "describe":
        drafts.draft_description(session, *skills(session, name), value)
    else:
        drafts.draft_switches(session, skills(session, name), value, only_here=kind == "only here")


def skill_bodies(tree):
    """The content of every skill's files, wherever they lie. A draft may rewrite what comes before a body."""
    return Counter(
        content.rpartition(b"---\n")[2] for path, (content, _) in tree.items() if path.endswith((".md", ".sh"))
    )


def catalog_text(home, **place):
    return session_of(home, **place).view.catalog.text


@settings(max_examples=25)
@example(wanted=["caller", "hooked"], choices=[], way=Way.TRIM, here=False, columns=270)
@given(
    wanted=st.lists(st.sampled_from([*NAMES, "caller"]), min_size=1, max_size=3),
    choices=CHOICES,
    way=st.sampled_from([Way.TRIM, Way.BUDGET, Way.TRIM, Way.ROUTER, None]),
    here=st.booleans(),
    columns=st.sampled_from([270, 350, 500]),
)
def test_a_random_draft_keeps_the_five_rules(new_home, wanted, choices, way, here, columns):
    need("Linux")
    with new_home() as home:
        build(home, columns)
        session = session_of(home)
        drafts.want(session, skills(session, *wanted))
        for choice in choices:
            choose(session, *choice)
        drafts.choose_way(session, way)
        drafts.choose_scope(session, here)

        tree = home.tree()
        draft = drafts.stored_draft(session)
        other_project = catalog_text(home, project=OTHER)
        other_agent = catalog_text(home, agent="codex")
        planned = plan_draft(session).chosen
        shown = plan_shown(session)
        if planned.obstacle or shown.is_empty:
            event("nothing to apply")
            assert shown.is_empty
            return
        predicted = planned.catalog.text
        outcome = apply_draft(session, Consent(shown=shown.fingerprint))
        if not outcome.number:  # the check had a warning to show first
            outcome = apply_draft(session, Consent(shown=outcome.plan.fingerprint))
        assert outcome.number == 1
        goal = {skill.name for skill in planned.goal.skills}
        touched = {name for kind, name, _ in choices if kind in ("switch", "only here")}

        # No file is lost.
        assert skill_bodies(home.tree()) == skill_bodies(tree)

        # Nothing that works stops working, unless the user asked for that and was told.
        assert (home / ".claude/skills/hooked/run.sh").exists()
        if "caller" in goal and "caller" in home.names() and "called" not in home.names():
            assert "called" in touched
            assert any("called" in caution for caution in outcome.plan.cautions)

        # It reaches what was asked and no more.
        assert catalog_text(home, agent="codex") == other_agent
        asks_for_more = any(kind in ("only here", "describe") or value is Fate.ONLY_HERE for kind, _, value in choices)
        if here and not asks_for_more:
            assert catalog_text(home, project=OTHER) == other_project
        if catalog_text(home, project=OTHER) != other_project:
            (reach,) = outcome.plan.reach(str)
            assert reach.startswith(("It holds in every project.", "It reaches every project:"))

        # Done means done.
        assert catalog_text(home) == predicted
        reaching = {pin.skill.name for pin in pin_states(session_of(home)) if pin.reaches_model}
        assert {missed.name for missed in outcome.missed} == goal - reaching
        if outcome.succeeded:
            assert plan_shown(session).is_empty

        # Undo restores the meaning.
        assert home.run("undo").exit_code == 0
        assert (home.tree(), pin_names(home)) == (tree, [])
        restored = drafts.stored_draft(session)
        assert [set(part) for part in restored] == [set(part) for part in draft]
