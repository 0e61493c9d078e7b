"""Settings that would be unsafe or would not work, refused at start-up."""

from collections.abc import Iterator
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import CheckMessage, Error


def check_settings(**_: Any) -> list[CheckMessage]:
    return [Error(message, id="kueueui.E001") for message in problems()]


def problems() -> Iterator[str]:
    url = urlsplit(settings.PUBLIC_URL)
    if settings.PUBLIC_URL and (url.scheme not in ("http", "https") or not url.hostname or url.path):
        yield "KUEUEUI_URL must be a scheme and a host with no path, such as https://kueueui.example.com."
    if settings.PROXY_USER_HEADER and not settings.TRUSTED_PROXIES:
        yield "KUEUEUI_PROXY_USER_HEADER needs KUEUEUI_TRUSTED_PROXIES: the addresses that may send that header."
    for network in settings.TRUSTED_PROXIES:
        try:
            if ip_network(network, strict=False).prefixlen == 0:
                yield f"KUEUEUI_TRUSTED_PROXIES: {network} would trust everyone."
        except ValueError:
            yield f"KUEUEUI_TRUSTED_PROXIES: {network!r} is not an address or a network."
    if 0 < len(settings.GIVEN_SECRET_KEY) < 32:
        yield "KUEUEUI_SECRET_KEY is too short. Make one with: openssl rand -base64 48"
    for variable, value, least in (
        ("KUEUEUI_WORKER_SLOTS", settings.WORKER_SLOTS, 0),
        ("KUEUEUI_LEASE_SECONDS", settings.JOB_LEASE_SECONDS, 2),
        ("KUEUEUI_TIME_LIMIT_SECONDS", settings.JOB_TIME_LIMIT_SECONDS, 1),
        ("KUEUEUI_MEMORY_LIMIT_MIB", settings.JOB_MEMORY_LIMIT_MIB, 256),
        ("KUEUEUI_KEEP_SNAPSHOTS_DAYS", settings.KEEP_SNAPSHOTS_DAYS, 0),
        ("KUEUEUI_KEEP_COMPARISONS_DAYS", settings.KEEP_COMPARISONS_DAYS, 0),
        ("KUEUEUI_KEEP_AUDIT_DAYS", settings.KEEP_AUDIT_DAYS, 0),
    ):
        if value < least:
            yield f"{variable} must be at least {least}."
