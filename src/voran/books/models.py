"""What the books store. All three tables are append-only; everything else is worked out from them."""

from django.db import models
from django.utils import timezone

from voran.core.models import Company


class Source(models.Model):
    """A name under which a stored file came in."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    sha256 = models.CharField(max_length=64)
    name = models.CharField(max_length=500)
    imported_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["company", "sha256", "name"], name="one_source")]


class Reading(models.Model):
    """One record of a file. A statement's rows share one JSON value, since they are only ever loaded together."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    sha256 = models.CharField(max_length=64)
    series = models.CharField(max_length=1)  # T for rows and postings, D for a document, empty for rates
    first = models.BigIntegerField()  # its first number; a later reading of the same document repeats it
    count = models.BigIntegerField()
    unread = models.BooleanField(default=False)  # the body says why
    agent_run = models.BigIntegerField(null=True)
    body = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["company", "sha256"])]


class StoredDecision(models.Model):
    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    number = models.BigIntegerField()
    step = models.BigIntegerField()  # the first number of the decisions that one command made
    body = models.TextField()
    actor = models.CharField(max_length=300)
    by_person = models.BooleanField()
    agent_run = models.BigIntegerField(null=True)
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["company", "number"], name="one_decision_number")]
