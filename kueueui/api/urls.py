from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from kueueui.api import comparisons, objects, reviews, runs, scenarios, snapshots

router = SimpleRouter()
router.register("snapshots", snapshots.SnapshotViewSet, "api-snapshot")
router.register("snapshots", scenarios.WhatIfViewSet, "api-what-if")
router.register("scenarios", scenarios.SavedScenarioViewSet, "api-scenario")
router.register("comparisons", comparisons.ComparisonViewSet, "api-comparison")
router.register("comparisons", reviews.ReviewViewSet, "api-review")
router.register("sweeps", reviews.SweepViewSet, "api-sweep")
router.register("runs", runs.RunViewSet, "api-run")

urlpatterns = [
    *router.urls,
    path("", include("kueueui.api.fleets")),
    *objects.urlpatterns,
    path("", include("kueueui.api.forecasts")),
    path("", include("kueueui.api.advice")),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", TemplateView.as_view(template_name="api_docs.html"), name="api-docs"),
]
