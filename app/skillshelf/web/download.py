import re
from urllib.parse import quote

from fastapi.responses import Response

_TYPES = {"json": "application/json", "csv": "text/csv"}


def download(content: bytes, name: str, extension: str) -> Response:
    """The name may be any text."""
    file = quote(re.sub(r"\W+", "-", name).strip("-"))
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file}.{extension}"}
    return Response(content, media_type=_TYPES[extension], headers=headers)
