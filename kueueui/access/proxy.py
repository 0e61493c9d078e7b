"""What a trusted reverse proxy says about a request: where it came from, and who sent it."""

from ipaddress import ip_address, ip_network

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from kueueui.access.credentials import OWNER
from kueueui.models import Account, Role


def is_trusted(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    return any(parsed in ip_network(network, strict=False) for network in settings.TRUSTED_PROXIES)


def client_address(request: HttpRequest) -> str:
    """The nearest address that is not one of our proxies. Anything before it is the client's own claim."""
    hops = [*listed(request, "X-Forwarded-For"), request.META.get("REMOTE_ADDR", "")]
    return str(next((hop for hop in reversed(hops) if not is_trusted(hop)), hops[0]))[:64]


def vouched_name(request: HttpRequest) -> str:
    believed = settings.PROXY_USER_HEADER and is_trusted(request.META.get("REMOTE_ADDR", ""))
    return request.headers.get(settings.PROXY_USER_HEADER, "").strip() if believed else ""


def vouched_account(request: HttpRequest) -> Account | None:
    if not (name := vouched_name(request)):
        return None
    if name == OWNER or len(name) > 150:
        raise PermissionDenied("The proxy gave a name that cannot be used here.")
    groups = listed(request, settings.PROXY_GROUPS_HEADER) if settings.PROXY_GROUPS_HEADER else []
    operates = name in settings.PROXY_OPERATORS or not set(groups).isdisjoint(settings.PROXY_OPERATOR_GROUPS)
    role = Role.OPERATOR if operates else Role.VIEWER
    defaults = {"role": role, "from_proxy": True, "password": make_password(None)}
    account, _ = Account.objects.get_or_create(name=name, defaults=defaults)
    if not account.from_proxy:
        raise PermissionDenied("A local account has the name that the proxy gave.")
    if account.role != role:
        account.role = role
        account.save(update_fields=["role"])
    return account


def listed(request: HttpRequest, header: str) -> list[str]:
    return [item.strip() for item in request.headers.get(header, "").split(",") if item.strip()]
