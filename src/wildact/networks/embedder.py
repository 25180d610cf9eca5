"""One pooled embedding for a window of pictures, from a video model or an image model."""

from functools import cache
from typing import Any

import numpy as np
import transformers
from numpy.typing import NDArray

from wildact.networks.loading import load_network
from wildact.settings.stages import NetworkSettings

_USUAL_SIDE = 224


class Embedder:
    """It takes `frames` square pictures, `side` pixels wide."""

    def __init__(self, settings: NetworkSettings) -> None:
        self.network = load_network(settings, transformers.AutoModel)
        config = self.network.model.config
        vision = getattr(config, "vision_config", config)
        self._video = hasattr(vision, "num_frames") or hasattr(vision, "frames_per_clip")
        self.frames: int = getattr(vision, "num_frames", settings.frames)
        self.side = _side(self.network.preprocessing)

    def __call__(self, pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        """(D,) of unit length, from (frames, side, side, 3) RGB pictures."""
        pixels = self.network.pixels(pictures)
        pooled = self._pooled(pixels[None] if self._video else pixels)
        embedding = pooled.float().flatten(1).mean(dim=0).cpu().numpy()
        return embedding / max(np.linalg.norm(embedding), 1e-12)

    def _pooled(self, pixels: Any) -> Any:
        model = self.network.model
        # A model that also reads text has a method for its visual half.
        visual = getattr(
            model, "get_video_features" if self._video else "get_image_features", model
        )
        takes_videos = model.main_input_name == "pixel_values_videos"
        output = visual(**{"pixel_values_videos" if takes_videos else "pixel_values": pixels})
        if output.get("pooler_output") is not None:
            return output.pooler_output
        return output.last_hidden_state.mean(dim=1)


def _side(preprocessing: dict[str, Any]) -> int:
    """The size that the model's own preprocessing ends with."""
    size = preprocessing.get("crop_size") or preprocessing.get("size") or _USUAL_SIDE
    return min(size.values()) if isinstance(size, dict) else size


load_embedder = cache(Embedder)
