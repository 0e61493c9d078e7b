from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from kueueui.access.gate import account_of
from kueueui.models import AuditEvent


@require_safe
def audit_log(request: HttpRequest) -> HttpResponse:
    if not account_of(request).is_operator:
        raise PermissionDenied("Only operators can read the audit log.")
    page = Paginator(AuditEvent.objects.order_by("-id"), 100).get_page(request.GET.get("page"))
    return render(request, "access/audit.html", {"page": page})


urlpatterns = [path("audit/", audit_log, name="audit")]
