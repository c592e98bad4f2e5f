"""Objects that a query string names."""

from django.http import Http404


def id_in(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Http404
    return int(text)
