"""Files for the browser or an API client to save."""

import re
from io import BytesIO
from pathlib import Path

from django.http import FileResponse, HttpRequest
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from forcedchoice.arrays import Columns
from forcedchoice.errors import InputError
from forcedchoice.tables import CONTENT_TYPES, table_bytes


def download(content: bytes | Path, filename: str) -> FileResponse:
    """`filename` may hold a user's text; its ending sets the content type."""
    stream = BytesIO(content) if isinstance(content, bytes) else content.open("rb")
    name = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]+', "-", filename)
    return FileResponse(stream, as_attachment=True, filename=name)


FORMAT = OpenApiParameter("format", enum=list(CONTENT_TYPES), default="csv")
# Describes an API action that returns `table_download`.
table_schema = extend_schema(
    parameters=[FORMAT], responses={(200, kind): OpenApiTypes.BINARY for kind in CONTENT_TYPES.values()}
)


def table_download(request: HttpRequest | Request, columns: Columns, name: str) -> FileResponse:
    """As CSV, or as a workbook for ?format=xlsx."""
    wanted = request.GET.get("format", "csv")
    for kind in CONTENT_TYPES:
        if kind == wanted:
            return download(table_bytes(columns, kind), f"{name}.{kind}")
    raise InputError(f"The format must be {' or '.join(CONTENT_TYPES)}.")
