"""Presets, saved scenarios, and what a scenario changes in a snapshot."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from dispatch import what_if
from dispatch.comparisons import Draft, read_draft
from dispatch.models import Mode, SavedScenario
from dispatch.scenarios.offers import Offer
from dispatch.scenarios.presets import PRESETS
from kueueui.access import audit
from kueueui.api.fields import ID_PATTERN, validated
from kueueui.api.ready import ready_snapshot
from queues.manifests.writing import to_yaml
from queues.models import Snapshot


class ProposalSerializer(serializers.Serializer[Any]):
    feature = serializers.CharField()
    nearest = serializers.CharField(help_text="What the snapshot's Kueue has in its place.")


class PresetSerializer(serializers.Serializer[Offer]):
    name = serializers.CharField(source="preset.name")
    title = serializers.CharField(source="preset.title")
    summary = serializers.CharField(source="preset.summary")
    proposed = serializers.BooleanField(source="preset.proposed")
    changes_nothing = serializers.BooleanField()
    steps = serializers.ListField(child=serializers.CharField(), help_text="What it takes beyond `kubectl apply`.")
    proposals = ProposalSerializer(many=True)


class StudySerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="study.name")
    title = serializers.CharField(source="study.title")
    question = serializers.CharField(source="study.question")
    mode = serializers.ChoiceField(Mode.choices, source="study.mode")
    presets = PresetSerializer(many=True)


class WhichScenarioSerializer(serializers.Serializer[Draft]):
    """Exactly one of the three."""

    manifests = serializers.CharField(required=False, trim_whitespace=False, help_text="YAML or JSON text.")
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    saved = serializers.PrimaryKeyRelatedField(
        queryset=SavedScenario.objects.all(), pk_field=serializers.IntegerField(), required=False
    )

    def validate(self, attrs: dict[str, Any]) -> Draft:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give one of manifests, preset and saved.")
        if "preset" in attrs:
            return what_if.preset_drafts(self.context["snapshot"], attrs["preset"])[0]
        return what_if.saved_draft(attrs["saved"]) if "saved" in attrs else read_draft("scenario", attrs["manifests"])


class ChangeSerializer(serializers.Serializer[Any]):
    cluster = serializers.CharField()
    subject = serializers.CharField()
    verb = serializers.ChoiceField(["added", "changed", "deleted"])
    diff = serializers.ListField(child=serializers.CharField())


class PreviewSerializer(serializers.Serializer[Any]):
    manifests = serializers.CharField()
    changes = ChangeSerializer(many=True)
    events = serializers.ListField(child=serializers.CharField())
    proposals = ProposalSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())


class ExportSerializer(serializers.Serializer[Any]):
    files = serializers.DictField(child=serializers.CharField(), help_text="YAML text, by path.")
    steps = serializers.ListField(child=serializers.CharField())
    undo = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())
    proposals = ProposalSerializer(many=True, help_text="If any, the files are the nearest deployable scenario's.")


class WhatIfViewSet(viewsets.GenericViewSet[Snapshot]):
    queryset = Snapshot.objects.all()
    lookup_value_regex = ID_PATTERN
    pagination_class = None

    def _draft(self, snapshot: Snapshot) -> Draft:
        draft: Draft = validated(WhichScenarioSerializer, self.request.data, snapshot=snapshot)
        return draft

    @extend_schema(responses=StudySerializer(many=True))
    @action(detail=True)
    def presets(self, request: Request, pk: str) -> Response:
        """The studies that apply, each with its presets. A comparison takes the name of either as its `preset`."""
        studies = [{"study": study, "presets": offers} for study, offers in what_if.offers(ready_snapshot(pk)).items()]
        return Response(StudySerializer(studies, many=True).data)

    @extend_schema(request=WhichScenarioSerializer, responses=PreviewSerializer)
    @action(detail=True, methods=["post"], url_path="scenario-preview")
    def scenario_preview(self, request: Request, pk: str) -> Response:
        """Check a scenario against the snapshot, and say what it changes."""
        snapshot = self.get_object()
        manifests = self._draft(snapshot).manifests
        text = to_yaml(each.document() for each in manifests)
        return Response(PreviewSerializer(what_if.preview(snapshot, manifests)._asdict() | {"manifests": text}).data)

    @extend_schema(request=WhichScenarioSerializer, responses=ExportSerializer)
    @action(detail=True, methods=["post"], url_path="scenario-export")
    def scenario_export(self, request: Request, pk: str) -> Response:
        """The files and steps that make a scenario real, and undo it."""
        snapshot = self.get_object()
        draft = self._draft(snapshot)
        exported = what_if.export_of(snapshot, draft.manifests)
        audit.record(request, "export", f"scenario {draft.name} of {audit.describe(snapshot)}")
        return Response(ExportSerializer(exported).data)


class SavedScenarioSerializer(serializers.ModelSerializer[SavedScenario]):
    name = serializers.CharField(max_length=100)
    manifests = serializers.CharField(source="yaml", trim_whitespace=False, help_text="YAML or JSON text.")

    class Meta:
        model = SavedScenario
        read_only_fields = ["updated_at", "created_by"]
        fields = ["id", "name", "manifests", *read_only_fields]

    def create(self, validated_data: dict[str, Any]) -> SavedScenario:
        draft = read_draft(validated_data["name"], validated_data["yaml"])
        return what_if.save(draft, created_by=self.context["request"].user.get_username())

    def update(self, instance: SavedScenario, validated_data: dict[str, Any]) -> SavedScenario:
        draft = read_draft(validated_data.get("name", instance.name), validated_data.get("yaml") or instance.yaml())
        return what_if.save(draft, over=instance)


class SavedScenarioViewSet(viewsets.ModelViewSet[SavedScenario]):
    """Scenarios that are kept. Each can be run on any snapshot."""

    queryset = SavedScenario.objects.all()
    serializer_class = SavedScenarioSerializer
    lookup_value_regex = ID_PATTERN
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    @extend_schema(request=None, responses={201: SavedScenarioSerializer})
    @action(detail=True, methods=["post"])
    def clone(self, request: Request, pk: str) -> Response:
        copy = what_if.clone(self.get_object(), request.user.get_username())
        return Response(self.get_serializer(copy).data, status.HTTP_201_CREATED)

    def perform_destroy(self, instance: SavedScenario) -> None:
        with audit.deleting(self.request, instance):
            instance.delete()
