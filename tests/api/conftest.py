import pytest

from tests.feeds.conftest import stripe, stripe_backend  # noqa: F401


@pytest.fixture
def api(firm):
    from tests.api.world import api_of

    return api_of(firm)


@pytest.fixture
def world(home, stripe):  # noqa: F811
    from tests.api.world import World, stand_in

    with stand_in() as port:
        yield World(stripe, port)
