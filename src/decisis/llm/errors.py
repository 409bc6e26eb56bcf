"""Holds the errors that say why an LLM gave no usable answer."""

from decisis.records.errors import DecisisError


class LlmError(DecisisError):
    """A failure to get a usable answer from the LLM.

    The message is a clause that can follow "not fully checked: ". It never holds a key.
    """


class UnavailableError(LlmError):
    """A failure that is not caused by this prompt, so that the next one would fail too."""


class BusyError(UnavailableError):
    """A failure from which the server may recover. `wait` is the seconds that it asked for, if it did."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait
