import pytest

from tests.clock import stopped_clock


@pytest.fixture
def clock():
    with stopped_clock() as clock:
        yield clock
