"""Why a request can fail. Each transport maps these outcomes to its own codes."""

import logging

from yeonri.errors import InputError, YeonriError

log = logging.getLogger(__name__)


class Failure(YeonriError):
    """`outcome` is one of `metrics.OUTCOMES`."""

    def __init__(self, outcome: str, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


def failure_of(error: Exception) -> Failure:
    """What the caller is told. The message of an unexpected error may quote someone's text, so it is kept back."""
    if isinstance(error, Failure):
        return Failure(error.outcome, str(error))  # without the traceback, which keeps a whole batch alive
    if isinstance(error, InputError):
        return Failure("invalid", str(error))
    log.error("a request failed", exc_info=error)
    return Failure("internal", f"the gateway failed with {type(error).__name__}: see its log")
