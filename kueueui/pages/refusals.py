from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from queues.manifests.errors import InputError


@contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """Bad input ends the block, and its message is shown on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
