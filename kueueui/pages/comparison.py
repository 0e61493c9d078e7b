from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from dispatch.models import Comparison


@require_safe
def show_comparison(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    return render(request, "comparisons/comparison.html", {"comparison": comparison, "snapshot": comparison.snapshot})


urlpatterns = [path("comparisons/<int:pk>/", show_comparison, name="comparison")]
