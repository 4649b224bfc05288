import pytest

from tests.agents.conftest import serve, server  # noqa: F401
from tests.feeds.conftest import stripe, stripe_backend  # noqa: F401


@pytest.fixture
def shop(firm, stripe):  # noqa: F811
    """With the order 1042 over 119.00 €, paid in August 2026."""
    from tests.refunds.shop import Shop

    made = Shop(firm, stripe)
    made.charge = made.sell("1042")
    made.fetch()
    return made
