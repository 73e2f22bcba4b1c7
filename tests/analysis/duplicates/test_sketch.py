import re

from hypothesis import given
from hypothesis import strategies as st

from skillshelf.analysis.duplicates.sketch import SHINGLES, SKETCH, SKETCH_SIZE, unpack, words

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"


@given(st.text(st.sampled_from("aZ9_ -\n\x1fßÉ—\xa0я日本・\u0e31\udc80") | st.characters()))
def test_words_are_runs_of_letters_or_single_unspaced_characters(text):
    assert words(text) == re.findall(rf"[^\W{UNSPACED}]+|[{UNSPACED}]", text.casefold())


@given(st.integers(0, 600))
def test_a_sketch_holds_the_lowest_hashes(length):
    content = " ".join(map(str, range(length))).encode()
    assert list(unpack(SKETCH.parse(content).lowest)) == sorted(unpack(SHINGLES.parse(content).packed))[:SKETCH_SIZE]
