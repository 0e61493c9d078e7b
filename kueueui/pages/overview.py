from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from dispatch.models import Mode
from dispatch.snapshots import baseline
from kueueui.pages.snapshots import snapshot_page
from queues.models import Snapshot


@require_safe
@snapshot_page
def overview(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    return render(request, "snapshots/overview.html", {"snapshot": snapshot, "run": baseline(snapshot, Mode.NOW)})


urlpatterns = [path("snapshots/<int:pk>/", overview, name="snapshot")]
