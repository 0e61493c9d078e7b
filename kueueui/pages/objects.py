"""The pages of cohorts, queues, flavors and clusters."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from kueueui.links import PAGES
from kueueui.pages.snapshots import snapshot_page
from queues import store
from queues.manifests.writing import to_yaml
from queues.models import Snapshot


@require_safe
@snapshot_page
def show(request: HttpRequest, snapshot: Snapshot, kind: str, cluster: str, name: str) -> HttpResponse:
    namespace, _, name = name.rpartition("/")
    document = store.find(snapshot, store.Key(cluster, kind, namespace, name))
    if document is None:
        raise Http404
    return render(request, "fragments/code.html", {"text": to_yaml([document])})


urlpatterns = [
    *(
        path(f"snapshots/<int:pk>/{page}s/<str:cluster>/<path:name>/", show, {"kind": kind}, name=page)
        for kind, page in PAGES.items()
    ),
    path(
        "snapshots/<int:pk>/clusters/<path:name>/",
        show,
        {"kind": "MultiKueueCluster", "cluster": "manager"},
        name="cluster",
    ),
    path("runs/<int:pk>/", show, name="run"),
]
