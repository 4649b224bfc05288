import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from voran.core.triggers import append_only


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reading",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sha256", models.CharField(max_length=64)),
                ("series", models.CharField(max_length=1)),
                ("first", models.BigIntegerField()),
                ("count", models.BigIntegerField()),
                ("unread", models.BooleanField(default=False)),
                ("agent_run", models.BigIntegerField(null=True)),
                ("body", models.BinaryField()),
                (
                    "company",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.company"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["company", "sha256"], name="books_readi_company_662570_idx")],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sha256", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=500)),
                ("imported_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "company",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.company"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("company", "sha256", "name"), name="one_source")],
            },
        ),
        migrations.CreateModel(
            name="StoredDecision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField()),
                ("step", models.BigIntegerField()),
                ("body", models.TextField()),
                ("actor", models.CharField(max_length=300)),
                ("by_person", models.BooleanField()),
                ("agent_run", models.BigIntegerField(null=True)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "company",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.company"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("company", "number"), name="one_decision_number")],
            },
        ),
        append_only("books_source", "books_reading", "books_storeddecision"),
    ]
