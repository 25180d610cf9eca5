"""Which weights a network's name stands for, so that a model is never run with others."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from wildact.core.errors import WildactError

_DESCRIPTIONS = ("config.json", "preprocessor_config.json", "video_preprocessor_config.json")
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")


def identify(
    name: str, revision: str | None, digest: str | None, copies: Sequence[str]
) -> dict[str, str | None]:
    """The `model`, `revision` and `digest` to use. A copy with that digest comes before `name`."""
    for copy in copies:
        # A model of the first format has no digest, and knows a copy by its name.
        if digest_of(Path(copy)) == digest if digest else Path(copy).name == Path(name).name:
            return {"model": copy, "revision": None, "digest": digest}
    if Path(name).is_absolute():
        folder, revision = Path(name), None
    else:
        folder = _download(name, revision)
        revision = folder.name
    if digest and (not folder.is_dir() or digest_of(folder) != digest):
        state = "has other weights or settings" if folder.is_dir() else "is not there"
        raise WildactError(
            f"the model was trained with the network {name}, which now {state}: give a copy of "
            "the one it was trained with, by --network"
        )
    return {"model": name, "revision": revision, "digest": digest or digest_of(folder)}


def digest_of(folder: Path) -> str:
    """Of the weights that transformers would load, and of what says how to use them."""
    weights = next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHTS)), [])
    digest = hashlib.sha256()
    for path in filter(Path.is_file, [*(folder / name for name in _DESCRIPTIONS), *weights]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _download(name: str, revision: str | None) -> Path:
    """The folder of that revision in Hugging Face's cache, which is named by its commit."""
    from huggingface_hub import snapshot_download

    try:
        for weights in _WEIGHTS:
            wanted = [*_DESCRIPTIONS, "processor_config.json", "*.index.json", weights]
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
            if any(folder.glob(weights)):
                break
        return folder
    except (OSError, ValueError) as error:
        raise WildactError(
            f"Cannot load the model {name!r}. Give the Hugging Face name of a vision model, or a "
            f"folder with its config.json, preprocessor_config.json and weights.\n{error}"
        ) from error
