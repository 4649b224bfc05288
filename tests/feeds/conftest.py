import os

import pytest

from tests.feeds.stripe_server import Stripe, localstripe


@pytest.fixture(scope="session")
def stripe_backend():
    with localstripe() as url:
        yield url


@pytest.fixture
def stripe(stripe_backend, home):
    """An empty Stripe account. `home` puts the environment back afterwards."""
    server = Stripe(stripe_backend)
    os.environ["VORAN_STRIPE_URL"] = server.url
    yield server
    server.stop()
