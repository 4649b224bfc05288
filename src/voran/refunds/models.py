"""A refund, from its proposal to Stripe's last word on it."""

import uuid
from enum import StrEnum, auto

import msgspec
from django.db import models
from django.utils import timezone

from voran.core.audit import sha256
from voran.core.models import Company, Operation


class Refund(models.Model):
    class State(StrEnum):
        PROPOSED = auto()
        SENDING = auto()
        UNKNOWN = auto()
        PENDING = auto()  # Stripe has it, and has not paid it yet
        PAID = auto()
        FAILED = auto()
        REJECTED = auto()

    MAY_HAVE_LEFT = (State.SENDING, State.UNKNOWN, State.PENDING, State.PAID)

    key = models.UUIDField(default=uuid.uuid4, unique=True)  # numbers repeat after a restore, and this does not
    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    state = models.CharField(max_length=10, default=State.PROPOSED)
    request = models.TextField()
    sale = models.CharField(max_length=255)  # the charge's balance transaction, which names the order for good
    document = models.CharField(max_length=20)
    number = models.TextField()
    customer = models.TextField()
    paid = models.BigIntegerField()  # for the order
    earlier = models.BigIntegerField()  # the order's other refunds, as the approver is shown them
    cents = models.BigIntegerField()
    reason = models.CharField(max_length=20)
    confidence = models.FloatField()
    doubtful = models.BooleanField()  # the approver is told to compare it with the request
    agent_run = models.BigIntegerField()
    requested_by = models.CharField(max_length=300)
    requested_at = models.DateTimeField(default=timezone.now)
    decided_by = models.CharField(max_length=300, blank=True)
    operation = models.OneToOneField(Operation, models.PROTECT, related_name="+", null=True)
    stripe_id = models.CharField(max_length=255, blank=True)
    movement = models.CharField(max_length=255, blank=True)  # its balance transaction, once that is in the books
    note = models.JSONField(null=True)
    check_at = models.DateTimeField(null=True)  # when the sweeper next asks Stripe

    class Meta:
        indexes = [models.Index(fields=["company", "sale"]), models.Index(fields=["company", "check_at"])]

    @property
    def content(self) -> bytes:
        """What a person approves."""
        names = ("key", "sale", "number", "customer", "paid", "earlier", "cents", "reason")
        return msgspec.json.encode({name: getattr(self, name) for name in names})

    @property
    def hash(self) -> str:
        return sha256(self.content)
