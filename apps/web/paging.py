"""Big tables are sorted and paged on the server."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import F, Model, QuerySet
from django.http import HttpRequest
from rest_framework.pagination import PageNumberPagination

Row = TypeVar("Row", bound=Model)


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = 50) -> Page[Any]:
    """The page that ?page= names. To page through arrays, pass a range of their rows."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def sorted_by(request: HttpRequest, rows: QuerySet[Row], *columns: str) -> QuerySet[Row]:
    """Ordered as ?sort=COLUMN or ?sort=-COLUMN asks, if it is one of `columns`. Empty cells come last."""
    wanted = request.GET.get("sort", "")
    if (name := wanted.removeprefix("-")) not in columns:
        return rows
    direction = F(name).asc if name == wanted else F(name).desc
    return rows.order_by(direction(nulls_last=True), "pk")


class ApiPagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 5000
