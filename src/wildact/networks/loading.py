"""Load a model by Hugging Face name or from a folder. Only weights are read, never code."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from wildact.core.errors import WildactError
from wildact.settings.stages import Precision, PretrainedSettings


@dataclass(frozen=True)
class Network:
    """`preprocessing` is the model's own account of the pictures it was trained on."""

    model: Any
    preprocessing: dict[str, Any]

    def pixels(self, pictures: NDArray[np.uint8]) -> Any:
        """(N, 3, H, W) input from (N, H, W, 3) RGB pictures."""
        values = pictures / np.float32(1 / self.preprocessing.get("rescale_factor", 1 / 255))
        if self.preprocessing.get("offset"):
            values -= 1
        if self.preprocessing.get("do_normalize", True):
            values -= np.float32(self.preprocessing["image_mean"])
            values /= np.float32(self.preprocessing["image_std"])
        return torch.from_numpy(values).permute(0, 3, 1, 2).to(self.model.device, self.model.dtype)


def load_network(settings: PretrainedSettings, architecture: Any) -> Network:
    """`architecture` is one of transformers' Auto classes."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, device = settings.model, "cuda" if torch.cuda.is_available() else "cpu"
    try:
        config = transformers.AutoConfig.from_pretrained(
            name, revision=settings.revision, trust_remote_code=False
        )
        preprocessing = _preprocessing(settings)
        model, report = architecture.from_pretrained(
            name,
            config=config,
            revision=settings.revision,
            key_mapping=_replace_timm_resnet(config),
            dtype=_dtype(settings.precision, device),
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, ValueError, ImportError) as error:
        raise WildactError(
            f"Cannot load the model {name!r}. Give the Hugging Face name of a vision model, or a "
            f"folder with its config.json, preprocessor_config.json and weights.\n{error}"
        ) from error
    _forbid_random_weights(name, model, report["missing_keys"])
    return Network(model.to(device).eval().requires_grad_(False), preprocessing)


def _preprocessing(settings: PretrainedSettings) -> dict[str, Any]:
    read = partial(
        transformers.ImageProcessingMixin.get_image_processor_dict,
        settings.model,
        revision=settings.revision,
    )
    try:
        stated, _ = read()
    except OSError:
        stated, _ = read(image_processor_filename="video_preprocessor_config.json")
    if not settings.rescale:
        return stated | {"rescale_factor": 1 / 255, "offset": False}
    return stated if stated.get("do_rescale", True) else stated | {"rescale_factor": 1}


def _forbid_random_weights(name: str, model: Any, missing: Iterable[str]) -> None:
    """transformers fills in what a checkpoint lacks at random, differently in every job."""
    for key in sorted(missing):
        if not key.startswith("pooler."):
            raise WildactError(f"Cannot use the model {name!r}: its weights lack {key}")
        # A checkpoint trained to classify has no pooler; its tokens are averaged instead.
        model.pooler = None


def _dtype(precision: Precision, device: str) -> Any:
    if precision != "auto":
        return getattr(torch, precision)
    # bfloat16 is three times as fast on a processor that has it, and far slower on the others.
    native = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def _replace_timm_resnet(config: Any) -> dict[str, str] | None:
    """Give DETR transformers' own ResNet-50, and return the renaming of its weights.

    The published checkpoint names timm's, the same network, which would need two more packages.
    """
    backbone = getattr(getattr(config, "backbone_config", None), "backbone", None)
    if config.model_type != "detr" or backbone != "resnet50" or config.dilation:
        return None
    config.backbone_config = transformers.ResNetConfig(out_features=["stage4"])
    names = {r"\.model\.conv1\.": ".model.embedder.embedder.convolution."}
    names[r"\.model\.bn1\."] = ".model.embedder.embedder.normalization."
    parts = {"downsample.0": "shortcut.convolution", "downsample.1": "shortcut.normalization"}
    for index in range(3):
        parts[f"conv{index + 1}"] = f"layer.{index}.convolution"
        parts[f"bn{index + 1}"] = f"layer.{index}.normalization"
    for stage in range(4):
        for old, new in parts.items():
            names[rf"\.layer{stage + 1}\.(\d+)\.{old}\."] = (
                rf".encoder.stages.{stage}.layers.\1.{new}."
            )
    return names
