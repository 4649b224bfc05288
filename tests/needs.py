"""Outside parts that some tests need. They may be absent on a fresh machine, but never in CI."""

import os

import pytest


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must skip nothing: {reason}")
    pytest.skip(reason)
