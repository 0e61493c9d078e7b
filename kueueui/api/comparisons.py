from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from dispatch import what_if
from dispatch.comparisons import (
    MAX_SCENARIOS,
    Draft,
    cancel_comparison,
    delete_comparison,
    read_draft,
    start_comparison,
)
from dispatch.models import Column, Comparison, Mode, SavedScenario, with_columns
from kueueui.access import audit
from kueueui.api.fields import ID_PATTERN, ErrorField, PageField
from queues.jobs import State
from queues.manifests.errors import InputError
from queues.models import Snapshot


class ColumnSerializer(serializers.Serializer[Column]):
    id = serializers.IntegerField(source="run_id")
    name = serializers.CharField()
    state = serializers.ChoiceField(State.choices, source="run.state")
    error = ErrorField()
    summary = serializers.JSONField(source="run.summary", allow_null=True)
    now_run = serializers.IntegerField(
        source="now_run_id", allow_null=True, help_text="The run that shows the moment the edit is applied."
    )


class ComparisonSerializer(serializers.ModelSerializer[Comparison]):
    url = PageField()
    state = serializers.ChoiceField(State.choices, read_only=True)
    error = ErrorField()
    progress = serializers.FloatField(read_only=True)
    runs = ColumnSerializer(source="columns", many=True, read_only=True)

    class Meta:
        model = Comparison
        read_only_fields = ["snapshot", "mode", "created_at", "created_by"]
        fields = ["id", "name", "url", "state", "error", "progress", *read_only_fields, "runs"]


class ScenarioSerializer(serializers.Serializer[Draft]):
    name = serializers.CharField(max_length=100)
    manifests = serializers.CharField(trim_whitespace=False, help_text="YAML or JSON text.")

    def validate(self, attrs: dict[str, str]) -> Draft:
        try:
            return read_draft(attrs["name"], attrs["manifests"])
        except InputError as error:
            raise serializers.ValidationError({"manifests": str(error)}) from error


class NewComparisonSerializer(serializers.Serializer[Comparison]):
    snapshot = serializers.PrimaryKeyRelatedField(queryset=Snapshot.objects.all(), pk_field=serializers.IntegerField())
    mode = serializers.ChoiceField(Mode.choices, required=False, help_text="By default `now`, or the preset's own.")
    scenarios = serializers.ListSerializer[Draft](child=ScenarioSerializer(), max_length=MAX_SCENARIOS, required=False)
    saved = serializers.PrimaryKeyRelatedField(
        queryset=SavedScenario.objects.all(), pk_field=serializers.IntegerField(), many=True, required=False
    )
    preset = serializers.CharField(
        required=False, help_text="A preset or a study, in place of `scenarios` and `saved`."
    )
    keep_arriving = serializers.IntegerField(
        required=False, min_value=0, max_value=2**31 - 1, help_text="Seconds of assumed arrivals, in a forecast."
    )
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    seed = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs.get("saved"):
            attrs.pop("saved", None)
        if ("preset" in attrs) == ("scenarios" in attrs or "saved" in attrs):
            raise serializers.ValidationError({"scenarios": "Give `scenarios`, `saved` or both; or else a `preset`."})
        return attrs

    def create(self, validated_data: dict[str, Any]) -> Comparison:
        if "preset" in validated_data:
            return what_if.compare_preset(**validated_data)
        drafts = [*validated_data.pop("scenarios", ()), *map(what_if.saved_draft, validated_data.pop("saved", ()))]
        return start_comparison(drafts=drafts, mode=validated_data.pop("mode", Mode.NOW), **validated_data)


@extend_schema_view(list=extend_schema(parameters=[OpenApiParameter("snapshot", int, description="Only its own.")]))
class ComparisonViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[Comparison],
):
    """Runs of one snapshot side by side. The first is always the snapshot unchanged."""

    serializer_class = ComparisonSerializer
    lookup_value_regex = ID_PATTERN
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet[Comparison]:
        comparisons = Comparison.objects.prefetch_related(with_columns())
        if snapshot := self.request.query_params.get("snapshot"):
            return comparisons.filter(snapshot=serializers.IntegerField(max_value=2**62).run_validation(snapshot))
        return comparisons

    @extend_schema(request=NewComparisonSerializer, responses={202: ComparisonSerializer})
    def create(self, request: Request) -> Response:
        """Start a comparison. Poll it until its state is `ready` or `failed`."""
        form = NewComparisonSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        comparison = form.save(created_by=request.user.get_username())
        return Response(self.get_serializer(comparison).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the runs that have not finished."""
        cancel_comparison(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)

    def perform_destroy(self, instance: Comparison) -> None:
        with audit.deleting(self.request, instance):
            delete_comparison(instance)
