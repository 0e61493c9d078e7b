"""What a comparison found, and its sweeps."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from dispatch.analysis.comparing import sweep_telling, telling
from dispatch.analysis.comparing.groups import GROUPINGS
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.review import Review
from dispatch.analysis.comparing.sweeps import Target
from dispatch.comparisons import run_again, with_nearest_deployable
from dispatch.models import Column, Comparison, Mode, Sweep
from dispatch.reviews import review_of
from dispatch.sweeps import delete_sweep, knobs_of, points_of, start_sweep, start_timeout_sweep, targets_of
from kueueui.access import audit
from kueueui.api.comparisons import ComparisonSerializer
from kueueui.api.errors import Conflict
from kueueui.api.fields import ANY_OBJECT, ID_PATTERN, ErrorField, PageField, validated
from kueueui.api.tables import LISTING_PARAMETERS, json_response, listing_response
from kueueui.pages.comparison_exports import exported
from kueueui.queries.listing import Listing
from queues.jobs import State

_AT_ONCE = OpenApiParameter("at_once", bool, description="Of a forecast, the moment the edit is applied.")
_POSITION = "Of a run in the comparison; 0 is the snapshot as it is."


class AgainSerializer(serializers.Serializer[Comparison]):
    mode = serializers.ChoiceField(Mode.choices)
    keep_arriving = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1, help_text="Seconds.")
    default_runtime = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1, help_text="Seconds.")
    seed = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1)


class PositionSerializer(serializers.Serializer[Column]):
    position = serializers.IntegerField(default=0, min_value=0, max_value=100, help_text=_POSITION)


class NewSweepSerializer(PositionSerializer):
    object = serializers.CharField(help_text="Such as `ClusterQueue/gpu`; `numbers/` lists them.")
    number = serializers.CharField(help_text="Such as `fairSharing.weight`.")
    values = serializers.CharField(help_text="A list, `1,2,4`, or a range, `8..64`.")


class SweepSerializer(serializers.ModelSerializer[Sweep]):
    url = PageField()
    state = serializers.ChoiceField(State.choices, source="inquiry.state")
    error = ErrorField(source="inquiry.error")
    progress = serializers.FloatField(source="inquiry.progress")
    object = serializers.CharField(source="subject")
    sentence = serializers.SerializerMethodField()
    points = serializers.JSONField(source="inquiry.answer", help_text="For each value, a summary for each seed.")

    class Meta:
        model = Sweep
        fields = ["id", "url", "comparison", "state", "error", "progress", "scenario", "object", "number"]
        fields += ["sentence", "points"]

    def get_sentence(self, sweep: Sweep) -> str | None:
        return sweep_telling.sweep_sentence(points) if (points := points_of(sweep)) else None


class ReviewViewSet(viewsets.GenericViewSet[Comparison]):
    """What is read here is answered with 409 until the comparison's runs have ended."""

    queryset = Comparison.objects.all()
    serializer_class = ComparisonSerializer
    lookup_value_regex = ID_PATTERN

    def _review(self) -> Review:
        comparison = self.get_object()
        if review := review_of(comparison):
            return review
        raise Conflict(comparison.error if comparison.finished else f"The comparison is still {comparison.state}.")

    def _phase(self) -> Phase:
        review = self._review()
        if self.request.query_params.get("at_once") not in ("true", "1"):
            return review.phases[-1]
        if review.now is None:
            raise ParseError("A replay has no moment at which the edit is applied.")
        return review.now

    def _column(self, position: int) -> Column:
        return get_object_or_404(Column, comparison=self.get_object(), position=position)

    def _started(self, started: Comparison | Sweep) -> Response:
        kind: type[serializers.Serializer[Any]] = (
            SweepSerializer if isinstance(started, Sweep) else ComparisonSerializer
        )
        return Response(kind(started, context={"request": self.request}).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses=ANY_OBJECT)
    @action(detail=True)
    def review(self, request: Request, pk: str) -> HttpResponse:
        """The verdict, and each figure with its difference and its range over seeds. Ask again while `provisional`."""
        return json_response(telling.analysis(self._review()))

    @extend_schema(responses=ANY_OBJECT, parameters=LISTING_PARAMETERS)
    @action(detail=True)
    def figures(self, request: Request, pk: str) -> HttpResponse:
        """The figures as a table."""
        return listing_response(request, Listing(telling.figures_frame(self._review()), request.GET), "figures")

    @extend_schema(responses=ANY_OBJECT, parameters=[*LISTING_PARAMETERS, _AT_ONCE])
    @action(detail=True)
    def changes(self, request: Request, pk: str) -> HttpResponse:
        """Each workload that fares otherwise than in the baseline. Filter by `position`, `change` or `namespace`."""
        filters = dict.fromkeys(("position", "change", "namespace"), "")
        listing = Listing(self._phase().changes, request.GET, search=["name", "namespace"], filters=filters)
        return listing_response(request, listing, "changes")

    @extend_schema(
        responses=ANY_OBJECT, parameters=[*LISTING_PARAMETERS, _AT_ONCE, OpenApiParameter("by", enum=[*GROUPINGS])]
    )
    @action(detail=True)
    def groups(self, request: Request, pk: str) -> HttpResponse:
        """Counts and waits by team, priority or job size."""
        if (grouping := request.query_params.get("by", "team")) not in GROUPINGS:
            raise ParseError(f"`by` is one of {', '.join(GROUPINGS)}.")
        listing = Listing(telling.groups_frame(self._phase(), grouping), request.GET, search=[grouping])
        return listing_response(request, listing, f"by-{grouping}")

    @extend_schema(responses={(200, "text/html"): OpenApiTypes.STR})
    @action(detail=True)
    def report(self, request: Request, pk: str) -> HttpResponse:
        """One self-contained HTML file."""
        return exported(self.get_object(), self._review(), "report.html")

    @extend_schema(responses={(200, "text/markdown"): OpenApiTypes.STR})
    @action(detail=True)
    def markdown(self, request: Request, pk: str) -> HttpResponse:
        """For a pull request."""
        return exported(self.get_object(), self._review(), "report.md")

    @extend_schema(request=AgainSerializer, responses={202: ComparisonSerializer})
    @action(detail=True, methods=["post"])
    def again(self, request: Request, pk: str) -> Response:
        """Run the same scenarios in another mode or with other options."""
        options = validated(AgainSerializer, request.data)
        return self._started(run_again(self.get_object(), created_by=request.user.get_username(), **options))

    @extend_schema(request=PositionSerializer, responses={202: ComparisonSerializer})
    @action(detail=True, methods=["post"])
    def nearest(self, request: Request, pk: str) -> Response:
        """Start a comparison that also has the nearest deployable form of one proposed scenario."""
        column = self._column(validated(PositionSerializer, request.data)["position"])
        return self._started(with_nearest_deployable(column.comparison, column, created_by=request.user.get_username()))

    @extend_schema(responses=ANY_OBJECT, parameters=[PositionSerializer, OpenApiParameter("object", str)])
    @action(detail=True)
    def numbers(self, request: Request, pk: str) -> Response:
        """The objects that a sweep can name; or, given an `object`, its numbers and their values."""
        column = self._column(validated(PositionSerializer, request.query_params)["position"])
        if subject := request.query_params.get("object"):
            return Response({name: knob.current for name, knob in knobs_of(column, Target.parse(subject)).items()})
        return Response({"objects": [str(each) for each in targets_of(column)]})

    @extend_schema(methods=["post"], request=NewSweepSerializer, responses={202: SweepSerializer})
    @extend_schema(methods=["get"], responses=SweepSerializer(many=True))
    @action(detail=True, methods=["get", "post"], pagination_class=None)
    def sweeps(self, request: Request, pk: str) -> Response:
        """Try one number over a range, or list what was tried."""
        if request.method != "POST":
            return Response(SweepSerializer(self.get_object().sweeps, many=True, context={"request": request}).data)
        asked, name = validated(NewSweepSerializer, request.data), request.user.get_username()
        column = self._column(asked["position"])
        return self._started(start_sweep(column, asked["object"], asked["number"], asked["values"], created_by=name))

    @extend_schema(request=PositionSerializer, responses={202: SweepSerializer})
    @action(detail=True, methods=["post"], url_path="timeout-sweep")
    def timeout_sweep(self, request: Request, pk: str) -> Response:
        """Sweep the timeout of the proposed ordered dispatcher."""
        column = self._column(validated(PositionSerializer, request.data)["position"])
        return self._started(start_timeout_sweep(column, created_by=request.user.get_username()))


class SweepViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Sweep]):
    """One number tried over a range. Deleting a sweep also stops it."""

    queryset = Sweep.objects.all()
    serializer_class = SweepSerializer
    lookup_value_regex = ID_PATTERN

    def perform_destroy(self, instance: Sweep) -> None:
        with audit.deleting(self.request, instance):
            delete_sweep(instance)
