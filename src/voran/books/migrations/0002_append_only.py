from django.db import migrations

from voran.core.triggers import append_only


class Migration(migrations.Migration):
    dependencies = [("books", "0001_initial")]
    operations = [append_only("books_source", "books_reading", "books_storeddecision")]
