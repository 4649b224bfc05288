from django.db import migrations

from voran.core.triggers import append_only


class Migration(migrations.Migration):
    dependencies = [("agents", "0001_initial")]
    operations = [
        append_only(
            "agents_agentrun", "agents_promptversion", "agents_modelpolicy", "agents_evaluation", "agents_endpoint"
        )
    ]
