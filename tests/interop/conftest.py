import re

import pytest

from support.gateway import Gateway
from support.tools import ROOT


@pytest.fixture(scope="session")
def interop_gateway():
    with Gateway(morphemes=True) as gateway:
        yield gateway


@pytest.fixture(scope="session")
def examples(interop_gateway):
    """The code blocks of the page in one language, aimed at our gateway."""
    page = (ROOT / "docs" / "other-languages.md").read_text(encoding="utf-8")
    page = page.replace("localhost:50051", interop_gateway.address)
    return lambda language: re.findall(rf"(?ms)^```{language}\n(.*?)^```", page)
