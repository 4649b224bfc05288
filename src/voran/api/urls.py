"""To be included at `api/`. These routes know only bearer tokens, so no login middleware may guard them."""

from django.urls import URLPattern, URLResolver

urlpatterns: list[URLPattern | URLResolver] = []
