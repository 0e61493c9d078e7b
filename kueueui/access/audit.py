"""The record of who uploaded, exported, changed and deleted what."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import OperationalError
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from kueueui.access.gate import token_of
from kueueui.access.proxy import client_address
from kueueui.models import AuditEvent

logger = logging.getLogger("kueueui.audit")


class LogDownloads(MiddlewareMixin):
    """Whatever is offered as a file is an export, so no page can forget to say so."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.headers.get("Content-Disposition", "").startswith("attachment"):
            record(request, "export", request.get_full_path())
        return response


def record(request: HttpRequest, action: str, subject: Model | str = "") -> None:
    actor = request.user.get_username() or "anonymous"
    if token := token_of(request):
        actor += f" (token {token.name})"
    record_as(actor, action, subject, client_address(request))


@contextmanager
def deleting(request: HttpRequest, subject: Model) -> Iterator[None]:
    """Records the deletion once it has happened, by the id that the object then no longer has."""
    described = describe(subject)
    yield
    record(request, "delete", described)


def record_as(actor: str, action: str, subject: Model | str = "", address: str = "") -> None:
    text = describe(subject)[:300]
    logger.info("%s by %r from %r: %r", action, actor, address or "this machine", text)
    with suppress(OperationalError):  # the action has happened, and the log line above stands for it
        AuditEvent.objects.create(actor=actor, action=action, subject=text, address=address)


def describe(subject: Model | str) -> str:
    if isinstance(subject, str):
        return subject
    name = getattr(subject, "name", "")
    return f"{subject._meta.verbose_name} {subject.pk}" + (f" ({name})" if name else "")
