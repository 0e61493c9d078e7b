from django.apps import AppConfig
from django.core.checks import register

from kueueui.checks import check_settings


class KueueUIConfig(AppConfig):
    name = "kueueui"

    def ready(self) -> None:
        register(check_settings, "kueueui")
