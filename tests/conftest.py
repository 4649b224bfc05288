from pathlib import Path

import pytest
from hypothesis import settings

from tests.needs import missing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The public sample files, which keep their own licences and so live beside the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "samples").is_dir():
        missing("the sample files in ../shared are not here")
    return folder
