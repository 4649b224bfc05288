"""What logging in needs, beyond the person."""

from enum import StrEnum, auto

from django.db import models
from django.utils import timezone

from voran.core.models import Company, Person


class Login(models.Model):
    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="+")
    set_up = models.BooleanField(default=False)  # they opened a set-up link, so they run this Voran
    totp_secret = models.TextField(blank=True)  # sealed, so that a backup does not give it away
    totp_step = models.BigIntegerField(default=0)  # of the last code that was taken, so that none works twice


class Link(models.Model):
    """A one-time link. Only its token's hash is stored."""

    class Purpose(StrEnum):
        SETUP = auto()
        INVITATION = auto()
        RECOVERY = auto()
        VISIT = auto()

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=12)
    expires_at = models.DateTimeField()
    email = models.EmailField(blank=True)
    company = models.ForeignKey(Company, models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=12, blank=True)
    inviter = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")


class Attempt(models.Model):
    """A try at a password or a code that has not turned out right."""

    who = models.CharField(max_length=64, db_index=True)  # a hash, since people type passwords into the wrong field
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
