"""The errors that Yeonri raises on purpose. Their messages are written for users."""


class YeonriError(Exception):
    """The base of all of them."""


class InputError(YeonriError, ValueError):
    """The caller's text, file or options are at fault."""


class ModelError(YeonriError):
    """A model folder cannot be used."""
