import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=10)),
                ("stored_settings", models.JSONField()),
                ("public_only", models.BooleanField()),
                ("secret", models.TextField(blank=True)),
                ("dialog", models.TextField(blank=True)),
                ("challenge", models.JSONField(null=True)),
                ("cursor", models.JSONField(default=dict)),
                ("held", models.BooleanField(default=False)),
                ("stored_problem", models.JSONField(null=True)),
                ("tried_at", models.DateTimeField(null=True)),
                ("fetched_at", models.DateTimeField(null=True)),
                (
                    "company",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.company"),
                ),
            ],
        ),
    ]
