"""Findings, the smallest fixes, and the advisor."""

from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from dispatch.advice import ask_advisor, findings_of, how_to_admit
from dispatch.analysis.advisor.moves import LEVERS, USUAL_LEVERS
from dispatch.inquiries import ask, cancel_inquiry, delete_inquiry
from dispatch.models import Inquiry, Mode
from kueueui.access import audit
from kueueui.api.fields import ANY_OBJECT, ErrorField, validated
from kueueui.api.ready import ready_snapshot
from queues.jobs import State


class InquirySerializer(serializers.Serializer[Inquiry]):
    id = serializers.IntegerField()
    snapshot = serializers.IntegerField(source="snapshot_id")
    question = serializers.JSONField()
    state = serializers.ChoiceField(State.choices)
    error = ErrorField()
    stage = serializers.CharField()
    progress = serializers.FloatField()
    answer = serializers.JSONField(
        allow_null=True, help_text="The fixes as `explain` has them, or what `advise` prints."
    )


class WorkloadSerializer(serializers.Serializer[Any]):
    workload = serializers.CharField(max_length=320, help_text="namespace/name: its own, its job's or a pod's.")
    cluster = serializers.CharField(max_length=253, default="", help_text="For a worker's own workload.")


class GoalSerializer(serializers.Serializer[Any]):
    goal = serializers.CharField(help_text="Such as p95-wait<=30m or team-a:preemptions<5.")
    levers = serializers.ListField(
        child=serializers.ChoiceField(list(LEVERS)), default=list(USUAL_LEVERS), max_length=len(LEVERS)
    )
    add_quota = serializers.BooleanField(default=False, help_text="If need be, find the least extra quota too.")
    mode = serializers.ChoiceField(
        Mode.choices, required=False, help_text="Default: what suits the input and the goal."
    )


def _accepted(inquiry: Inquiry) -> Response:
    address = reverse(f"api-{inquiry.kind}", args=[inquiry.pk])
    return Response(InquirySerializer(inquiry).data, status.HTTP_202_ACCEPTED, headers={"Location": address})


@extend_schema(responses=ANY_OBJECT)
@api_view()
def findings(request: Request, pk: int) -> Response:
    """What `kueueui diagnose --format json` lists, worst first."""
    return Response({"findings": msgspec.to_builtins(findings_of(ready_snapshot(pk)))})


@extend_schema(request=WorkloadSerializer, responses={202: InquirySerializer})
@api_view(["POST"])
def ask_for_fixes(request: Request, pk: int) -> Response:
    """Look for the smallest changes that admit a workload. Poll `/api/fixes/ID/`."""
    snapshot = ready_snapshot(pk)
    question = how_to_admit(snapshot, **validated(WorkloadSerializer, request.data))
    return _accepted(ask(snapshot, question, created_by=request.user.get_username()))


@extend_schema(methods=["GET"], operation_id="snapshots_advice_list", responses=InquirySerializer(many=True))
@extend_schema(methods=["POST"], request=GoalSerializer, responses={202: InquirySerializer})
@api_view(["GET", "POST"])
def ask_for_advice(request: Request, pk: int) -> Response:
    """Search for the configuration that best meets a goal. Poll `/api/advice/ID/`. GET lists earlier searches."""
    snapshot = ready_snapshot(pk)
    if request.method != "POST":
        return Response([InquirySerializer(each).data for each in snapshot.inquiries.filter(kind="advice")])
    return _accepted(
        ask_advisor(snapshot, **validated(GoalSerializer, request.data), created_by=request.user.get_username())
    )


@extend_schema(methods=["GET"], responses=InquirySerializer)
@extend_schema(methods=["DELETE"], responses={204: None})
@api_view(["GET", "DELETE"])
def search(request: Request, pk: int, kind: str) -> Response:
    """A search, with its `answer` once its state is `ready`."""
    inquiry = get_object_or_404(Inquiry, pk=pk, kind=kind)
    if request.method != "DELETE":
        return Response(InquirySerializer(inquiry).data)
    with audit.deleting(request, inquiry):
        delete_inquiry(inquiry)
    return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(request=None, responses=InquirySerializer)
@api_view(["POST"])
def cancel(request: Request, pk: int, kind: str) -> Response:
    """Stop a search. One that is ready stays."""
    cancel_inquiry(get_object_or_404(Inquiry, pk=pk, kind=kind))
    return Response(InquirySerializer(Inquiry.objects.get(pk=pk)).data)


urlpatterns = [
    path("snapshots/<int:pk>/findings/", findings),
    path("snapshots/<int:pk>/fixes/", ask_for_fixes),
    path("snapshots/<int:pk>/advice/", ask_for_advice),
    *(path(f"{kind}/<int:pk>/", search, {"kind": kind}, name=f"api-{kind}") for kind in ("fixes", "advice")),
    *(path(f"{kind}/<int:pk>/cancel/", cancel, {"kind": kind}) for kind in ("fixes", "advice")),
]
