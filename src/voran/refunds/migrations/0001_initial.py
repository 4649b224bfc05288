import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import voran.refunds.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Refund",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("state", models.CharField(default=voran.refunds.models.Refund.State["PROPOSED"], max_length=10)),
                ("request", models.TextField()),
                ("sale", models.CharField(max_length=255)),
                ("document", models.CharField(max_length=20)),
                ("number", models.TextField()),
                ("customer", models.TextField()),
                ("paid", models.BigIntegerField()),
                ("earlier", models.BigIntegerField()),
                ("cents", models.BigIntegerField()),
                ("reason", models.CharField(max_length=20)),
                ("confidence", models.FloatField()),
                ("doubtful", models.BooleanField()),
                ("agent_run", models.BigIntegerField()),
                ("requested_by", models.CharField(max_length=300)),
                ("requested_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("decided_by", models.CharField(blank=True, max_length=300)),
                ("stripe_id", models.CharField(blank=True, max_length=255)),
                ("movement", models.CharField(blank=True, max_length=255)),
                ("note", models.JSONField(null=True)),
                ("check_at", models.DateTimeField(null=True)),
                (
                    "company",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.company"
                    ),
                ),
                (
                    "operation",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.operation"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["company", "sale"], name="refunds_ref_company_9f473b_idx"),
                    models.Index(fields=["company", "check_at"], name="refunds_ref_company_d5dbe7_idx"),
                ],
            },
        ),
    ]
