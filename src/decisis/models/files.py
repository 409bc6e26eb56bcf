"""Finds the models' files, checks them against pinned hashes, and downloads those that are missing."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from decisis.records.errors import ModelError, cause
from decisis.records.progress import Progress

_ATTEMPTS = 3


@dataclass(frozen=True)
class PinnedFile:
    """One file of a model: its path in the repository, and the size and hash that it must have."""

    path: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Pinned:
    """A model on Hugging Face at a fixed revision, with the files that decisis needs from it."""

    repository: str
    revision: str
    licence: str
    purpose: str
    """What messages call the model, such as "search model"."""
    files: tuple[PinnedFile, ...]

    @property
    def name(self) -> str:
        """The repository's name without its owner, which is also the name of the model's folder."""
        return self.repository.split("/")[1]


EMBEDDER = Pinned(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "Apache-2.0",
    "search model",
    (
        PinnedFile(
            "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
        ),
        PinnedFile(
            "onnx/model.onnx", 90_387_606, "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
        ),
    ),
)
ENTAILMENT = Pinned(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MIT",
    "judge's model",
    (
        PinnedFile(
            "tokenizer.json", 8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"
        ),
        PinnedFile(
            "model.safetensors",
            368_877_646,
            "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
        ),
    ),
)


@dataclass(frozen=True)
class ModelFiles:
    """The place where the models' files are kept, and the settings for downloading them."""

    folder: Path
    """Holds a folder for each model."""
    cache: Path
    """Holds what is derived from the files, such as prepared graphs."""
    download: bool = True
    """Whether a file that is missing or damaged may be downloaded."""
    hub: str = "https://huggingface.co"
    """The address of Hugging Face, or of a mirror."""

    def missing(self, model: Pinned) -> list[PinnedFile]:
        """Return the model's files that are not on disk. Hashes are not checked."""
        return [file for file in model.files if not (self.folder / model.name / file.path).is_file()]

    def fetch(self, model: Pinned, progress: Progress) -> Path:
        """Return the model's folder, after downloading any file that is missing or fails its hash check.

        Raises ModelError if such a file cannot be downloaded or stored, or if downloads are off.
        """
        home = self.folder / model.name
        try:
            if self._unusable(model, home):
                self._download(model, home, progress)
        except OSError as error:
            raise ModelError(f"the {model.purpose} cannot be kept in {home}: {cause(error)}") from error
        return home

    def _unusable(self, model: Pinned, home: Path) -> list[PinnedFile]:
        return [file for file in model.files if not self._verified(file, home / file.path)]

    def _verified(self, file: PinnedFile, path: Path) -> bool:
        """Return whether the file at `path` has the pinned size and hash.

        Hashing takes longer than a search, so a marker remembers each version of a file that passed.
        """
        if not path.is_file() or (status := path.stat()).st_size != file.size:
            return False
        marker = self.cache / "verified" / f"{file.sha256}-{status.st_ino}-{status.st_mtime_ns}"
        if marker.exists():
            return True
        if _sha256(path) != file.sha256:
            return False
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
        return True

    def _download(self, model: Pinned, home: Path, progress: Progress) -> None:
        if not self.download:
            state = "is not in" if self.missing(model) else "fails its hash check in"
            raise ModelError(
                f"the {model.purpose} {state} {home} and downloads are off",
                remedy="run `decisis models --download`",
            )
        from filelock import FileLock

        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / ".lock"):
            wanted = self._unusable(model, home)  # Another process may have done it meanwhile.
            if not wanted:
                return
            done, total = 0, sum(file.size for file in wanted)
            progress.notice(
                f"Downloading the {model.purpose}, {model.repository} "
                f"({total / 1e6:,.0f} MB, {model.licence}), to {home}. This happens once."
            )
            for file in wanted:
                self._download_file(model, file, progress, done=done, total=total)
                done += file.size

    def _download_file(
        self, model: Pinned, file: PinnedFile, progress: Progress, *, done: int, total: int
    ) -> None:
        """Download a file into a scratch folder, and move it into place only if its hash is right."""
        import shutil

        from decisis.models.download import DownloadFailed

        home = self.folder / model.name
        # The name is fixed, so that the next download clears away what a killed process left.
        scratch = home / ".download"
        try:
            downloaded = self._whole_file(
                model, file, scratch, lambda received: progress.advance("Downloading", done + received, total)
            )
            if _sha256(downloaded) != file.sha256:
                url = f"{self.hub.rstrip('/')}/{model.repository}/resolve/{model.revision}/{file.path}"
                raise ModelError(f"the download of {url} does not match its pinned hash", remedy="try again")
            (home / file.path).parent.mkdir(parents=True, exist_ok=True)
            downloaded.replace(home / file.path)
        except DownloadFailed as error:
            raise ModelError(
                f"the {model.purpose} could not be downloaded from {self.hub} ({error})",
                remedy="run `decisis models --download` when it can be",
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _whole_file(
        self, model: Pinned, file: PinnedFile, scratch: Path, on_bytes: Callable[[int], None]
    ) -> Path:
        """Download a file of the pinned size, starting again if it is cut short. Raises DownloadFailed."""
        from decisis.models.download import DownloadFailed, download_file

        arrived = 0

        def count(received: int) -> None:
            nonlocal arrived
            arrived = max(arrived, received)
            if received > file.size:
                raise DownloadFailed(f"{file.path} is larger than its pinned size")
            on_bytes(received)

        for _ in range(_ATTEMPTS):
            try:
                downloaded = download_file(
                    hub=self.hub,
                    repository=model.repository,
                    revision=model.revision,
                    path=file.path,
                    folder=scratch,
                    on_bytes=count,
                )
            except DownloadFailed:
                if not 0 < arrived < file.size:
                    raise
            else:
                if downloaded.stat().st_size == file.size:
                    return downloaded
        raise DownloadFailed(
            f"{file.path} was cut short {_ATTEMPTS} times, at best after {arrived:,} of {file.size:,} bytes"
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()
