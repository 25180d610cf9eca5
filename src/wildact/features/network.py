"""A pretrained network's pooled embedding of each window of a clip, as a local feature."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from wildact.features.local import LocalFeatures
from wildact.networks.extra import require
from wildact.networks.windows import spread_frames
from wildact.settings.network import NetworkSettings
from wildact.settings.working import WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.viewport import Viewport

if TYPE_CHECKING:
    from wildact.networks.embedder import Embedder


def channels(settings: NetworkSettings) -> dict[str, int]:
    """The width is the model's own, so this loads it."""
    return {"embedding": _embedder(settings).width}


def describe(
    footage: Footage, working: WorkingSettings, settings: NetworkSettings
) -> Iterator[LocalFeatures]:
    """One feature a window, placed at its middle frame and the picture's centre."""
    embed = _embedder(settings)
    # The picture is squeezed into the network's square: cropping could cut the actor out.
    view = Viewport(footage.extent, embed.side, embed.side)
    x, y = np.float32(view.to_source([(embed.side - 1) / 2], [(embed.side - 1) / 2]))
    windows = spread_frames(footage, settings.window_seconds, embed.frames)
    frames = read_frames(footage, view, only=windows.ravel(), colour=True)
    frame = next(frames)
    for numbers in windows:
        pictures = []
        for number in numbers:
            if frame.index < number:
                frame = next(frames)
            pictures.append(frame.left)
        yield LocalFeatures(numbers[[len(numbers) // 2]], x, y, embed(np.stack(pictures))[None])


def _embedder(settings: NetworkSettings) -> "Embedder":
    require()
    from wildact.networks.embedder import load_embedder

    return load_embedder(settings)
