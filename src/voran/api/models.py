"""The tables of the API."""

from django.db import models
from django.utils import timezone

from voran.core.models import Company, Person


class Token(models.Model):
    """Lets a program act for one person in one company. The secret itself is never stored."""

    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    scopes = models.JSONField()
    hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires = models.DateField(null=True)  # the last day on which it works
    last_used = models.DateField(null=True)
    revoked_at = models.DateTimeField(null=True)
