"""The Celery application, for Celery's own tools: `celery -A kueueui worker`."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kueueui.settings")

from dispatch.work.celery import app

__all__ = ["app"]
