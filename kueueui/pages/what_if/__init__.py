"""The what-if page, the scenario editor and exports."""

from django.urls import path

from kueueui.pages.what_if import editor, export, start

urlpatterns = [
    path("snapshots/<int:pk>/what-if/", start.what_if, name="what-if"),
    path("snapshots/<int:pk>/what-if/preset/", start.compare_preset, name="what-if-preset"),
    path("snapshots/<int:pk>/what-if/replay/", start.replay, name="what-if-replay"),
    path("snapshots/<int:pk>/what-if/saved/", start.compare_saved, name="what-if-saved"),
    path("snapshots/<int:pk>/what-if/saved/<int:saved>/clone/", start.clone, name="scenario-clone"),
    path("snapshots/<int:pk>/what-if/saved/<int:saved>/delete/", start.delete, name="scenario-delete"),
    path("snapshots/<int:pk>/what-if/edit/", editor.edit, name="scenario-edit"),
    path("snapshots/<int:pk>/what-if/edit/preview/", editor.preview, name="scenario-preview"),
    path("snapshots/<int:pk>/what-if/edit/form/", editor.builder, name="scenario-form"),
    path("snapshots/<int:pk>/what-if/export/", export.export, name="scenario-export"),
]
