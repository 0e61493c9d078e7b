"""The first page: how to take a dump, where to drop it, and samples. Its form posts to the API."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from dispatch.snapshots import Upload, accept_upload
from kueueui.access import audit
from queues import kubectl
from queues.manifests import limits
from queues.manifests.files import folder_files
from queues.models import Snapshot

SAMPLES_DIR = Path(__file__).parent.parent / "samples"
FIRST_SAMPLE = "head-of-line"
TRACE_EXAMPLE = """\
name,submit_time,runtime,team,priority,pods,gpu,gpu_type,cpu,memory
bert,2026-01-05T09:00:00Z,2h,vision,100,4,8,h100,16,128Gi
eval,2026-01-05T09:10:00Z,900,speech,0,1,1,a100,4,32Gi"""


@dataclass(frozen=True)
class Sample:
    folder: Path
    title: str
    description: str


def samples() -> dict[str, Sample]:
    found = {}
    for about in sorted(SAMPLES_DIR.glob("*/about.txt"), key=lambda path: (path.parent.name != FIRST_SAMPLE, path)):
        title, _, description = about.read_text(encoding="utf-8").partition("\n")
        found[about.parent.name] = Sample(about.parent, title.strip(), description.strip())
    return found


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    context = {
        "commands": {
            "cluster": kubectl.cluster_command(),
            "fleet": kubectl.fleet_command(),
            "karmada": kubectl.karmada_command(),
        },
        "trace_example": TRACE_EXAMPLE,
        "samples": samples(),
        "recent": Snapshot.objects.all()[:5],
        "max_bytes": limits.MAX_UPLOAD_BYTES,
        "max_gib": limits.MAX_UPLOAD_BYTES // limits.GIB,
        "max_files": limits.MAX_FILES,
    }
    return render(request, "home.html", context)


@require_POST
def try_sample(request: HttpRequest, slug: str) -> HttpResponse:
    sample = samples().get(slug)
    if sample is None:
        raise Http404
    files = [Upload(name, len(data), BytesIO(data)) for name, data in folder_files(sample.folder)]
    snapshot = accept_upload(files, name=f"Sample: {sample.title}", created_by=request.user.get_username())
    audit.record(request, "upload", snapshot)
    return redirect(snapshot)


urlpatterns = [
    path("", home, name="home"),
    path("samples/<slug:slug>/", try_sample, name="try-sample"),
]
