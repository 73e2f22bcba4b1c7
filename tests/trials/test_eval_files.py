import json

import pytest

from skillshelf.model.errors import RefusalError
from skillshelf.model.trials import Request
from skillshelf.trials.eval_files import FILE_LIMIT, parse_requests


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_forms(encoding):
    evals = [
        {"id": 1, "prompt": "носки", "expected_output": "Pairs", "expectations": ["By colour"]},
        {"prompt": "b", "assertions": ["Short", {"name": "n", "text": "Polite"}, {"contains": "x"}]},
    ]
    assert parse_requests(json.dumps({"evals": evals}, ensure_ascii=False).encode(encoding)) == [
        Request("носки", criteria=("Pairs", "By colour")),
        Request("b", criteria=("Short", "Polite", '{"contains": "x"}')),
    ]
    queries = [{"query": "a", "should_trigger": True}, {"query": "b", "should_trigger": False}]
    assert parse_requests(json.dumps(queries).encode(encoding)) == [Request("a"), Request("b", False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[{]", "line 1"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"evals": []}', "no requests"),
        (b'[{"prompt": "a"}, 3]', "Entry 2"),
        (b'[{"query": "a", "should_trigger": "false"}]', "without quotes"),
        (b" " * (FILE_LIMIT + 1), "larger"),
    ],
    ids=range(6),
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(RefusalError, match=cause):
        parse_requests(content)
