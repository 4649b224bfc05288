import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import voran.filing.states


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind_name", models.CharField(max_length=10)),
                ("period_name", models.CharField(max_length=7)),
                ("practice", models.BooleanField()),
                ("channel", models.CharField(max_length=10)),
                ("correction", models.BooleanField(default=False)),
                ("asked_for", models.BooleanField(default=False)),
                ("dropped", models.BooleanField(default=False)),
                ("due", models.DateField()),
                (
                    "state",
                    models.CharField(db_index=True, default=voran.filing.states.State["SCHEDULED"], max_length=20),
                ),
                ("state_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.BigIntegerField(default=-1)),
                ("checked_on", models.DateField(null=True)),
                ("declared_data", models.JSONField(null=True)),
                ("blockers_data", models.TextField(default="[]")),
                ("payload", models.BinaryField(null=True)),
                ("preview_hash", models.CharField(blank=True, max_length=64)),
                ("stamp", models.JSONField(null=True)),
                ("journal", models.CharField(blank=True, max_length=128)),
                ("hints", models.JSONField(default=list)),
                ("rejection", models.JSONField(default=list)),
                ("approved_hash", models.CharField(blank=True, max_length=64)),
                ("approved_by", models.CharField(blank=True, max_length=300)),
                ("approver_id", models.BigIntegerField(null=True)),
                ("approved_at", models.DateTimeField(null=True)),
                ("snapshot", models.CharField(blank=True, max_length=64)),
                ("attempts", models.IntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(null=True)),
                ("ticket", models.CharField(blank=True, max_length=64)),
                ("filed_at", models.DateTimeField(null=True)),
                ("elsewhere", models.BooleanField(default=False)),
                ("answer", models.CharField(blank=True, max_length=64)),
                ("protocol", models.CharField(blank=True, max_length=64)),
                ("tolerated_data", models.JSONField(null=True)),
                (
                    "company",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.company"),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("dropped", False), models.Q(("state", "FILED"), _negated=True)),
                        fields=("company", "kind_name", "period_name", "practice"),
                        name="one_open_run",
                    )
                ],
            },
        ),
    ]
