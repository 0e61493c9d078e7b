from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from dispatch.snapshots import STATED_FIELDS, Upload, accept_upload, amend, delete_snapshot
from dispatch.work.queueing import cancel
from kueueui.access import audit
from kueueui.api.fields import ID_PATTERN, ErrorField, PageField, validated
from queues.models import Snapshot


class SnapshotSerializer(serializers.ModelSerializer[Snapshot]):
    url = PageField()
    error = ErrorField()

    class Meta:
        model = Snapshot
        read_only_fields = ["state", "stage", "progress", "created_at", "created_by", "kept", "skipped", "warnings"]
        fields = ["id", "name", "url", "error", *STATED_FIELDS, *read_only_fields]

    def update(self, instance: Snapshot, validated_data: dict[str, Any]) -> Snapshot:
        amend(instance, **validated_data)
        return instance


class UploadSerializer(serializers.ModelSerializer[Snapshot]):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        allow_empty=False,
        help_text="YAML, JSON or archives, read together as a folder is.",
    )
    paths = serializers.ListField(
        child=serializers.CharField(max_length=1000),
        required=False,
        help_text="One for each file, in the same order. `WORKER/file.yaml` gives a file to a MultiKueue worker.",
    )

    class Meta:
        model = Snapshot
        fields = ["files", "paths", "name", *STATED_FIELDS]
        extra_kwargs = {"name": {"required": False, "allow_blank": True}}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        files = attrs["files"]
        paths = attrs.pop("paths", None) or [file.name for file in files]
        if len(paths) != len(files):
            raise serializers.ValidationError({"paths": f"There are {len(files)} files but {len(paths)} paths."})
        return attrs | {"files": [Upload(path, file.size, file) for path, file in zip(paths, files, strict=True)]}


class SnapshotViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[Snapshot],
):
    """The objects of a cluster or fleet at one moment. Deleting one deletes its runs and comparisons."""

    queryset = Snapshot.objects.all()
    serializer_class = SnapshotSerializer
    parser_classes = [JSONParser, MultiPartParser]
    lookup_value_regex = ID_PATTERN
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    @extend_schema(request={"multipart/form-data": UploadSerializer}, responses={202: SnapshotSerializer})
    def create(self, request: Request) -> Response:
        """Upload a dump. Poll the snapshot until its state is `ready` or `failed`."""
        snapshot = accept_upload(**validated(UploadSerializer, request.data), created_by=request.user.get_username())
        audit.record(request, "upload", snapshot)
        return Response(self.get_serializer(snapshot).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the import. A snapshot that has finished stays as it is."""
        cancel(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)

    def perform_update(self, serializer: serializers.BaseSerializer[Snapshot]) -> None:
        audit.record(self.request, "edit", serializer.save())

    def perform_destroy(self, instance: Snapshot) -> None:
        with audit.deleting(self.request, instance):
            delete_snapshot(instance)
