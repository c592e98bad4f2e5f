"""One translation of the errors that a user can mend, for pages and API alike."""

from dataclasses import asdict
from typing import Any

from django.db.models import RestrictedError
from pydantic import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from forcedchoice.errors import InputError, Problem, problems_of

PROBLEMS_SHOWN = 200


def as_input_error(error: Exception) -> InputError | None:
    """None for a fault in the program."""
    if isinstance(error, ValidationError):
        return InputError("Check these values.", problems_of(error))
    if isinstance(error, RestrictedError):
        users = sorted(f"The {user._meta.verbose_name} “{user}”" for user in error.restricted_objects)
        return InputError("This is still in use. First delete what depends on it.", map(Problem, users))
    return error if isinstance(error, InputError) else None


def problem_records(error: InputError) -> list[dict[str, Any]]:
    return [asdict(problem) for problem in error.problems[:PROBLEMS_SHOWN]]


def api_error(exception: Exception, context: dict[str, Any]) -> Response | None:
    if error := as_input_error(exception):
        return Response({"detail": error.message, "problems": problem_records(error)}, status=400)
    return exception_handler(exception, context)
