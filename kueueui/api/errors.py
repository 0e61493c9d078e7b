from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from rest_framework import exceptions, status
from rest_framework.response import Response
lazy from rest_framework.views import exception_handler  # that module imports this one

from queues.manifests import limits
from queues.manifests.errors import InputError


class Conflict(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Give bad input an answer in JSON that names the cause, wherever it was noticed."""
    if isinstance(error, InputError):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, TooManyFilesSent | TooManyFieldsSent):
        error = exceptions.ParseError(f"An upload may have {limits.MAX_FILES:,} files; this has more.")
    elif isinstance(error, RequestDataTooBig):
        error = exceptions.ParseError(
            f"A request may be {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MiB, files aside."
        )
    elif isinstance(error, RecursionError):
        error = exceptions.ParseError("The request is nested too deeply.")
    return exception_handler(error, context)
