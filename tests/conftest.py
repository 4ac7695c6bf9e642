import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from core.devices import device_for
from runs.jobs import warm_all

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compiled():
    warm_all()
    device_for("cpu", large=False)  # as a run does, leave the other core to the other tests
    threadpool_limits(1, "blas")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYPLAN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def _shared(name):
    """Public data. CI must have it."""
    folder = Path(__file__).parents[2] / "shared" / "data" / name
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No benchmark data in {folder}")
    return folder


@pytest.fixture(scope="session")
def data():
    return _shared("scheduling")


@pytest.fixture(scope="session")
def flight_data():
    return _shared("flight")


@pytest.fixture(scope="session")
def airport_data():
    return _shared("airport")


@pytest.fixture(scope="session")
def track_data():
    return _shared("trajectories")


@pytest.fixture(scope="session")
def grid_data():
    return _shared("grids")


@pytest.fixture(scope="session")
def model_data():
    return _shared("reoptimise")
