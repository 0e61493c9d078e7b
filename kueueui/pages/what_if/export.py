from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from dispatch import what_if
from kueueui.pages.snapshots import snapshot_page
from kueueui.pages.what_if.common import named_draft
from kueueui.pages.what_if.start import back_on_error
from queues.models import Snapshot


@require_safe
@snapshot_page
@back_on_error
def export(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    draft = named_draft(snapshot, request.GET)
    if draft is None:
        raise Http404
    exported = what_if.export_of(snapshot, draft.manifests)
    if "download" not in request.GET:
        return render(request, "what_if/export.html", {"snapshot": snapshot, "name": draft.name, "export": exported})
    disposition = content_disposition_header(as_attachment=True, filename=f"{slugify(draft.name) or 'scenario'}.zip")
    headers = {"Content-Type": "application/zip", "Content-Disposition": disposition}
    return HttpResponse(what_if.archive(exported, draft.name), headers=headers)
