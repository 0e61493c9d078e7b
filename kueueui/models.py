"""Who may use this server, and what they did."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    VIEWER = "viewer"
    OPERATOR = "operator"


class Account(AbstractBaseUser):
    name = models.CharField(max_length=150, unique=True)
    role = models.CharField(max_length=8, choices=Role, default=Role.VIEWER)
    # The proxy vouches for such an account and sets its role; it has no password.
    from_proxy = models.BooleanField(default=False)

    USERNAME_FIELD = "name"
    objects = BaseUserManager()

    @property
    def is_operator(self) -> bool:
        return self.role == Role.OPERATOR


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)


class SignInLink(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SignInAttempt(models.Model):
    """A try at a password that failed or is still being checked."""

    # Hashed, since people type passwords into the name field.
    name_digest = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)


class AuditEvent(models.Model):
    """Holds names and not keys, so that it outlives the account and the thing it speaks of."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=300)
    address = models.CharField(max_length=64, blank=True)
    action = models.CharField(max_length=40)
    subject = models.CharField(max_length=300, blank=True)
