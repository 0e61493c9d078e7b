from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request

from dispatch.models import Run
from kueueui.access import audit
from kueueui.api.fields import ANY_OBJECT, ID_PATTERN, ErrorField
from kueueui.api.ready import ready_run


class RunSerializer(serializers.ModelSerializer[Run]):
    error = ErrorField()

    class Meta:
        model = Run
        fields = ["id", "snapshot", "mode", "options", "state", "error", "progress", "summary", "finished_at"]


class RunViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet[Run]):
    """One simulation of a snapshot."""

    queryset = Run.objects.all()
    serializer_class = RunSerializer
    lookup_value_regex = ID_PATTERN

    @extend_schema(responses=ANY_OBJECT)
    @action(detail=True)
    def result(self, request: Request, pk: str) -> HttpResponse:
        """What `kueueui simulate --format json` prints. The answer is 409 unless the run is ready."""
        run = ready_run(pk)
        audit.record(request, "export", run)
        return HttpResponse(run.result_json(), content_type="application/json")
