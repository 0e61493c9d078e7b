"""The one place that decides who is asking and what they may do. A view is closed unless it is marked otherwise."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin

from kueueui.access.credentials import digest, find_token
from kueueui.access.proxy import vouched_account, vouched_name
from kueueui.models import Account, Token

READS = ("GET", "HEAD", "OPTIONS")
VIEWERS_ONLY_READ = "Your role is viewer, which can read everything and change nothing."


def public[View: Callable[..., HttpResponseBase]](view: View) -> View:
    view.is_public = True  # type: ignore[attr-defined]
    return view


def open_to_viewers[View: Callable[..., HttpResponseBase]](view: View) -> View:
    """For a POST that stores nothing, or concerns only one's own account."""
    view.is_open_to_viewers = True  # type: ignore[attr-defined]
    return view


def account_of(request: HttpRequest) -> Account:
    assert isinstance(request.user, Account), "only a public view can be reached without an account"
    return request.user


def token_of(request: HttpRequest) -> Token | None:
    return getattr(request, "token", None)


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


class Gate(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: Any) -> HttpResponseBase | None:
        identify(request)
        if getattr(view, "is_public", False):
            return None
        if not isinstance(request.user, Account):
            return challenge(request)
        if request.method in READS or request.user.is_operator or getattr(view, "is_open_to_viewers", False):
            return None
        if wants_json(request):
            return JsonResponse({"detail": VIEWERS_ONLY_READ}, status=403)
        raise PermissionDenied(VIEWERS_ONLY_READ)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        patch_cache_control(response, private=True)
        return response


def identify(request: HttpRequest) -> None:
    if account := vouched_account(request):
        request.user = account
        return
    if (secret := bearer_secret(request)) is not None:
        token = find_token(secret)
        request.user = token.account if token else AnonymousUser()
        # Browsers never add this header by themselves, so another site cannot forge the request.
        vars(request).update(token=token, _dont_enforce_csrf_checks=token is not None)


def bearer_secret(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def has_credentials(request: HttpRequest) -> bool:
    """A first look, at the headers alone. It never writes, so it waits for no lock."""
    if vouched_name(request):
        return True
    if (secret := bearer_secret(request)) is not None:
        return Token.objects.filter(digest=digest(secret)).exists()
    return SESSION_KEY in SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))


def challenge(request: HttpRequest) -> HttpResponseBase:
    if wants_json(request) or "Authorization" in request.headers:
        detail = "Sign in, or send a valid token as `Authorization: Bearer …`."
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if "HX-Request" in request.headers:
        return HttpResponse(status=401, headers={"HX-Refresh": "true"})
    return redirect_to_login(request.get_full_path())
