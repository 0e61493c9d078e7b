"""The parts of a page that shows a `Listing`: `{% load listing %}`."""

from django import template
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def sort_header(context: template.Context, title: str, key: str, style: str = "") -> str:
    """A `<th>` that sorts the context's `listing`. With `key="-wait"`, the first click puts the largest first."""
    listing = context["listing"]
    column, current = key.removeprefix("-"), listing.sort.split(",")[0]
    order = "none"
    if current.removeprefix("-") == column:
        order, key = ("descending", column) if current.startswith("-") else ("ascending", f"-{column}")
    query = listing.query.copy()
    query.pop("page", None)
    query["sort"] = key
    markup = '<th scope="col" class="{}" aria-sort="{}"><a href="?{}#list">{}</a></th>'
    return format_html(markup, style, order, query.urlencode(), title)
