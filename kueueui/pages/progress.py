"""What the `{% progress %}` tag polls, for a comparison or any kind of job."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from dispatch.models import Comparison, Inquiry
from dispatch.work.queueing import job_kinds
from kueueui.templatetags.ui import progress
from queues.jobs import Job


@require_safe
@never_cache
def show_progress(request: HttpRequest, kind: str, pk: int) -> HttpResponse:
    kinds: list[type[Job | Comparison | Inquiry]] = [Comparison, Inquiry, *job_kinds()]
    model = next((each for each in kinds if each._meta.model_name == kind), None)
    if model is None:
        raise Http404
    job = model._default_manager.filter(pk=pk).first()
    if job is None or job.finished:
        return HttpResponseClientRefresh()
    return render(request, "fragments/progress.html", progress(job))


urlpatterns = [path("progress/<slug:kind>/<int:pk>/", show_progress, name="progress")]
