"""Setting one value in frontmatter, and mending what agents would misread."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillshelf.formats.frontmatter_text import quoted, with_value
from skillshelf.formats.mending import Mended
from skillshelf.model.errors import RefusalError


def fenced(block):
    return f"---\n{block}\n---\nBody\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("description: Old  # why\n# next\nx: 1", 'description: "New"  # why\n# next\nx: 1'),
        ("description: >- # folded\n  Old\n\n# next\nodd key: 1", 'description: "New" # folded\n\n# next\nodd key: 1'),
        ("description: |\n  Old\n  # text\nx.y: 1", 'description: "New"\nx.y: 1'),
        ("description:\n  # why\n  Old\n  text\nключ: 1", 'description:\n  # why\n  "New"\nключ: 1'),
        ("description:\nx: 1", 'description: "New"\nx: 1'),
        ("description: # none yet\nx: 1", 'description: "New" # none yet\nx: 1'),
        ("description:\n- a\n- b\n# next\nx: 1", 'description: "New"\n# next\nx: 1'),
        ("x: &a Old\ndescription: *a", 'x: &a Old\ndescription: "New"'),
        ("{name: a, description: Old, x: 1}", '{name: a, description: "New", x: 1}'),
        ("description: Use when: old  # why\n# next\nx: 1", 'description: "New"  # why\n# next\nx: 1'),
        ("description: Old\nx: a: b\ndescription: Older", 'description: "New"\nx: a: b\ndescription: "New"'),
        ("x: 😀é\ndescription: Old😀\ny: 1", 'x: 😀é\ndescription: "New"\ny: 1'),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_value_changes(before, after, newline):
    before, after = (fenced(block).replace("\n", newline) for block in (before, after))
    assert with_value(before, "description", "New") == after


def test_text_that_was_cut_off_as_a_comment_is_not_left_behind():
    assert with_value(fenced("description: Fix #12"), "description", "Fix #12 now") == fenced(
        'description: "Fix #12 now"'
    )


def test_frontmatter_that_is_never_closed_is_refused():
    with pytest.raises(RefusalError, match="closes"):
        with_value("---\ndescription: Old\nBody", "description", "New")


def mended(content):
    return Mended(content, ["description"], ["description"])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Use when: asked", "Use when: asked"),
        ("Fix issue #12\n  and more", "Fix issue #12 and more"),
        ("#1 helper", "#1 helper"),
        ("a --- b", "a --- b"),
        ("'it''s --- b'", "it's --- b"),
        ("|\n  a\n  ---\n  b", "a\n---\nb\n"),
        ('"Say "hi" twice"', 'Say "hi" twice'),
        ('"Hi" or "bye"', '"Hi" or "bye"'),
        ("'It's good'", "It's good"),
        ('"C:\\Users\\me"', "C:\\Users\\me"),
        ("[beta] Sorts", "[beta] Sorts"),
        ("[beta]", "[beta]"),
        ("@team `x`", "@team `x`"),
        ("&more of it", "&more of it"),
        ("*Bold* start", "*Bold* start"),
        ('"Goes on\nunindented"', "Goes on unindented"),
    ],
)
def test_a_value_is_quoted_as_its_author_meant_it(written, meant):
    around = "# top\nname: a  # mine\ndescription: {}\n# next\nodd key: [1, 2]"
    assert mended(fenced(around.format(written)).encode()).text == fenced(around.format(quoted(meant)))


def test_a_nested_value_is_quoted_by_itself():
    assert mended(fenced("metadata:\n  a: b: c\n  d: 1").encode()).text == fenced('metadata:\n  a: "b: c"\n  d: 1')


@pytest.mark.parametrize(
    "content",
    [
        fenced('description: "Never closed').encode(),
        fenced("name: a\n  description: Stray").encode(),
        fenced("description: Text\n  license: MIT").encode(),
        fenced("description: Сортирует носки").encode("cp1251"),
        fenced("description: Sortuje skarpetki, łatwo i miło").encode("cp1250"),
        fenced("description: é").encode() + b"\xe9",
    ],
)
def test_what_is_open_to_doubt_is_refused(content):
    with pytest.raises(RefusalError):
        mended(content)


@settings(max_examples=300)
@given(st.text(" :#-'\"\n[]&*!|>aя\\", max_size=12))
def test_mending_twice_changes_nothing_more(value):
    try:
        once = mended(fenced(f"description: {value}\nx: 1").encode()).text
    except RefusalError:
        return
    assert once.endswith("x: 1\n---\nBody\n")
    assert mended(once.encode()).text == once
