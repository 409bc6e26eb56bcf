"""Model files: pinned by revision, checked by hash, downloaded on first use or read from a folder."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from decisis.records.errors import ModelError, cause
from decisis.records.progress import Progress

_CHUNK = 1 << 20


@dataclass(frozen=True)
class PinnedFile:
    path: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Pinned:
    repository: str
    revision: str
    licence: str
    purpose: str
    files: tuple[PinnedFile, ...]

    @property
    def name(self) -> str:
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
    """`folder` holds a folder for each model; `cache` holds what is derived from them."""

    folder: Path
    cache: Path
    download: bool = True
    hub: str = "https://huggingface.co"

    def missing(self, model: Pinned) -> list[PinnedFile]:
        return [file for file in model.files if not (self.folder / model.name / file.path).is_file()]

    def fetch(self, model: Pinned, progress: Progress) -> Path:
        """The model's folder, with every file verified. Raises ModelError."""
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
        """Hashing takes longer than a search, so a marker remembers each version of a file that passed."""
        if not path.is_file() or (status := path.stat()).st_size != file.size:
            return False
        marker = self.cache / "verified" / f"{file.sha256}-{status.st_ino}-{status.st_mtime_ns}"
        if marker.exists():
            return True
        with path.open("rb") as data:
            if hashlib.file_digest(data, "sha256").hexdigest() != file.sha256:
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
                self._download_file(model, file, home / file.path, progress, (done, total))
                done += file.size

    def _download_file(
        self, model: Pinned, file: PinnedFile, path: Path, progress: Progress, share: tuple[int, int]
    ) -> None:
        import http.client
        import urllib.request

        url = f"{self.hub.rstrip('/')}/{model.repository}/resolve/{model.revision}/{file.path}"
        part = path.with_name(path.name + ".part")
        path.parent.mkdir(parents=True, exist_ok=True)
        hashed, received = hashlib.sha256(), 0
        timeout = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 30)
        try:
            with urllib.request.urlopen(url, timeout=timeout) as reply, part.open("wb") as out:
                while received <= file.size and (chunk := reply.read(_CHUNK)):
                    out.write(chunk)
                    hashed.update(chunk)
                    received += len(chunk)
                    progress.advance("Downloading", share[0] + min(received, file.size), share[1])
            if hashed.hexdigest() != file.sha256:
                raise ModelError(f"the download of {url} does not match its pinned hash", remedy="try again")
            part.replace(path)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise ModelError(
                f"the {model.purpose} could not be downloaded from {self.hub} "
                f"({getattr(error, 'reason', error)})",
                remedy="run `decisis models --download` when it can be",
            ) from error
        finally:
            part.unlink(missing_ok=True)
