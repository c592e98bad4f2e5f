from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from django.contrib import messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

if TYPE_CHECKING:
    from django.shortcuts import SupportsGetAbsoluteUrl

Row = TypeVar("Row", bound=Model)


def delete_page(
    request: HttpRequest,
    row: Row,
    consequence: str,
    then: "str | SupportsGetAbsoluteUrl",
    delete: Callable[[Row], object] = lambda row: row.delete(),
) -> HttpResponse:
    """Asks first. A POST deletes the row, to which the caller has checked access, and leads to `then`."""
    if request.method != "POST":
        return render(request, "confirm_delete.html", {"object": row, "consequence": consequence})
    delete(row)
    messages.success(request, f"The {row._meta.verbose_name} “{row}” has been deleted.")
    return redirect(then)
