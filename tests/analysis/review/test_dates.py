import pytest

from skillshelf.analysis.review.dates import find_deadlines


def days(text):
    return [found.day for found in find_deadlines(text)]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-08-31", "2026/8/31", "2026.08.31", "2026-08-31T00:00:00Z", "31.08.2026", "31.8.2026", "31.08.26",
        "31/08/2026", "8/31/2026", "8/31/26", "31-08-2026", "31 August 2026", "31st of August, 2026", "31-Aug-2026",
        "August 31, 2026", "Aug. 31st 2026", "Monday, 31 Aug 2026", "August 2026", "the end of August 2026", "2026-08",
        "08/2026", "31 августа 2026 г.", "2026年8月31日", "**2026-08-31**.",
    ],
)  # fmt: skip
def test_each_spelling(spelling):
    [found] = find_deadlines(f"# Title\nPrices change. Re-check by {spelling}\n")
    assert (found.day, found.line, found.note) == ("2026-08-31", 2, "")
    assert found.text == f"Prices change. Re-check by {spelling}"


@pytest.mark.parametrize("spelling", ["Q3 2026", "2026-Q3"])
def test_a_quarter_stands_for_its_last_day(spelling):
    assert days(f"Revisit in {spelling}") == ["2026-09-30"]


@pytest.mark.parametrize(
    "line",
    [
        "Перепроверить до {}", "«Проверьте эти цены не позднее {}»", "Актуально до {}", "Следующая проверка: {}",
        "metadata:\n  review-by: {}", 'metadata: {{review_by: "{}"}}', "  reviewBy: '{}'", "**Review by:** {}",
        "Recheck the model names before {}", "Review this skill after {}", "Next review: {}", "Valid until {}",
        "Expires {}", "It must be re-checked by {}", "Verified 2020-01-01; re-verify by {}", "<!-- Re-check: {} -->",
        "Review due {}", "The next review is on {}",
    ],
)  # fmt: skip
def test_each_way_to_ask(line):
    assert days(line.format("30.08.2026")) == ["2026-08-30"]


@pytest.mark.parametrize(
    "line",
    [
        "Last reviewed {}", "Checked on {}", "Re-checked on {}", "Last review on {}", "Last re-check: {}",
        "The review on {} found nothing", "Updated: {}", "As of {}", "Reviewed by Ann on {}", "Проверено {}",
        "Перепроверено до {}", "Review commits before {}", "```\nRe-check by {}\n```", "Preview by {}",
        "Re-check by 2026-02-30", "Re-check by 2026-13-01",
    ],
)  # fmt: skip
def test_a_record_of_the_past_a_task_and_an_example_are_no_deadline(line):
    assert days(line.format("2026-08-30")) == []


def test_an_ambiguous_date_says_so():
    [found] = find_deadlines("Re-check by 04/03/2026")
    assert found.day == "2026-03-04"
    assert "ambiguous: 4 Mar 2026 or 3 Apr 2026" in found.note
    assert find_deadlines("Re-check by 04/04/2026")[0].note == ""


def test_a_line_of_nothing_but_cues_is_read_to_its_end():
    assert days("re-check-" * 3000 + " Re-check by 2026-08-30") == ["2026-08-30"]
