"""Why an LLM gave no usable answer."""

from decisis.records.errors import DecisisError


class LlmError(DecisisError):
    """The message is a clause that can follow "not fully checked: ". It never holds a key."""


class UnavailableError(LlmError):
    """The fault is not in this prompt, so the next one would fail too."""


class BusyError(UnavailableError):
    """The server may recover. `wait` is the seconds that it asked for, if it did."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait
