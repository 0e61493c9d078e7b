"""Tells DRF what the gate (kueueui.access.gate) has already decided."""

from typing import TYPE_CHECKING, Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from kueueui.access.gate import token_of
from kueueui.models import Account, Token

if TYPE_CHECKING:
    from drf_spectacular.openapi import AutoSchema


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Account, Token] | None:
        token = token_of(request._request)
        return (token.account, token) if token else None


class BearerTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "From `kueueui token NAME`, or the Account page."}
