"""Boxes from a detector of the DETR family."""

from functools import cache

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from wildact.core.errors import WildactError
from wildact.networks.loading import load_network
from wildact.settings.stages import PeopleSettings


class Detector:
    def __init__(self, settings: PeopleSettings) -> None:
        architecture = transformers.AutoModelForObjectDetection
        self.network = load_network(settings, architecture)
        self.network.model.to(memory_format=torch.channels_last)
        names = self.network.model.config.id2label
        if unknown := set(settings.classes) - set(names.values()):
            raise WildactError(
                f"people.classes: {settings.model} does not detect {', '.join(sorted(unknown))}. "
                f"Choose from: {', '.join(sorted(set(names.values())))}"
            )
        self._classes = [index for index, name in names.items() if name in settings.classes]

    def __call__(self, picture: NDArray[np.uint8]) -> tuple[NDArray, NDArray]:
        """(Q, 4) boxes as x, y, width, height in the picture's pixels, and (Q,) confidences."""
        found = self.network.model(pixel_values=self.network.pixels(picture[None]))
        logits = found.logits[0].float()
        # A model with a class for "nothing" was trained with a softmax, the others with sigmoids.
        exclusive = logits.shape[1] > self.network.model.config.num_labels
        chances = logits.softmax(dim=1) if exclusive else logits.sigmoid()
        centres, sizes = np.hsplit(found.pred_boxes[0].float().cpu().numpy(), 2)
        low, high = np.clip([centres - sizes / 2, centres + sizes / 2], 0, 1) * picture.shape[1::-1]
        return np.hstack([low, high - low]), chances[:, self._classes].amax(dim=1).cpu().numpy()


load_detector = cache(Detector)
