"""Errors whose message is one sentence that a user can act on."""


class DecisisError(Exception):
    """The root of every error that decisis raises on purpose."""


class InputError(DecisisError):
    """The input cannot be used. Nothing was written."""


class StoreError(DecisisError):
    """The ledger cannot be read or written."""


class ModelError(DecisisError):
    """A model is missing or cannot be run."""


def cause(error: OSError) -> str:
    """The system's own words for a failure, without its number and path."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]
