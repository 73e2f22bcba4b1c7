"""Codex's parsing and fitting, on generated input."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from skillshelf.agents.codex.fields import read_fields
from skillshelf.agents.codex.fitting import SkillLine, character_cost, fit, token_cost
from skillshelf.agents.codex.policy import read_policy

LINES = st.lists(
    st.builds(SkillLine, st.text("abя", min_size=1, max_size=9), st.text("a я日😀", max_size=40), st.just("p"))
)
COSTS = st.sampled_from([token_cost, character_cost])
WORDS = st.lists(st.sampled_from(["Use", "when:", "it's", "отчёт", '"x"', "C#", "[a]", "日本語"]), max_size=8)
SCRAPS = st.lists(
    st.sampled_from(["description", "name", "metadata", "policy", "products", *": \n\r\t#'\"[]{}|>&*!-?\ufeff\x00a"])
).map("".join)


def swept(lines, left, cost):
    """Applies the client's rule literally: one character at a time, until a sweep changes nothing."""
    kept = [0] * len(lines)
    before = None
    while kept != before:
        before = kept.copy()
        for n, line in enumerate(lines):
            rise = cost(line.render(kept[n] + 1)) - cost(line.render(kept[n]))
            if kept[n] < len(line.text) and rise <= left:
                kept[n] += 1
                left -= rise
    return kept


@given(LINES, st.integers(0, 150), COSTS)
def test_sharing_out_equals_sweeping_one_character_at_a_time(lines, spare, cost):
    bare = sum(cost(line.render(0)) for line in lines)
    assert fit(lines, bare + spare, cost) == swept(lines, spare, cost)


@given(LINES, st.integers(0, 120), COSTS)
def test_the_limit_holds_and_no_dropped_line_would_have_fitted(lines, limit, cost):
    pairs = list(zip(lines, fit(lines, limit, cost), strict=True))
    left = limit - sum(cost(line.render(kept)) for line, kept in pairs if kept is not None)
    assert left >= 0
    assert all(cost(line.render(0)) > left for line, kept in pairs if kept is None)


@given(WORDS, st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_one_line_description_reads_the_same_quoted_or_bare(words, line_end, quoted):
    text = " ".join(["Does", *words, "things"])
    value = json.dumps(text, ensure_ascii=False) if quoted else text
    fields = read_fields(line_end.join(["---", f"description: {value}", "---", ""]).encode())
    assert (fields.description, fields.error) == (text, "")


@settings(max_examples=300)
@given(SCRAPS)
def test_any_frontmatter_gives_a_description_or_a_cause(scraps):
    fields = read_fields(f"---\ndescription: {scraps}\n---\n".encode())
    assert bool(fields.description) != bool(fields.error)
    assert "\n" not in fields.name + fields.description


@given(SCRAPS)
def test_a_policy_file_with_an_error_hides_nothing(scraps):
    policy = read_policy(f"policy:\n  allow_implicit_invocation: false\n{scraps}".encode())
    assert not (policy.error and policy.manual_only)
