"""Django's settings for the web app and the API."""

from voran.core.settings import *  # noqa: F403
