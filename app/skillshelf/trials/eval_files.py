"""Reads skill-creator's two kinds of file with requests."""

import json
from typing import Any

from skillshelf.model.errors import RefusalError
from skillshelf.model.trials import Request

FILE_LIMIT = 500_000  # bytes
_FORMS = 'Give an evals.json with a list of "evals", or a list of {"query", "should_trigger"}.'


def parse_requests(content: bytes) -> list[Request]:
    """Returns the requests in an evals.json or in a list of queries. Refuses any other content."""
    if len(content) > FILE_LIMIT:
        raise RefusalError(f"The file is larger than {FILE_LIMIT:,} bytes.")
    try:
        value = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"The file is not valid JSON: {error}.") from error
    match value:
        case {"evals": [_, *_] as entries} | ([_, *_] as entries):
            return [_request(entry, number) for number, entry in enumerate(entries, 1)]
    raise RefusalError(f"The file holds no requests. {_FORMS}")


def _request(entry: Any, number: int) -> Request:
    match entry:
        case {"query": str(text), "should_trigger": bool(should_fire)}:
            return Request(text, should_fire)
        case {"query": str()}:
            raise RefusalError(f'Entry {number} needs "should_trigger" to be true or false, without quotes.')
        case {"prompt": str(text)}:
            should_fire = entry.get("should_trigger") is not False
            return Request(text, should_fire, criteria=_criteria(entry))
    raise RefusalError(f'Entry {number} has no text under "prompt" or "query". {_FORMS}')


def _criteria(entry: dict[str, Any]) -> tuple[str, ...]:
    """Returns what an entry says of a good answer. Each key may hold one value or a list."""
    values = []
    for key in ("expected_output", "expectations", "assertions"):
        value = entry.get(key)
        if isinstance(value, list):
            values.extend(value)
        else:
            values.append(value)
    return tuple(_criterion(value) for value in values if value)


def _criterion(value: Any) -> str:
    match value:
        case str(text) | {"text": str(text)} | {"description": str(text)}:
            return text
    return json.dumps(value, ensure_ascii=False)
