import pytest

from support.gateway import Gateway


@pytest.fixture(scope="package")
def gateway():
    with Gateway("--max-message-bytes", 1 << 18, "--queue-characters", 60_000, morphemes=True) as running:
        yield running
