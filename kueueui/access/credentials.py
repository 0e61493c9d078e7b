"""API tokens and sign-in links. Each is shown once, and only its hash is stored."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import OperationalError
from django.urls import reverse
from django.utils import timezone

from kueueui.models import Account, Role, SignInLink, Token

OWNER = "owner"
LINK_LIFE = timedelta(minutes=30)
USE_PRECISION = timedelta(minutes=5)


def digest(secret: str) -> str:
    # The secrets are 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def owner() -> Account:
    """The account of whoever can run commands on the server."""
    defaults = {"role": Role.OPERATOR, "password": make_password(None)}
    return Account.objects.get_or_create(name=OWNER, defaults=defaults)[0]


def issue_token(account: Account, name: str) -> str:
    secret = f"kui_{secrets.token_urlsafe(32)}"
    account.tokens.create(name=name, digest=digest(secret))
    return secret


def find_token(secret: str) -> Token | None:
    token = Token.objects.select_related("account").filter(digest=digest(secret)).first()
    if token and (token.used_at is None or timezone.now() - token.used_at > USE_PRECISION):
        with suppress(OperationalError):  # a full disk must not stop people from reading
            Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
    return token


def issue_link(account: Account, base_url: str) -> str:
    secret = secrets.token_urlsafe(32)
    account.links.create(digest=digest(secret), expires_at=timezone.now() + LINK_LIFE)
    return f"{base_url}{reverse('sign-in-link')}?key={secret}"


def redeem_link(secret: str) -> Account | None:
    link = SignInLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now()).first()
    # Of two requests with the same link, only one deletes the row.
    return link.account if link and link.delete()[0] else None
