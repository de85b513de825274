import signal

import pytest
from hypothesis import HealthCheck, settings

import yeonri

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def parser():
    return yeonri.load(threads=1)


def pytest_configure():
    """A shell starts background jobs with Ctrl-C ignored, which the programs that we interrupt would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
