"""Downloads one file through huggingface_hub, anonymously and without the library's own output."""

import errno
import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

# The library copies its environment variables into these constants when it is imported, which the
# caller's program may have done already. So the constants are set, and the environment is left alone.
_LIBRARY_SETTINGS = {
    # With telemetry, it asks the hub for a list of coding agents and reports the one that it runs under.
    "HF_HUB_DISABLE_TELEMETRY": True,
    # The Xet backend talks to further servers, has telemetry of its own and writes log files.
    "HF_HUB_DISABLE_XET": True,
    # `ModelFiles.download` has already decided, and `models --download` overrides HF_HUB_OFFLINE.
    "HF_HUB_OFFLINE": False,
    # Progress is reported once a chunk, and the default of 10 MB would look stuck on a slow line.
    "DOWNLOAD_CHUNK_SIZE": 1 << 20,
}
_MOST_RESTARTS = 3
# The settings belong to the whole process, so threads take turns to change and restore them.
_SETTINGS_LOCK = threading.Lock()


class DownloadFailed(Exception):
    """The file did not arrive. The message is the cause, in one line."""


def download_file(
    *, hub: str, repository: str, revision: str, path: str, folder: Path, on_bytes: Callable[[int], None]
) -> Path:
    """Download one file of a repository into `folder`, and return where it is. Raises DownloadFailed.

    `on_bytes` is told how many bytes have arrived so far. The library also leaves files of its own in
    `folder`, so pass one that can be thrown away. It resumes a broken connection by itself, until five
    attempts in a row have brought nothing. A full disk raises OSError.
    """
    try:
        with _library_settings():
            import huggingface_hub

            byte_counter: Any = partial(_ByteCounter, on_bytes)
            downloaded = huggingface_hub.hf_hub_download(
                repository,
                path,
                revision=revision,
                endpoint=hub.rstrip("/"),
                local_dir=folder,
                token=False,
                headers={"user-agent": f"huggingface_hub/{huggingface_hub.__version__}"},
                # Without this, a hub that cannot be reached is tried again for over 20 seconds.
                force_download=True,
                tqdm_class=byte_counter,
            )
    except Exception as error:  # Its errors, and those of its HTTP client, share no narrower base.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise DownloadFailed(_cause(error)) from error
    return Path(downloaded)


@contextmanager
def _library_settings() -> Iterator[None]:
    """Apply our settings to huggingface_hub and silence it, then put back what the caller's program had."""
    with _SETTINGS_LOCK, warnings.catch_warnings(), ExitStack() as restore:
        warnings.filterwarnings("ignore", module="huggingface_hub")
        from huggingface_hub import constants
        from huggingface_hub.utils import logging as hub_logging

        for name, value in _LIBRARY_SETTINGS.items():
            restore.callback(setattr, constants, name, getattr(constants, name))
            setattr(constants, name, value)
        logger = hub_logging.get_logger()
        restore.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
        yield


class _ByteCounter:
    """Takes the place of the library's progress bar, and passes the count of bytes to a callback."""

    def __init__(self, on_bytes: Callable[[int], None], *, initial: int = 0, **_: object) -> None:
        self._on_bytes, self._received, self._restarts = on_bytes, initial, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, count: int) -> None:
        # The count goes back when a server cannot resume. The library would start again without end.
        self._restarts += count < 0
        if self._restarts > _MOST_RESTARTS:
            raise DownloadFailed("the server cannot resume a download")
        self._received += count
        self._on_bytes(self._received)


def _cause(error: BaseException) -> str:
    """Return the first sentence of the innermost error. The outer ones advise on the library's options."""
    while error.__cause__ and str(error.__cause__):
        error = error.__cause__
    return str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".") or type(error).__name__
