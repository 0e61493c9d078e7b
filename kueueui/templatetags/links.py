"""Names as links: `{% load links %}`. Each tag reads `snapshot` from the context.

{% workload_link cluster namespace name %}      {% workload_link cluster "namespace/name" text="the head" %}
{% local_queue_link cluster namespace name %}   {% cluster_queue_link cluster name %}
{% cohort_link cluster name %}                  {% flavor_link cluster name %}
{% object_link kind cluster name %}             {% cluster_link name %}        {% url "run" run.pk %}
"""

import re
from collections.abc import Callable, Mapping

from django import template
from django.utils.html import format_html, format_html_join

from kueueui.links import PAGES, Links

register = template.Library()


def anchor(url: str, text: object) -> str:
    return format_html('<a href="{}">{}</a>', url, text) if url else format_html("{}", text or "")


@register.simple_tag(takes_context=True)
def object_link(context: template.Context, kind: str, cluster: str | None, *names: str | None, text: str = "") -> str:
    return anchor(Links(context["snapshot"]).to(kind, cluster, *names), text or names[-1])


@register.simple_tag(takes_context=True)
def cluster_link(context: template.Context, name: str | None) -> str:
    return anchor(Links(context["snapshot"]).cluster(name) if name else "", name)


@register.filter
def linked(text: str, urls: Mapping[str, str]) -> str:
    """The text, with each of these names in it as a link."""
    names = "|".join(map(re.escape, sorted(urls, key=len, reverse=True)))
    parts = re.split(rf"(?<![\w./-])({names})(?![\w-])", text) if urls else [text]
    return format_html_join("", "{}", ((anchor(urls.get(part, ""), part),) for part in parts))


def _tag_for(kind: str) -> Callable[..., str]:
    def link(context: template.Context, cluster: str | None, *names: str | None, text: str = "") -> str:
        return object_link(context, kind, cluster, *names, text=text)

    return link


for _kind, _page in PAGES.items():
    register.simple_tag(_tag_for(_kind), takes_context=True, name=f"{_page.replace('-', '_')}_link")
