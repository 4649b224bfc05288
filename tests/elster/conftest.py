import os
import shutil
from functools import cache

import pytest

from tests.elster.fake_eric import FakeEric, build


@pytest.fixture(autouse=True)
def gateway_home(tmp_path, monkeypatch):
    """A gateway home for this test. Deleting it afterwards makes the gateways in it leave."""
    for name in [name for name in os.environ if name.startswith(("VORAN_GATEWAY", "VORAN_ERIC", "VORAN_HERSTELLER"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VORAN_GATEWAY_HOME", str(tmp_path / "gateway"))
    yield tmp_path / "gateway"
    shutil.rmtree(tmp_path / "gateway", ignore_errors=True)


@pytest.fixture(scope="session")
def eric_downloads(tmp_path_factory):
    return cache(lambda release: build(tmp_path_factory.mktemp(f"ERiC-{release}-"), release))


@pytest.fixture
def eric(tmp_path, gateway_home, eric_downloads, monkeypatch):
    (tmp_path / "script").mkdir()
    monkeypatch.setenv("FAKE_ERIC", str(tmp_path / "script"))
    fake = FakeEric(tmp_path / "script", eric_downloads, gateway_home / "eric")
    yield fake
    fake.release()
