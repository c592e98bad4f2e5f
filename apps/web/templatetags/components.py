"""The components that pages are made of. Every template has them without a `load`."""

import json
import math
from typing import TYPE_CHECKING, Any

from django import template
from django.core.paginator import Page
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the Bootstrap Icons."""
    return format_html('<i class="bi bi-{}" aria-hidden="true"></i>', name)


@register.simple_block_tag
def card(content: str, title: str = "", note: str = "", flush: bool = False) -> SafeString:
    """`flush` drops the padding, for a table or list that reaches the edges."""
    return render_to_string(
        "components/card.html", {"content": content, "title": title, "note": note, "flush": flush}
    )


@register.simple_block_tag
def empty_state(content: str, title: str, text: str = "", icon: str = "inbox") -> SafeString:
    """The content is the buttons that fill the gap."""
    return render_to_string(
        "components/empty.html", {"content": content, "title": title, "text": text, "icon": icon}
    )


@register.simple_block_tag
def notice(content: str, tone: str = "info") -> SafeString:
    """`tone` is info, success, warning or danger."""
    return render_to_string("components/notice.html", {"content": content, "tone": tone})


@register.simple_block_tag
def chart(content: str, figure: "Figure", title: str) -> SafeString:
    """The content is the caption: what the chart means, in a sentence."""
    context = {"caption": content, "title": title, "height": figure.layout.height}
    return render_to_string("components/chart.html", context | {"figure": json.loads(figure.to_json())})


@register.simple_block_tag
def download_menu(content: str, label: str = "Download") -> SafeString:
    """The content is links of the class dropdown-item."""
    return render_to_string("components/download_menu.html", {"content": content, "label": label})


@register.simple_tag(takes_context=True)
def nav_link(
    context: template.RequestContext, label: str, symbol: str, view: str, *args: object, within: str = ""
) -> SafeString:
    """A link in the sidebar, marked on its own page and on all pages of the URL namespaces `within`."""
    url, match = reverse(view, args=args), context.request.resolver_match
    current = url == context.request.path or (match is not None and match.namespace in within.split())
    mark = SafeString(' aria-current="page"' if current else "")
    return format_html('<a class="sidebar-link" href="{}"{}>{}{}</a>', url, mark, icon(symbol), label)


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, view: str, *args: object) -> SafeString:
    url = reverse(view, args=args)
    mark = SafeString(' aria-current="page"' if url == context.request.path else "")
    return format_html('<a href="{}"{}>{}</a>', url, mark, label)


@register.inclusion_tag("components/stat.html")
def stat(label: str, value: object, note: str = "", tone: str = "") -> dict[str, Any]:
    return {"label": label, "value": value, "note": note, "tone": tone}


@register.simple_tag
def badge(text: str, tone: str = "secondary") -> SafeString:
    return format_html('<span class="badge bg-{0}-subtle text-{0}-emphasis">{1}</span>', tone, text)


@register.inclusion_tag("components/pager.html", takes_context=True)
def pager(context: template.RequestContext, page: Page[Any]) -> dict[str, Any]:
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    return {"page": page, "numbers": numbers, "query": context.request.GET}


@register.inclusion_tag("components/sort_header.html", takes_context=True)
def sort_header(context: template.RequestContext, column: str, label: str, css: str = "") -> dict[str, Any]:
    """A `th` that sets ?sort= for `sorted_by`."""
    query = context.request.GET
    order = {column: "ascending", f"-{column}": "descending"}.get(query.get("sort", ""))
    following = f"-{column}" if order == "ascending" else column
    return {"label": label, "css": css, "order": order, "following": following, "query": query}


@register.filter
def number(value: object, digits: int = 2) -> str:
    """A figure with a true minus sign, or a dash where it is undefined."""
    if value is None or value == "" or not math.isfinite(figure := float(str(value))):
        return "–"
    return f"{figure:z,.{digits}f}".replace("-", "−")


@register.filter
def percent(value: float | None, digits: int = 0) -> str:
    return "–" if value is None or math.isnan(value) else f"{number(100 * value, digits)}%"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
