import pytest
from hypothesis import HealthCheck, settings

import yeonri

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def parser():
    return yeonri.load(threads=1)
