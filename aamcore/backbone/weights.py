"""Where the pretrained weights come from: a folder that the user chose, or the model hub."""

from __future__ import annotations

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aamcore.support.errors import Cancelled, FileError, ModelError
from aamcore.support.progress import Progress

FOLDER_VARIABLE = "AAM_WEIGHTS"
"""Names the folder of weights, in the environment so that worker processes see it. `none` turns them off."""
_FILE = "model.safetensors"


@dataclass(frozen=True)
class PublishedWeights:
    """One file on huggingface.co. Both are under Apache-2.0."""

    repository: str
    revision: str
    size: int
    sha256: str


RESNET = PublishedWeights(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    46_807_446,
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
DINO = PublishedWeights(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    88_249_960,
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)


def use_weights_folder(folder: str | os.PathLike[str] | None) -> None:
    """Take the weights from this folder from now on, and never from the hub; or with None, from the hub again.

    The two `.safetensors` files may have any names, and lie up to two folders down. A folder without them is refused.
    """
    if folder is None:
        os.environ.pop(FOLDER_VARIABLE, None)
        return
    for weights in RESNET, DINO:
        _in_folder(weights, Path(folder))
    os.environ[FOLDER_VARIABLE] = os.fspath(Path(folder).resolve())


def download_weights(progress: Progress | None = None) -> None:
    """Fetch whichever weights are not on this machine yet, 135 MB in all, or raise an error that says why not."""
    for weights in RESNET, DINO:
        weights_file(weights, progress or Progress())


def weights_file(weights: PublishedWeights, progress: Progress, *, download: bool = True) -> Path:
    """The file, with its checksum checked. The hub is asked only if no folder is chosen and its cache has no copy."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        return _in_folder(weights, Path(folder))
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(weights.repository, _FILE, revision=weights.revision)
    if isinstance(cached, str) and _matches(weights, Path(cached)):
        return Path(cached)
    if not download:
        raise ModelError(f"{weights.repository} has not been downloaded.")
    path = _download(weights, progress, again=isinstance(cached, str))
    if not _matches(weights, path):
        raise FileError(path, f"does not have the checksum of {weights.repository}.")
    return path


def _in_folder(weights: PublishedWeights, folder: Path) -> Path:
    for depth in range(3):
        for path in folder.glob("*/" * depth + "*.safetensors"):
            if _matches(weights, path):
                return path
    raise FileError(folder, f"holds no intact copy of {_FILE} from huggingface.co/{weights.repository}.")


def _matches(weights: PublishedWeights, path: Path) -> bool:
    try:
        with path.open("rb") as file:
            whole = path.stat().st_size == weights.size
            return whole and hashlib.file_digest(file, "sha256").hexdigest() == weights.sha256
    except OSError:
        return False


def _download(weights: PublishedWeights, progress: Progress, *, again: bool) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    activity = f"Downloading {weights.repository}"

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(total=weights.size, initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n or 0)
            progress.update(int(self.n), weights.size, activity)

    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_XET = True  # that transfer runs outside Python, where a cancel would not reach it
    progress.update(0, weights.size, activity)
    try:
        return Path(
            hf_hub_download(
                weights.repository,
                _FILE,
                revision=weights.revision,
                token=False,
                force_download=again,
                tqdm_class=Reporter,
            )
        )
    except Cancelled:
        raise
    except Exception as error:  # the client's errors have no common base, and differ with its HTTP library
        raise ModelError(f"{weights.repository} could not be downloaded from huggingface.co.") from error
