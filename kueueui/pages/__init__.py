"""Pages: a module for each topic, each with its own `urlpatterns`."""
