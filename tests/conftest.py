import gc

import pytest
from hypothesis import HealthCheck, settings

from knncli.neighbors.search import choose

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The libraries and test items last for the whole run, so the collector need not scan them."""
    gc.freeze()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    """Which search is chosen must not depend on the tests that came before."""
    choose._UNCOMPILED.seconds = 0.0
