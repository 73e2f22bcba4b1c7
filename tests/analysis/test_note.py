"""The limits of a note, whatever the skills say."""

from hypothesis import given, settings
from hypothesis import strategies as st

from skillshelf.analysis.contents.invisible import count_invisible, plain_line
from skillshelf.analysis.search.note import fit_together, matches_note, pins_note
from skillshelf.model.notes import Offer

CLIENT_LIMIT = 10_000
PIECES = st.sampled_from(["word ", "\n", "\u2028", "\u200b", "</a>", "<", "/", "长" * 300, "🎂" * 300, "x" * 900])
DESCRIPTIONS = st.lists(PIECES | st.text(max_size=5), max_size=8).map("".join)


def offers_for(descriptions):
    return [
        Offer(f"skill-{number}", plain_line(text), file="", shown_path="", is_cut=True, is_pinned=True)
        for number, text in enumerate(descriptions)
    ]


@settings(max_examples=60)
@given(st.lists(DESCRIPTIONS, max_size=10), st.integers(1, 30))
def test_a_note_fits_the_client_and_has_one_plain_line_for_each_offer(descriptions, copies):
    pins = pins_note(offers_for(descriptions * copies))
    matches = matches_note(offers_for(descriptions))
    assert len(matches.offers) == len(descriptions)
    for note in (pins, matches):
        assert len(note.text.encode()) < CLIENT_LIMIT
        assert [line.partition(":")[0] for line in note.text.splitlines()[1:]] == [f"- {o.name}" for o in note.offers]
        assert ("</" in note.text, count_invisible(note.text)) == (False, 0)
    if fit_together(pins, matches):
        assert len(f"{pins.text}\n\n{matches.text}".encode()) < CLIENT_LIMIT


def test_pins_are_shortened_before_one_is_left_out():
    assert pins_note(offers_for(["word " * 200])).text.endswith(("word " * 200).strip())
    assert len(pins_note(offers_for(["word " * 200] * 100)).offers) == 100


def test_a_pin_that_is_short_of_room_still_gets_more_than_the_catalog_has():
    offers = [offer._replace(sent_length=200) for offer in offers_for(["word " * 200] * 100)]
    assert min(map(len, pins_note(offers).text.splitlines()[1:])) > 220
