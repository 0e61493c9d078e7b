"""A comparison to take away: one self-contained HTML file, Markdown, and its tables as CSV."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe

from dispatch.analysis.comparing import telling
from dispatch.analysis.comparing.groups import GROUPINGS
from dispatch.analysis.comparing.review import Review
from dispatch.models import Comparison
from dispatch.reviews import review_of
from kueueui.pages.comparison import changes_listing, review_context
from kueueui.queries.listing import csv_response

FILES = ("report.html", "report.md", "figures.csv", "changes.csv", *(f"by-{each}.csv" for each in GROUPINGS))
REPORTED_WORKLOADS = 200
_STYLES = ("vendor/bootstrap/bootstrap.min.css", "css/app.css", "css/comparison.css", "css/fleets.css")


def _static(name: str) -> str:
    """Our own files, which never hold the tag that would end their element."""
    return mark_safe(Path(str(finders.find(name))).read_text(encoding="utf-8"))


def _report(comparison: Comparison, review: Review) -> str:
    listing = changes_listing(review.detailed, QueryDict(), REPORTED_WORKLOADS) if review.detailed else None
    context = review_context(comparison, review, list(GROUPINGS), listing)
    context |= {"report": True, "styles": map(_static, _STYLES), "theme": _static("js/theme.js")}
    context["body"] = body = render_to_string("comparisons/review.html", context)
    if " data-chart>" in body:
        context |= {"plotly": _static("plotly/plotly.min.js"), "drawing": _static("js/charts.js")}
    return render_to_string("comparisons/report.html", context)


def exported(comparison: Comparison, review: Review, file: str) -> HttpResponse:
    """`file` is one of FILES."""
    (stem, suffix), phase = file.split("."), review.detailed or review.phases[-1]
    if stem == "report":
        text = _report(comparison, review) if suffix == "html" else telling.review_markdown(review)
        disposition = content_disposition_header(as_attachment=True, filename=f"comparison-{comparison.pk}.{suffix}")
        kind = "text/html" if suffix == "html" else "text/markdown"
        return HttpResponse(text, f"{kind}; charset=utf-8", headers={"Content-Disposition": disposition})
    if stem.startswith("by-"):
        table = telling.groups_frame(phase, stem.removeprefix("by-"))
    else:
        table = phase.changes if stem == "changes" else telling.figures_frame(review)
    return csv_response(table, f"comparison-{comparison.pk}-{stem}")


@require_safe
def export(request: HttpRequest, pk: int, file: str) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    if file not in FILES or not (review := review_of(comparison)):
        raise Http404
    return exported(comparison, review, file)


urlpatterns = [path("comparisons/<int:pk>/export/<str:file>", export, name="comparison-export")]
