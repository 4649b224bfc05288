"""Settings that come from environment variables."""

import os
from contextlib import suppress

from voran.errors import Refused


def seconds(variable: str, default: float) -> float:
    with suppress(ValueError):
        if 0 < (given := float(os.environ.get(variable) or default)) <= 3600:
            return given
    raise Refused("{variable} must be a number of seconds up to 3600, such as 60.", variable=variable)
