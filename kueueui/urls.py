from django.urls import include, path

urlpatterns = [
    path("", include("kueueui.pages.home")),
    path("", include("kueueui.pages.sign_in")),
    path("", include("kueueui.pages.account")),
    path("", include("kueueui.pages.audit")),
    path("", include("kueueui.pages.progress")),
    path("", include("kueueui.pages.snapshots")),
    path("", include("kueueui.pages.overview")),
    path("", include("kueueui.pages.objects")),
    path("", include("kueueui.pages.workloads")),
    path("", include("kueueui.pages.run")),
    path("", include("kueueui.pages.what_if")),
    path("", include("kueueui.pages.fleets")),
    path("", include("kueueui.pages.comparison")),
    path("", include("kueueui.pages.comparison_actions")),
    path("", include("kueueui.pages.comparison_exports")),
    path("", include("kueueui.pages.sweeps")),
    path("", include("kueueui.pages.forecasts")),
    path("", include("kueueui.pages.history")),
    path("", include("kueueui.pages.findings")),
    path("", include("kueueui.pages.advisor")),
    path("api/", include("kueueui.api.urls")),
]

handler400 = "kueueui.pages.errors.bad_request"
handler403 = "kueueui.pages.errors.forbidden"
handler404 = "kueueui.pages.errors.not_found"
handler500 = "kueueui.pages.errors.crashed"
