"""Limits on guessing passwords. They are counted in the database, so every web process sees the same count."""

from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from kueueui.models import SignInAttempt

WINDOW = timedelta(minutes=15)
# The first limit is the low one, so that a stranger's guesses do not lock the real owner of a name out.
PER_NAME_AND_ADDRESS, PER_ADDRESS, PER_NAME = 5, 30, 100


def admit(name: str, address: str) -> bool:
    """Count a try before the password is checked, so that tries made at once cannot all slip through."""
    attempt = SignInAttempt.objects.create(name_digest=name_digest(name), address=address)
    same_name, same_address = Q(name_digest=attempt.name_digest), Q(address=address)
    tries = SignInAttempt.objects.filter(at__gt=timezone.now() - WINDOW).aggregate(
        both=Count("pk", filter=same_name & same_address),
        by_address=Count("pk", filter=same_address),
        by_name=Count("pk", filter=same_name),
    )
    if tries["both"] > PER_NAME_AND_ADDRESS or tries["by_address"] > PER_ADDRESS or tries["by_name"] > PER_NAME:
        attempt.delete()
        return False
    return True


def forgive(name: str, address: str) -> None:
    SignInAttempt.objects.filter(name_digest=name_digest(name), address=address).delete()


def name_digest(name: str) -> str:
    return salted_hmac("kueueui.throttle", name, algorithm="sha256").hexdigest()
