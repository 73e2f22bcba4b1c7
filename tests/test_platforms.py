"""What can be checked of other platforms from this one."""

import pytest

from skillshelf.agents.gemini.places import rule_path


@pytest.mark.parametrize(
    ("folder", "spelled"),
    [("/home/me", "/home/me/"), ("/", "/"), ("C:\\Users\\me", "/C:/Users/me/"), ("/C:/Users/me/", "/C:/Users/me/")],
)
def test_a_gemini_rule_has_forward_slashes_at_both_ends(folder, spelled):
    assert rule_path(folder) == spelled
